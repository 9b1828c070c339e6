"""HMNPolicy's architectures, scored against the published references."""

import json
import random

from benchmarks import corpora, harness
from benchmarks.corpora import convert, files, scoring, training
from benchmarks.harness import (
    DATA,
    GENERATOR,
    IS_DEV,
    IS_QUICK,
    WORK,
    accuracy,
    oov_file,
    report,
    trained,
    variant,
)
from benchmarks.references import score_babi_format, score_kvret
from rasa_kbmem.backends.sources.facts import read_fact_records

ALL = ("kbmem", "hmn", "hmn_cfo", "mem2seq", "seq2seq_attention", "seq2seq")
# A quick run has the default generator everywhere, and HMN on KVRET.
BEST = ALL[:1] if IS_QUICK else ALL[:2]
HEADER = ["BLEU", "Entity F1", "Micro F1", "Invented values, %", "Training, s"]


def _generator(project, architecture):
    # The LSTMs are slow on bAbI's long dialogues, and cannot say a new value however long they train.
    epochs = 2 if "seq2seq" in architecture and "babi" in project.name else 0
    epochs = (1 if "babi" in project.name else 6) if IS_QUICK else epochs
    return variant(
        project, f"writes-{architecture}", name=GENERATOR, architecture=architecture, epochs=epochs
    )


def _cells(project, own, scores):
    shares = scores["entity_f1"], scores["entity_f1_micro"], own["invented_value_rate"]
    return [f"{scores['bleu']:.1f}", *(f"{100 * share:.1f}" for share in shares), f"{trained(project):.0f}"]


def _kvret_row(label, project, stories="tests"):
    own = report(project, stories)
    scores = score_kvret(own["replies"], DATA / "kvret" / "scoring", "dev" if IS_DEV else "test")
    return [
        label,
        *_cells(project, own, scores),
        *(f"{100 * d['entity_f1']:.1f}" for d in scores["per_domain"].values()),
    ]


def _with_ten_times_the_rows(test, train):
    """The added rows are from training dialogues. None has a place, event or kind that the dialogue has."""
    items, chance, pool = json.loads(test.read_text()), random.Random(0), {}
    for scenario in (item["scenario"] for item in json.loads(train.read_text())):
        pool.setdefault(scenario["task"]["intent"], []).extend(scenario["kb"]["items"] or ())
    for item in (item for item in items if item["scenario"]["kb"]["items"]):
        rows = item["scenario"]["kb"]["items"]
        said = " ".join(turn["data"]["utterance"] for turn in item["dialogue"]).lower()
        keys = [key for key in ("location", "event", "poi", "poi_type") if key in rows[0]]
        others = [
            row
            for row in pool[item["scenario"]["task"]["intent"]]
            if not any(row[key].lower() in said or row[key] in (own[key] for own in rows) for key in keys)
        ]
        for row in chance.choices(others, k=9 * len(rows)) if others else ():
            rows.insert(chance.randint(0, len(rows)), row)
    (WORK / "kvret_larger.json").write_text(json.dumps(items))
    return WORK / "kvret_larger.json"


def kvret():
    train, test = training("kvret/*train*.json"), scoring("kvret/*test*.json", "kvret/*dev*.json")
    project = convert("kvret", "kvret", train, test)
    yield ["Architecture", *HEADER, "Navigate", "Schedule", "Weather"]
    for architecture in ALL[:2] if IS_QUICK else ALL:
        yield _kvret_row(architecture, _generator(project, architecture))
    larger = convert("kvret-larger", "kvret", train, [_with_ten_times_the_rows(test[0], train[0])])
    yield _kvret_row("kbmem, ten times the rows", _generator(project, "kbmem"), larger / "tests")


def babi():
    yield [
        "Task",
        "Architecture",
        "Dev" if IS_DEV else "OOV test",
        "BLEU",
        "Invented values, %",
        "Training, s",
    ]
    for task, architectures in [(5, BEST)] if IS_QUICK else ((5, ALL), (3, BEST), (4, BEST)):
        for architecture in architectures:
            project = _generator(corpora.babi(task), architecture)
            own = report(project, oov_file(project))
            yield [
                task,
                architecture,
                accuracy(own),
                f"{own['bleu']:.1f}",
                f"{100 * own['invented_value_rate']:.1f}",
                f"{trained(project):.0f}",
            ]


def _babi_format(project, test, entities, call_fields):
    yield ["Architecture", *HEADER]
    for architecture in BEST:
        own = report(generator := _generator(project, architecture))
        yield [
            architecture,
            *_cells(generator, own, score_babi_format(own["replies"], test, entities, call_fields)),
        ]


def dstc2():
    records = read_fact_records(files("babi/*task6*kb.txt")[0]).values()
    fields = [(column, f"R_{column}") for column in ("cuisine", "location", "price")]
    entities = {value for record in records for value in record.values()}
    (test,) = scoring("babi/*task6*tst.txt", "babi/*task6*dev.txt")
    return _babi_format(corpora.babi(6), test, entities, fields)


def camrest():
    test = scoring("camrest/*test.txt", "camrest/*dev.txt")
    listed = json.loads(files("camrest/*entities.json")[0].read_text())
    fields = [(column, "dontcare") for column in ("food", "area", "pricerange")]
    entities = {value for values in listed.values() for value in values}
    return _babi_format(
        convert("camrest", "babi", training("camrest/*train.txt"), test), test[0], entities, fields
    )


if __name__ == "__main__":
    harness.run_parts(__doc__, [kvret, babi, dstc2, camrest])
