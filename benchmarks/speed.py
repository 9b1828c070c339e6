"""Times every interface that users call: alone, beside TEDPolicy, and as the input grows."""

import shutil

import requests

from benchmarks import against_ted, harness, scale
from benchmarks.harness import WORK, command
from tests.converters import flights
from tests.servers import rasa_server


def _commands(dialogues, rows):
    folder, project = WORK / "interfaces", WORK / "interfaces" / "bot"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    corpus = {
        "train": flights.corpus(dialogues, 1),
        "test": flights.corpus(max(10, dialogues // 10), 2, True),
    }
    for name, text in (corpus | {"kb": flights.kb_text()}).items():
        (folder / f"{name}.txt").write_text(text)
    scale.write_rows(folder / "rows.csv", rows)

    def seconds(where, line):
        return f"{command(where, *line.split()).seconds:.1f}"

    yield "`--help`, s", seconds(folder, "rasa_kbmem --help")
    yield "`init`, s", seconds(folder, "rasa_kbmem init --kb rows.csv --out started")
    yield (
        "`convert`, s",
        seconds(folder, "rasa_kbmem convert babi --kb kb.txt --train train.txt --test test.txt --out bot"),
    )
    yield "`check`, s", seconds(project, "rasa_kbmem check")
    cost = command(project, "rasa", "train")
    yield "`rasa train`, s", f"{cost.seconds:.1f}"
    yield "`rasa train`, peak MB", f"{cost.memory_mb:.0f}"
    yield "`rasa train`, cached, s", seconds(project, "rasa train")
    yield "`rasa train --finetune`, s", seconds(project, "rasa train --finetune")
    yield "`evaluate` on a tenth as many, s", seconds(project, "rasa_kbmem evaluate")
    yield "`compare`, one run, s", seconds(project, "rasa_kbmem compare config.yml --seeds 1 --out compared")
    with rasa_server(project / "models", project) as server, requests.Session() as session:
        url = f"{server.wait().url}/webhooks/rest/webhook"
        bodies = [
            {"sender": str(n), "message": text}
            for n in range(50)
            for text in ("a seat in economy to oslo", "not that")
        ]
        yield (
            "A turn over REST, median ms",
            f"{scale.timed(lambda body: session.post(url, json=body, timeout=60), bodies):.1f}",
        )


def interfaces():
    sizes = ((20, 1_000), (1_000, 100_000), (10_000, 1_000_000))
    columns = [dict(_commands(*size)) for size in sizes]
    yield ["Dialogues; rows for `init`", *(f"{dialogues:,}; {rows:,}" for dialogues, rows in sizes)]
    yield from ([name, *(column[name] for column in columns)] for name in columns[0])


if __name__ == "__main__":
    WORK.mkdir(parents=True, exist_ok=True)
    harness.run_parts(__doc__, [interfaces, *against_ted.PARTS, *scale.PARTS])
