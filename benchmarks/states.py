"""Joint goal accuracy on the corpora whose turns are labelled with states."""

import json
import random

from benchmarks import harness
from benchmarks.corpora import convert, files, scoring, training
from benchmarks.harness import IS_QUICK, WORK, report, trained

_HEADER = ["Joint goal accuracy", "Training, s"]


def _cells(project):
    return [f"{100 * report(project)['joint_goal_accuracy']:.1f}", f"{trained(project):.0f}"]


def _woz(name, language, train):
    test = scoring(f"woz/woz_test_{language}.json", f"woz/woz_validate_{language}.json")
    return convert(name, "woz", train, test, files(f"woz/ontology*_{language}.json"), "--language", language)


def woz():
    yield ["Language", *_HEADER]
    for language in ("en", "de"):
        yield [
            language,
            *_cells(_woz(f"woz-{language}", language, training(f"woz/woz_train_{language}.json"))),
        ]


def few():
    yield ["A sample of 30 English dialogues", *_HEADER]
    dialogues = json.loads(files("woz/woz_train_en.json")[0].read_text())
    for seed in range(1, 2 if IS_QUICK else 4):
        (sample := WORK / f"woz-30-{seed}.json").write_text(
            json.dumps(random.Random(seed).sample(dialogues, 30))
        )
        yield [seed, *_cells(_woz(sample.stem, "en", [sample]))]


def multiwoz():
    test = files("multiwoz/dev.tsv" if harness.IS_DEV else "multiwoz/test.tsv")
    yield _HEADER
    yield _cells(
        convert("multiwoz", "multiwoz", files("multiwoz/train.tsv"), test, files("multiwoz/*_db.json"))
    )


if __name__ == "__main__":
    harness.run_parts(__doc__, [woz, few, multiwoz])
