"""The copy of a knowledge base that `embed_knowledge_base:` stores in a model."""

import csv
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from rasa_kbmem.backends.raw_table import RawTable
from rasa_kbmem.files import read_stored, write_stored
from rasa_kbmem.schema.tables import Schema

_CONTENTS = "knowledge_base.json"


def write_copy(raw: Sequence[RawTable], schema: Schema, folder: Path) -> None:
    tables = []
    for number, table in enumerate(raw):
        columns = schema.tables[table.name].source_columns
        tables.append({"name": table.name, "header": columns, "key": schema.tables[table.name].key})
        with (folder / f"table{number}.csv").open("w", encoding="utf-8", newline="") as file:
            for chunk in table.chunks(columns):
                csv.writer(file).writerows(zip(*chunk.values(), strict=True))
    write_stored(folder / _CONTENTS, {"tables": tables})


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
