"""The default model's accuracy, through convert, rasa train and evaluate."""

import asyncio
import random
import re
from statistics import fmean

from benchmarks import corpora, harness
from benchmarks.corpora import convert, dstc6_part, files, scoring, training
from benchmarks.harness import (
    IS_DEV,
    IS_QUICK,
    WORK,
    accuracy,
    oov_file,
    plain_and_oov,
    precisions,
    report,
    variant,
)
from rasa_kbmem.backends.sources.facts import read_fact_records
from rasa_kbmem.cli import quiet_rasa
from rasa_kbmem.yaml_files import read_yaml, yaml_text
from rasa_kbmem_converters.babi import read_babi
from rasa_kbmem_converters.corpus import SILENCE, Answer, Said


def babi():
    yield ["Task", "Plain", "OOV"]
    for task in range(1, 6):
        yield [task, *plain_and_oov(corpora.babi(task))]
    for seed in () if IS_QUICK else (1, 2):
        yield [f"5, seed {seed}", *plain_and_oov(variant(corpora.babi(5), f"seed{seed}", random_seed=seed))]
    train, test = (
        training("permuted-babi/*trn.txt"),
        scoring("permuted-babi/*tst*.txt", "permuted-babi/*dev.txt"),
    )
    yield ["5, permuted", *plain_and_oov(convert("permuted", "babi", train, test, files("babi/*kb-all.txt")))]
    yield [6, accuracy(report(corpora.babi(6))), ""]


def live():
    """Task 5's users against Agent.handle_text, with the bot's own history and live queries."""
    from rasa.core.agent import Agent

    quiet_rasa()

    project = corpora.babi(5)
    harness.trained(project)
    agent = Agent.load(str(max((project / "models").glob("*.tar.gz"))))

    async def is_word_for_word(transcript):
        said, expected = [], []
        for line in transcript.lines:
            if isinstance(line, Said) and line.text.lower() != SILENCE:
                replies = await agent.handle_text(line.text, sender_id=transcript.name)
                said += [reply["text"] for reply in replies if reply.get("text")]
            elif isinstance(line, Answer) and not line.is_call:
                expected.append(line.text)
        return said == expected

    transcripts = read_babi(scoring("babi/*task5*tst.txt", "babi/*task5*dev.txt")[0])
    yield ["Dialogues", "Word for word"]
    yield [len(transcripts), sum(asyncio.run(is_word_for_word(each)) for each in transcripts)]


def few():
    yield ["Training dialogues", "Dialogues right, for each sample", "Mean"]
    dialogues = files("babi/*task5*trn.txt")[0].read_text().strip().split("\n\n")
    for size in (20, 50):
        scores = []
        for seed in range(1, 3 if IS_QUICK else 6):
            sample = WORK / f"sample-{size}-{seed}.txt"
            sample.write_text("\n\n".join(random.Random(100 + seed).sample(dialogues, size)))
            test = scoring("babi/*task5*OOV.txt", "babi/*task5*dev.txt")
            project = convert(sample.stem, "babi", [sample], test, files("babi/*kb-all.txt"))
            scores.append(100 * report(project, oov_file(project))["dialogue_accuracy"])
        yield [size, ", ".join(f"{score:.1f}" for score in scores), f"{fmean(scores):.1f}"]


def disturb(text, alternatives, chance):
    """Hesitations, restarts and corrections, each in about half of the messages that can have one."""
    words = text.split()
    values = [at for at, word in enumerate(words) if word in alternatives]
    if values and chance.random() < 0.5:
        at = chance.choice(values)
        wrong = chance.choice([value for value in alternatives[words[at]] if value != words[at]])
        repair = chance.choice(["no sorry", "oh no", "I mean", "sorry, no,", "uhm no wait", "or rather"])
        again = words[at - 1 : at] if chance.random() < 0.5 else []
        words[at:at] = [f"{wrong},", repair, *again]
    if len(words) > 3 and chance.random() < 0.5:
        words[:0] = [*words[: chance.randint(1, 3)], chance.choice(["uhm yeah", "hm", "sorry", "..."])]
    if chance.random() < 0.5:
        words.insert(chance.randint(0, len(words)), chance.choice(["uhm", "er", "well", "you know", "like"]))
    return " ".join(words)


def disturbed():
    kb = files("babi/*kb-all.txt")
    records = read_fact_records(kb[0]).values()
    columns = [
        sorted({record[column] for record in records})
        for column in ("cuisine", "location", "number", "price")
    ]
    alternatives, chance = {value: values for values in columns for value in values}, random.Random(0)
    clean = scoring("babi/*task1*tst.txt", "babi/*task1*dev.txt")[0].read_text()
    test = WORK / "disturbed.txt"
    test.write_text(
        re.sub(r"(?m)^(\d+) ([^<\t]+)\t", lambda m: f"{m[1]} {disturb(m[2], alternatives, chance)}\t", clean)
    )
    yield ["Trained on", "Disturbed test"]
    yield [
        "clean task 1",
        accuracy(report(convert("disturbed", "babi", training("babi/*task1*trn.txt"), [test], kb))),
    ]


def dstc6():
    yield ["Precision at 1", *(f"Task {task}" for task in range(1, 6))]
    if IS_DEV:
        yield ["tst1, split", *precisions(report(corpora.dstc6_split()))]
        return
    kb, first = files("dstc6/extendedkb*.txt"), files("dstc6/tst1/*.json")
    added, rest = dstc6_part("tst3", stop=100), dstc6_part("tst3", 100)
    for name, train, test in (
        ("tst1-tst2", first, files("dstc6/tst2/*.json")),
        ("tst1-tst3", first, files("dstc6/tst3/*.json")),
        ("tst1-and-500-tst3", [*first, *added], rest),
    ):
        yield [name, *precisions(report(convert(name, "dstc6", train, test, kb)))]
    for epochs in (0, 20):
        tuned = _finetuned_on_last(WORK / "tst1-and-500-tst3", 500, epochs)
        yield [f"then finetuned on those 500, epochs: {epochs}", *precisions(report(tuned))]


def _finetuned_on_last(project, count, epochs):
    """The older stories go on without the question that tst3 adds, and so contradict the newer ones."""
    tuned = variant(project, f"finetuned{epochs}", epochs=epochs)
    if not (tuned / "cost.json").exists():
        parts = sorted((tuned / "dialogues").iterdir())
        stories = [story for part in parts for story in read_yaml(part)["stories"]][-count:]
        for part in parts:
            part.unlink()
        parts[0].write_text(yaml_text({"stories": stories}))
        harness.trained(tuned, "--finetune", project / "models")
    return tuned


if __name__ == "__main__":
    harness.run_parts(__doc__, [babi, live, few, disturbed, dstc6])
