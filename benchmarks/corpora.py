"""The public corpora as projects, with the test set, the dev set or a quick part of it to score on."""

import json

from benchmarks.harness import DATA, IS_DEV, IS_QUICK, WORK, command

# How much of each file a quick run keeps: dialogues, or items of DSTC6.
_QUICK_TRAINING, _QUICK_SCORING = 300, 100
# DSTC6 has no dev set, so the last items of each task of tst1 serve as one.
DSTC6_TRAINING_ITEMS = 800


def files(pattern):
    found = sorted(DATA.glob(pattern))
    if not found:
        raise SystemExit(f"{DATA / pattern} does not exist. See docs/datasets.md, and set KBMEM_DATA.")
    return found


def training(pattern):
    return [first_dialogues(path, _QUICK_TRAINING if IS_QUICK else None) for path in files(pattern)]


def scoring(test_pattern, dev_pattern, most=None):
    found = files(dev_pattern if IS_DEV else test_pattern)
    return [first_dialogues(path, _QUICK_SCORING if IS_QUICK else most) for path in found]


def first_dialogues(path, count):
    """A copy of a file in bAbI's or KVRET's format. With no `count`, the file itself."""
    if count is None:
        return path
    cut = WORK / f"first{count}" / path.parent.name / path.name
    cut.parent.mkdir(parents=True, exist_ok=True)
    text = path.read_text()
    is_json = path.suffix == ".json"
    cut.write_text(
        json.dumps(json.loads(text)[:count]) if is_json else "\n\n".join(text.split("\n\n")[:count])
    )
    return cut


def convert(name, kind, train, test, kb=(), *flags):
    project = WORK / name
    if not (project / "config.yml").exists():
        sources = [*(["--kb", *kb] if kb else []), "--train", *train, "--test", *test]
        command(project, "rasa_kbmem", "convert", kind, *sources, *flags, "--out", project)
    return project


def babi(task, most=None):
    """With `most`, each file that is scored is cut to its first dialogues."""
    kb = files("babi/*task6*kb.txt" if task == 6 else "babi/*kb-all.txt")
    tests = scoring(f"babi/*task{task}*tst*.txt", f"babi/*task{task}*dev.txt", most)
    name = f"babi{task}{f'-first{most}' if most else ''}"
    return convert(name, "babi", training(f"babi/*task{task}*trn.txt"), tests, kb)


def dstc6_part(folder, start=0, stop=1_000):
    """Copies of a set's files, with a slice of each one's items."""
    stop = min(stop, start + _QUICK_SCORING // 2) if IS_QUICK else stop
    target = WORK / f"{folder}-{start}-{stop}"
    target.mkdir(parents=True, exist_ok=True)
    for path in files(f"dstc6/{folder}/*.json"):
        content = json.loads(path.read_text())
        (target / path.name).write_text(
            json.dumps(content if "answers" in path.name else content[start:stop])
        )
    return sorted(target.glob("*.json"))


def dstc6_split():
    """Part of tst1 to train on, and the rest to score."""
    train, rest = dstc6_part("tst1", stop=DSTC6_TRAINING_ITEMS), dstc6_part("tst1", DSTC6_TRAINING_ITEMS)
    return convert("tst1-split", "dstc6", train, rest, files("dstc6/extendedkb1.txt"))
