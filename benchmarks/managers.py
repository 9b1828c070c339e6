"""Why bAbI 6 scores lower on its test set: the calls are with different dialogue managers."""

import re
from collections import Counter, defaultdict

from benchmarks import harness
from benchmarks.corpora import convert, files
from benchmarks.harness import WORK, report
from rasa_kbmem.backends.sources.facts import read_fact_records

# The files do not name the manager, but each has wording that the other never uses.
_HABITS = {
    "confirming": re.compile(r"I'm sorry but|Did you say|serving tasty|Let me confirm"),
    "plain": re.compile(r"Sorry there is no|nice restaurant in"),
}
_HELD_OUT, _RARE = 3, 10


def _dialogues(part):
    return files(f"babi/*task6*{part}.txt")[0].read_text().strip().split("\n\n")


def _groups(dialogues):
    """A dialogue that shows no habit goes with the one before it, since the files keep like with like."""
    groups, name = defaultdict(list), "plain"
    for dialogue in dialogues:
        name = next((each for each, habit in _HABITS.items() if habit.search(dialogue)), name)
        groups[name].append(dialogue)
    return groups


def _file(name, dialogues):
    (path := WORK / f"{name}.txt").write_text("\n\n".join(dialogues))
    return path


def habits():
    records = read_fact_records(files("babi/*task6*kb.txt")[0]).values()
    values = {value for record in records for value in record.values()}

    def wordings(part):
        replies = (
            line.split("\t")[1] for each in _dialogues(part) for line in each.split("\n") if "\t" in line
        )
        said = (reply.split() for reply in replies)
        return [
            (words[0],) if words[0] == "api_call" else tuple(w for w in words if w not in values)
            for words in said
        ]

    counts = Counter(wordings("trn"))
    yield ["Set", *(f"{name} dialogues" for name in _HABITS), f"Replies with under {_RARE} examples, %"]
    for part in ("trn", "dev", "tst"):
        groups, own = _groups(_dialogues(part)), wordings(part)
        rare = sum(counts[each] < _RARE for each in own) / len(own)
        yield [part, *(len(groups[name]) for name in _HABITS), f"{100 * rare:.1f}"]


def across():
    """Every third training dialogue of each group is held out."""
    groups = _groups(_dialogues("trn"))
    held = [_file(f"held_{name}", groups[name][::_HELD_OUT]) for name in _HABITS]
    yield ["Trained on", *(f"Scored on {name}" for name in _HABITS)]
    for names in (list(_HABITS), *([name] for name in _HABITS)):
        kept = (each for name in names for at, each in enumerate(groups[name]) if at % _HELD_OUT)
        label = "-".join(names)
        project = convert(
            f"managers-{label}", "babi", [_file(label, kept)], held, files("babi/*task6*kb.txt")
        )
        parts = report(project)["per_domain"]
        yield [label, *(f"{100 * parts[path.stem]['response_accuracy']:.1f}" for path in held)]


if __name__ == "__main__":
    harness.run_parts(__doc__, [habits, across])
