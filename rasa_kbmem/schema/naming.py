"""Chooses the column that names a row, and finds the others that point at one. Their order plays no part."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from statistics import fmean

from rasa_kbmem.errors import KBMemError
from rasa_kbmem.schema.column import Column, Type
from rasa_kbmem.schema.english import ENGLISH
from rasa_kbmem.schema.tables import ID, Table

_HEADERS = ENGLISH["headers"]
_CONTACT = re.compile(r"\S+@\S+|\S+://\S+|www\.\S+|[0+(][\d ().-]{6,}")
_CODE = re.compile(r"\S*\d\S*|[^a-zA-Z]*\d[^a-zA-Z]*")
_WORDS_IN_A_NAME = 8
# In a smaller table, a category can be distinct by chance.
_FEWEST_ROWS = 20
# A shorter number in a message is more likely a size or a price than a row's name.
_SHORTEST_NUMBER = 4
# That of a column of words whose header says nothing for or against it.
_PLAIN_RANK = 5


def with_names(
    table: Table, cells: Mapping[str, Sequence[str]], fixed: Collection[str], owners: Collection[str]
) -> Table:
    """The table with its name column, and with free text told from categories. `fixed` types stay."""
    columns = dict(table.columns)
    filled = {name: _filled(column, cells[name]) for name, column in columns.items()}
    distinct = {name: len(set(each)) / max(1, len(each)) for name, each in filled.items()}
    is_open = {name: name not in fixed and column.type is Type.CATEGORY for name, column in columns.items()}
    for name, column in table.columns.items():
        is_unique = distinct[name] > 0.95 and (len(cells[name]) >= _FEWEST_ROWS or name in table.key)
        if is_unique and (is_open[name] or column.type is Type.TEXT):
            columns[name] = replace(column, type=Type.TEXT, identifies=True)
    chosen = [name for name in fixed if columns[name].type is Type.NAME]
    if len(chosen) > 1:
        raise KBMemError(f"`columns:` makes names of both {' and '.join(chosen)}. Keep one for each table.")
    parts = [name for part in ("first_name", "last_name") for name in _HEADERS[part] if is_open.get(name)]
    if not chosen and len(parts) == 2 and columns.keys().isdisjoint(("name", "full_name")):
        columns |= {name: replace(columns[name], type=Type.TEXT, identifies=True) for name in parts}
        columns["name"] = Column("name", Type.NAME, identifies=True, parts=tuple(parts))
        return replace(table, columns=columns, name_column="name")
    candidates = {
        name: filled[name]
        for name, column in columns.items()
        if distinct[name] > 0.5
        and name not in owners
        and (is_open[name] or (column.type is Type.NUMBER and _is_number_header(name)))
    }
    best = chosen[0] if chosen else likeliest_name(table.name, candidates) or table.key[0]
    key = _own_number(table) if owners else None
    if key and key not in (*fixed, *owners) and distinct[key] == 1:
        # A user calls their own order by its number, however short.
        columns[key], is_open[key] = replace(columns[key], type=Type.TEXT, identifies=True), True
        is_whole = len(filled[best]) == len(cells[best])
        if not chosen and not (is_whole and _rank(table.name, best, filled[best][:200]) >= _PLAIN_RANK):
            best = key
    is_long_number = (
        best in candidates and best not in fixed and min(map(len, filled[best])) >= _SHORTEST_NUMBER
    )
    if chosen or is_open[best] or is_long_number:
        columns[best] = replace(columns[best], type=Type.NAME, identifies=True)
    return replace(table, columns=columns, name_column=best)


def _own_number(table: Table) -> str | None:
    """The column that numbers the table's own rows, as `id` or order_no does in `orders`."""
    numbers = [name for name in table.columns if name == ID or _is_number_header(name)]
    own = [name for name in numbers if "_" not in name or is_noun_of(name.rpartition("_")[0], table.name)]
    return next(iter([name for name in numbers if (name,) == table.key] or sorted(own)), None)


def _filled(column: Column, cells: Sequence[str]) -> list[str]:
    """Each distinct cell is looked at once."""
    rewritten = column.rewritten(set(cells))
    return list(filter(None, map(rewritten.get, cells, cells) if rewritten else cells))


def likeliest_name(table: str, candidates: Mapping[str, Sequence[str]]) -> str | None:
    """Of columns with their filled cells, the one that a person would call a row by."""
    most = max(map(len, candidates.values()), default=0)

    def merit(name: str) -> tuple[float | str, ...]:
        cells = candidates[name]
        some = cells[:: 1 + len(cells) // 200]
        return (
            2 * len(cells) > most,
            _rank(table, name, some),
            round(len(set(cells)) / len(cells), 1),
            round(fmean(not cell.islower() for cell in some)),
            fmean(map(len, some)),
            name,
        )

    return max(filter(candidates.get, candidates), key=merit, default=None)


def _rank(table: str, header: str, cells: Sequence[str]) -> int:
    def mostly(pattern: re.Pattern[str]) -> bool:
        return 2 * sum(bool(pattern.fullmatch(cell)) for cell in cells) > len(cells)

    head, _, last = header.rpartition("_")
    if mostly(_CONTACT) or fmean(len(cell.split()) for cell in cells) > _WORDS_IN_A_NAME:
        return 0
    is_own = not head or is_noun_of(head, table) or head == "full"
    if is_own and last in _HEADERS["name"]:
        return 9 if last == _HEADERS["name"][0] else 8
    if is_noun_of(header, table):
        return 7
    if last in _HEADERS["name"] and head not in _HEADERS["attribute"]:
        return 6
    if last in _HEADERS["attribute"] or last in _HEADERS["name"]:
        return 1
    if mostly(_CODE):
        if is_own and _is_number_header(header):
            return 6 if last in _HEADERS["number"] else 5
        if last in _HEADERS["number"]:
            return 5  # as good as a plain column such as `sender`, so that the more distinct one wins
        return 3 if last in _HEADERS["code"] else 2
    return 1 if mostly(re.compile(r".*\d.*")) else 5


def noun_of(table: str) -> str:
    """The word for one of a table's rows, as 'item' is for order_items."""
    return re.sub(
        "ies$", "y", re.sub(r"(?<=ss|sh|ch|.x)es$|(?<![su])(?<!ie)s$", "", table.rpartition("_")[2])
    )


def is_noun_of(word: str, table: str) -> bool:
    """As 'order' is of 'orders', and 'company' of 'uk_companies'."""
    return any(
        part in (word, f"{word}s", f"{word}es", f"{word[:-1]}ies") for part in (table, *table.split("_"))
    )


def _is_number_header(header: str) -> bool:
    """A bare `id` is the database's own, and nobody calls a row by it."""
    return header != "id" and header.rpartition("_")[2] in (*_HEADERS["number"], *_HEADERS["code"])
