"""The paper's two tables, with its own models."""

from benchmarks import harness
from benchmarks.harness import WORK, convert, files, plain_and_oov, precisions, report, variant

TEST_DIALOGUES = 300


def _table_2(architecture):
    yield [
        "Task",
        *(f"{kind}{test}" for kind in (architecture, "with match types") for test in ("", ", OOV")),
    ]
    for task in range(1, 6):
        projects = (
            variant(
                harness.babi(task, TEST_DIALOGUES),
                f"{architecture}-{match_type}",
                architecture=architecture,
                match_type=match_type,
            )
            for match_type in (False, True)
        )
        yield [task, *(cell for project in projects for cell in plain_and_oov(project))]


def memn2n():
    return _table_2("memn2n")


def kb_memn2n():
    return _table_2("kb_memn2n")


def dstc6():
    """As in the paper, one set is split, so that the test has no new entities."""
    train = harness.dstc6_part("tst1", WORK / "tst1-train", slice(800))
    test = harness.dstc6_part("tst1", WORK / "tst1-test", slice(800, None))
    project = convert("tst1-split", "dstc6", train, test, files("dstc6/extendedkb1.txt"))
    yield ["Precision at 1", *(f"Task {task}" for task in range(1, 6))]
    for architecture in ("memn2n", "kb_memn2n", "kbmem"):
        yield [architecture, *precisions(report(variant(project, architecture, architecture=architecture)))]


if __name__ == "__main__":
    harness.run_parts(__doc__, [memn2n, kb_memn2n, dstc6])
