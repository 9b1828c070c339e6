"""The paper's two tables, with its own models."""

from benchmarks import corpora, harness
from benchmarks.harness import IS_QUICK, plain_and_oov, precisions, report, variant

TEST_DIALOGUES = 300
_LENGTH = {"epochs": 8} if IS_QUICK else {}


def _table_2(architecture):
    yield [
        "Task",
        *(f"{kind}{test}" for kind in (architecture, "with match types") for test in ("", ", OOV")),
    ]
    for task in [4] if IS_QUICK else range(1, 6):
        projects = (
            variant(
                corpora.babi(task, TEST_DIALOGUES),
                f"{architecture}-{match_type}",
                architecture=architecture,
                match_type=match_type,
                **_LENGTH,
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
    project = corpora.dstc6_split()
    yield ["Precision at 1", *(f"Task {task}" for task in range(1, 6))]
    for architecture in ["kb_memn2n"] if IS_QUICK else ("memn2n", "kb_memn2n", "kbmem"):
        model = variant(project, architecture, architecture=architecture, **_LENGTH)
        yield [architecture, *precisions(report(model))]


if __name__ == "__main__":
    harness.run_parts(__doc__, [memn2n, kb_memn2n, dstc6])
