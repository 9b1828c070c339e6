"""JSON: a list of rows, or rasa_sdk's layout, with a list of rows under each table's name."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from rasa_kbmem.errors import KBMemError
from rasa_kbmem.files import read_json
from rasa_kbmem.knowledge.table import Table, check_size
from rasa_kbmem.knowledge.text import column_name
from rasa_kbmem.knowledge.values import as_text


def read_json_tables(path: Path) -> list[Table]:
    content = read_json(path)
    lists = content if isinstance(content, dict) else {path.stem: content}
    tables = [_table(path, name, rows) for name, rows in lists.items() if isinstance(rows, list) and rows]
    if not tables:
        raise KBMemError(f'{path} has no rows. Write [{{"column": "value"}}], or {{"table": [{{...}}]}}.')
    return tables


def _table(path: Path, name: str, rows: list[Any]) -> Table:
    check_size(name, len(rows))
    for number, row in enumerate(rows, 1):
        if not isinstance(row, dict):
            raise KBMemError(f"{path}: item {number} of '{name}' is {row!r}. A row is an object of columns.")
    return table_of_records(name, rows)


def table_of_records(name: str, records: Iterable[dict[str, Any]]) -> Table:
    """One table from rows that may each have their own columns, in any letter case."""
    records = [record for record in records if record]
    spellings: dict[str, list[str]] = {}
    for title in dict.fromkeys(title for record in records for title in record):
        spellings.setdefault(column_name(title), []).append(title)
    if not spellings:
        raise KBMemError(f"'{name}' has no columns. Give each row at least one value.")

    def cell(record: dict[str, Any], titles: list[str]) -> str:
        return as_text(record.get(titles[0]) if len(titles) == 1 else _only_value(name, record, titles))

    return Table(name, list(spellings), ([cell(r, titles) for titles in spellings.values()] for r in records))


def _only_value(name: str, record: dict[str, Any], titles: list[str]) -> Any:
    present = [title for title in titles if title in record]
    if len(present) > 1:
        raise KBMemError(f"The columns {present} of '{name}' would share one slot. Rename one of them.")
    return record[present[0]] if present else None
