"""JSON: rows in a list or keyed by name, alone or under each table's name as in rasa_sdk."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from rasa_kbmem.backends.raw_table import RawTable, Wanted, check_size, select_tables
from rasa_kbmem.errors import KBMemError
from rasa_kbmem.files import read_json
from rasa_kbmem.schema.column import Type
from rasa_kbmem.schema.text import column_name
from rasa_kbmem.schema.values import as_text

Record = Mapping[str, Any]


def read_json_tables(path: Path, wanted: Wanted) -> list[RawTable]:
    found = {title: rows for title, rows in _tables(path.stem, read_json(path)) if rows or wanted}
    if not found:
        raise KBMemError(f'{path} has no rows. Write [{{"column": "value"}}], or {{"table": [{{...}}]}}.')
    tables = []
    for name, title in select_tables(str(path), list(found), wanted, needs_choice=False).items():
        check_size(title, len(found[title]))
        for number, row in enumerate(found[title], 1):
            if not isinstance(row, dict):
                raise KBMemError(
                    f"{path}: item {number} of '{title}' is {row!r}. A row is an object of columns."
                )
        tables.append(table_of_records(name, found[title], str(path), wanted.get(name, ())))
    return tables


def _tables(title: str, content: Any, is_top: bool = True) -> Iterator[tuple[str, list[Any]]]:
    if isinstance(content, list):
        # Beside the tables there may be a list of something else, such as the file's authors.
        if is_top or not content or any(isinstance(item, dict) for item in content):
            yield title, content
    elif isinstance(content, dict) and _is_keyed(list(content.values()), is_top):
        has_names = any(column_name(column) == "name" for row in content.values() for column in row)
        yield title, [{"id" if has_names else "name": key, **row} for key, row in content.items()]
    elif isinstance(content, dict):
        for key, part in content.items():
            yield from _tables(key, part, is_top=False)


def _is_keyed(rows: list[Any], is_top: bool) -> bool:
    """Whether these are rows, and not tables: objects of which most share a column."""
    if not rows or not all(isinstance(row, dict) for row in rows):
        return False
    cells = [[key for key, cell in row.items() if not _holds_objects(cell)] for row in rows[:100]]
    return any(2 * sum(key in each for each in cells) > len(cells) for key in cells[0]) and (
        len(rows) > 1 or not any(map(_holds_objects, rows[0].values())) or not is_top
    )


def _holds_objects(cell: Any) -> bool:
    return isinstance(cell, dict) or (isinstance(cell, list) and any(isinstance(item, dict) for item in cell))


def table_of_records(
    name: str, records: Iterable[Record], source: str = "", columns: Sequence[str] = ()
) -> RawTable:
    """One table from rows that may each have their own columns. It has `columns`, even if no row does."""
    source = source or "The rows"
    rows = [_flat(f"{source}, in '{name}'", record, columns) for record in records if record]
    header = list(dict.fromkeys(column for row in rows for column in row)) if rows else list(columns)
    if not header:
        raise KBMemError(f"{source}: '{name}' has no columns. Give each row at least one value.")
    tags = {
        c: Type.TAGS
        for row in rows
        for c, v in row.items()
        if type(v) is list and v and not _holds_objects(v)
    }
    return RawTable(
        name, source, header, lambda: ([as_text(r.get(c)) for c in header] for r in rows), types=tags
    )


def _flat(place: str, record: Record, whole: Sequence[str], prefix: str = "") -> dict[str, Any]:
    """{"address": {"city": "Oslo"}} has the column address_city, unless `address` is wanted `whole`."""
    flat: dict[str, Any] = {}
    for title, value in record.items():
        name = column_name(f"{prefix} {title}" if prefix else title)
        is_nested = type(value) is dict and name not in whole
        cells = _flat(place, value, whole, name) if is_nested else {name: value}
        if not flat.keys().isdisjoint(cells):
            raise KBMemError(f"{place}: '{title}' and another column would share one slot. Rename one.")
        flat |= cells
    return flat
