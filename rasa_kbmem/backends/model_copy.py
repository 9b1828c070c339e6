"""The copy of a knowledge base that `embed_knowledge_base:` stores in a model."""

import csv
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from rasa_kbmem.backends.knowledge_base import KnowledgeBase
from rasa_kbmem.backends.raw_table import RawTable
from rasa_kbmem.files import read_stored, write_stored

_CONTENTS = "knowledge_base.json"


def write_copy(kb: KnowledgeBase, folder: Path) -> None:
    tables = [{"name": t.name, "header": list(t.columns), "key": t.key} for t in kb.schema.tables.values()]
    write_stored(folder / _CONTENTS, {"tables": tables})
    for number, table in enumerate(kb.tables.values()):
        with (folder / f"table{number}.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(cells[1:] for cells in table.all_cells())


def read_copy(folder: Path) -> list[RawTable]:
    """No table, if the model has no copy."""
    tables = read_stored(folder / _CONTENTS)["tables"] if (folder / _CONTENTS).exists() else []
    return [
        RawTable(t["name"], "The model", t["header"], partial(_rows, folder / f"table{at}.csv"), (*t["key"],))
        for at, t in enumerate(tables)
    ]


def _rows(path: Path) -> Iterator[list[str]]:
    with path.open(encoding="utf-8", newline="") as file:
        yield from csv.reader(file)
