"""A copy of a knowledge base inside a model."""

import csv
from pathlib import Path

from rasa_kbmem.files import read_stored, write_stored
from rasa_kbmem.knowledge.base import KnowledgeBase
from rasa_kbmem.knowledge.table import Table

_CONTENTS = "knowledge_base.json"


def embed(kb: KnowledgeBase, folder: Path) -> None:
    tables = [{"name": t.name, "header": list(t.columns), "key": t.key} for t in kb.tables.values()]
    write_stored(folder / _CONTENTS, {"tables": tables})
    for number, table in enumerate(kb.tables.values()):
        with (folder / f"table{number}.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(map(table.cells_at, range(table.size)))


def read_embedded(folder: Path) -> KnowledgeBase | None:
    if not (folder / _CONTENTS).exists():
        return None
    tables = []
    for number, table in enumerate(read_stored(folder / _CONTENTS)["tables"]):
        with (folder / f"table{number}.csv").open(encoding="utf-8", newline="") as file:
            tables.append(Table(rows=csv.reader(file), **table))
    return KnowledgeBase(tables)
