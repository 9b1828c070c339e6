"""Times every interface that users call: alone, beside TEDPolicy, and as the input grows."""

import shutil
from time import perf_counter

import requests

from benchmarks import against_ted, harness, scale
from benchmarks.harness import WORK, command
from tests.converters import flights
from tests.servers import rasa_server

# Dialogues, rows for `init`, and TED's epochs.
# Rasa does not get through 10,000 stories in data/ in useful time.
_SIZES = ((20, 1_000, 100), (1_000, 100_000, 50), (10_000, 1_000_000, None))


def _seconds(folder, line):
    return f"{command(folder, *line.split()).seconds:.1f}"


def _own_commands(folder, dialogues, rows):
    """Those that TED has no counterpart of. They leave a converted project in `bot`."""
    texts = {
        "train": flights.corpus(dialogues, 1),
        "test": flights.corpus(max(10, dialogues // 10), 2, True),
        "kb": flights.kb_text(),
    }
    for name, text in texts.items():
        (folder / f"{name}.txt").write_text(text)
    scale.write_rows(folder / "rows.csv", rows)
    files = "--kb kb.txt --train train.txt --test test.txt --out bot"
    return {
        "`--help`, s": _seconds(folder, "rasa_kbmem --help"),
        "`init`, s": _seconds(folder, "rasa_kbmem init --kb rows.csv --out started"),
        "`convert`, s": _seconds(folder, f"rasa_kbmem convert babi {files}"),
        "`check`, s": _seconds(folder / "bot", "rasa_kbmem check"),
        "`compare`, one run, s": _seconds(folder / "bot", "rasa_kbmem compare config.yml --seeds 1"),
    }


def _any_policys_commands(project, *flags):
    train = " ".join(["rasa train", *flags])
    fresh = command(project, *train.split())
    return {
        "`rasa train`, s": f"{fresh.seconds:.1f}",
        "Its peak memory, MB": f"{fresh.memory_mb:.0f}",
        "`evaluate` on a tenth as many, s": _seconds(project, "rasa_kbmem evaluate"),
        "Actions right, %": against_ted.percentage(project / "results" / "report.json", "action_accuracy"),
        **_served(project),
        "`rasa train`, cached, s": _seconds(project, train),
        "`rasa train --finetune`, s": _seconds(project, f"{train} --finetune"),
    }


def _served(project):
    texts = ("a seat in economy to oslo", "not that")
    first, *bodies = ({"sender": str(n), "message": text} for n in range(50) for text in texts)
    started = perf_counter()
    with rasa_server(project / "models", project) as server, requests.Session() as session:
        url = f"{server.wait().url}/webhooks/rest/webhook"

        def say(body):
            session.post(url, json=body, timeout=120).raise_for_status()

        say(first)
        return {
            "`rasa run` to its first reply, s": f"{perf_counter() - started:.1f}",
            "A turn over REST, median ms": f"{scale.timed(say, bodies):.1f}",
        }


def _column(dialogues, rows, epochs):
    folder = WORK / "interfaces"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    own, bot = _own_commands(folder, dialogues, rows), folder / "bot"
    ted = epochs and against_ted.with_ted(bot, "interfaces/ted", epochs)
    floor = against_ted.copy_with(bot, "interfaces/floor", [against_ted.FLOOR])
    each = [
        _any_policys_commands(bot),
        _any_policys_commands(ted, *against_ted.NO_AUGMENTATION) if ted else {},
        _any_policys_commands(floor),
    ]
    return own | {name: " / ".join(cells.get(name, "-") for cells in each) for name in each[0]}


def interfaces():
    """A cell of three figures is for KBMemPolicy, TEDPolicy and a policy that does nothing."""
    columns = [_column(*size) for size in _SIZES]
    yield ["Dialogues; rows for `init`", *(f"{dialogues:,}; {rows:,}" for dialogues, rows, _ in _SIZES)]
    yield from ([name, *(column[name] for column in columns)] for name in columns[0])


if __name__ == "__main__":
    harness.run_parts(__doc__, [interfaces, *against_ted.PARTS, *scale.PARTS])
