"""Infers a table's schema from a sample of its cells."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import islice
from math import ceil
from typing import Any

from rasa_kbmem.errors import KBMemError, place_of_text, suggest
from rasa_kbmem.schema.column import NO_VALUE, Column, Type
from rasa_kbmem.schema.dates import as_date, as_time, as_weekday, day_orders
from rasa_kbmem.schema.english import ENGLISH
from rasa_kbmem.schema.joins import with_joins
from rasa_kbmem.schema.naming import with_names
from rasa_kbmem.schema.numbers import as_amount, convert, decimal_marks, is_unit
from rasa_kbmem.schema.overrides import Overrides
from rasa_kbmem.schema.scope import implied_references, with_scope
from rasa_kbmem.schema.secrets import looks_secret
from rasa_kbmem.schema.tables import Schema, Table, default_key
from rasa_kbmem.schema.values import as_tags, as_truth

_MOST_CELLS = 2_000
# The share of filled cells that must be of a type. The others are strays, such as a price of 'POA'.
_MOST = 0.6
_CODE = re.compile(r"[0+]\d[\d ()-]*|[A-Z]+-?\d+[A-Z]*|\d+[A-Z]")
_WORDS_IN_A_TAG = 4


@dataclass(frozen=True)
class Sample:
    """Some rows of a table, as columns of cells."""

    name: str
    cells: Mapping[str, Sequence[str]]
    # The file or database, for error messages.
    source: str = ""
    # What the source itself declares.
    key: tuple[str, ...] = ()
    types: Mapping[str, Type] = field(default_factory=dict)
    # Whether its format suggests a country that writes decimal commas.
    may_have_commas: bool = False
    # For each foreign key, 'table.column'.
    references: Mapping[str, str] = field(default_factory=dict)


def infer_schema(
    samples: Sequence[Sample], overrides: Overrides, scope: Mapping[str, str] | None = None
) -> Schema:
    known = [name for each in samples for c in each.cells for name in (c, f"{each.name}.{c}")]
    unstored = {name: dict(settings) for name, settings in overrides.items() if "stored" in settings}
    if clashes := [name for name in unstored if name in known]:
        raise KBMemError(
            f"`columns:` says that '{clashes[0]}' is not stored, but it is. Give it another name."
        )
    if unknown := [name for name in overrides if name not in (*known, *unstored)]:
        raise KBMemError(f"`columns:` has '{unknown[0]}', which is no column. {suggest(unknown[0], known)}")
    columns = (
        Column(name.rpartition(".")[2], **{key: value for key, value in each.items() if key != "stored"})
        for name, each in unstored.items()
    )
    tables = {sample.name: _infer_table(sample, overrides, scope or {}) for sample in samples}
    implied = implied_references(tables, scope or {})
    declared = {
        (sample.name, name): (given["references"], True) if "references" in given else (target, False)
        for sample in samples
        for name in tables[sample.name].source_columns
        for given, target in [
            (_given(overrides, sample.name, name), sample.references.get(name) or implied.get(name))
        ]
    }
    tables = with_scope(with_joins(tables, declared), scope or {})
    for name, table in tables.items():
        own = (
            column for owner, _, column in (each.rpartition(".") for each in unstored) if owner in ("", name)
        )
        tables[name] = replace(table, unstored=tuple(own))
    parsed = (
        each
        for each in columns
        if each.type in (Type.NUMBER, Type.DATE, Type.TIME) and each.name not in known
    )
    return Schema(tables, {column.name: column for column in parsed})


def secrets_left_out(samples: Sequence[Sample], schema: Schema, overrides: Overrides) -> dict[str, list[str]]:
    """For each table that has any, the columns that are not read although nobody asked for that."""
    found = {
        s.name: [
            c for c in s.cells if c not in schema.tables[s.name].columns and not _given(overrides, s.name, c)
        ]
        for s in samples
    }
    return {table: columns for table, columns in found.items() if columns}


def _given(overrides: Overrides, table: str, column: str) -> dict[str, Any]:
    return {**overrides.get(column, {}), **overrides.get(f"{table}.{column}", {})}


def _infer_table(sample: Sample, overrides: Overrides, scope: Mapping[str, str]) -> Table:
    given = {}
    for name, cells in sample.cells.items():
        settings = _given(overrides, sample.name, name)
        if settings.pop("read", bool(settings) or not looks_secret(name, cells)):
            given[name] = {key: value for key, value in settings.items() if key != "references"}
    if not given:
        raise KBMemError(f"No column of '{sample.name}' is read. Give one `{{read: true}}` in `columns:`.")
    columns = {
        name: infer_column(name, sample.cells[name], **{"type": sample.types.get(name)} | settings)
        for name, settings in given.items()
    }
    key = sample.key if sample.key and set(sample.key) <= set(columns) else (default_key(columns),)
    table = with_notation(Table(sample.name, columns, key), sample)
    # All of a user's rows have the same owner, so that names none of them.
    owners = (name for name in given if {name, f"{sample.name}.{name}"} & scope.keys())
    return with_names(table, sample.cells, [name for name in given if "type" in given[name]], set(owners))


def infer_column(name: str, cells: Sequence[str], type: Type | None = None, **settings: Any) -> Column:
    """Any text is a category at first, since names and free text are told apart across a whole table."""
    filled = [cell for cell in cells[:: 1 + len(cells) // _MOST_CELLS] if cell.lower() not in NO_VALUE]
    filled = filled or [cell for cell in cells if cell.lower() not in NO_VALUE][:_MOST_CELLS]
    type = type or (_type_of(name, filled) if filled else Type.CATEGORY)
    return replace(Column(name, type, unit=_unit_of(filled) if type is Type.NUMBER else ""), **settings)


def with_notation(table: Table, sample: Sample) -> Table:
    """With each column's decimal mark and order of day and month. A file may be saved anew in another."""
    marks = {
        name: decimal_marks(set(sample.cells[name]))
        for name, column in table.columns.items()
        if column.type is Type.NUMBER and not column.path
    }
    in_table = {mark for each in marks.values() for mark in each if mark}
    columns = dict(table.columns)
    for name, column in table.columns.items():
        if name in marks:
            shown = set(marks[name]) - {""} or {column.decimal_mark} - {""} or in_table
            if "" in marks[name] and (len(shown) > 1 or (not shown and sample.may_have_commas)):
                cell = marks[name][""]
                raise KBMemError(
                    f"{place_of_text(sample.source, cell)}: {cell} in '{name}' could be a decimal or a "
                    "number of thousands. Write all of the column's numbers one way, and give their decimal "
                    f'mark in config.yml: `columns: {{{name}: {{decimal_mark: ","}}}}`.'
                )
            if len(shown) == 1 and marks[name]:
                columns[name] = replace(column, decimal_mark=shown.pop())
        elif column.type is Type.DATE and not column.path:
            columns[name] = replace(column, day_first=_is_day_first(column, sample))
    return replace(table, columns=columns)


def _is_day_first(column: Column, sample: Sample) -> bool | None:
    orders = day_orders(set(sample.cells[column.name]))
    if True in orders and False in orders:
        raise KBMemError(
            f"{place_of_text(sample.source, orders[False])}: '{column.name}' has the month first in "
            f"{orders[False]}, but the day first in {orders[True]}. Write all of its dates one way."
        )
    day_first = True if True in orders else False if False in orders else column.day_first
    if day_first is None and None in orders:
        raise KBMemError(
            f"{place_of_text(sample.source, orders[None])}: {orders[None]} in '{column.name}' could have the "
            "day or the month first. Write the dates as 2025-03-12, or say which in config.yml: "
            f"`columns: {{{column.name}: {{type: date, day_first: true}}}}`."
        )
    return day_first


def _type_of(name: str, cells: Sequence[str]) -> Type:
    def is_mostly(found: Iterable[object]) -> bool:
        """Stops as soon as too many cells have failed."""
        failures = (each for each in found if each is None)
        return next(islice(failures, len(cells) - ceil(_MOST * len(cells)), None), True) is not None

    if all(map(as_truth, cells)) or {cell.lower() for cell in cells} == {"y", "n"}:
        return Type.YES_OR_NO
    if all(as_weekday(cell) is not None for cell in cells):
        return Type.WEEKDAY
    if is_mostly(map(cache(as_time), cells)):
        return Type.TIME
    if is_mostly(map(cache(lambda cell: as_date(cell) or as_date(cell, day_first=False)), cells)):
        return Type.DATE
    if _are_tags(name.rpartition("_")[2] in ENGLISH["headers"]["tags"], set(cells)):
        return Type.TAGS
    unit, amounts = _unit_of(cells), list(map(cache(as_amount), cells))
    numbers = [
        a if a and (a.unit == "" or is_unit(a.unit) or (unit and convert(a, unit))) else None for a in amounts
    ]
    has_codes = any(_CODE.fullmatch(cell) for cell, number in zip(cells, numbers, strict=True) if not number)
    is_number = (
        is_mostly(numbers) and not has_codes and (all(numbers) or name not in ENGLISH["headers"]["name"])
    )
    return Type.NUMBER if is_number else Type.CATEGORY


def _unit_of(cells: Sequence[str]) -> str:
    """The commonest unit. A word that is no known unit counts if most cells share it, as in '3 bedrooms'."""
    read = cache(as_amount)
    amounts = [(cell, amount.unit) for cell in cells if (amount := read(cell)) and amount.unit]
    for unit, _ in Counter(unit for _, unit in amounts).most_common():
        alike = {cell for cell, own in amounts if own.rstrip("s") == unit.rstrip("s")}
        # A capital marks a name, such as the street in '12 Broadway'.
        is_word = " " not in unit and not any(cell.istitle() for cell in alike)
        if is_unit(unit) or (is_word and len(alike) >= max(2, _MOST * len(set(cells)))):
            return unit
    return ""


def _are_tags(has_header_of_tags: bool, cells: set[str]) -> bool:
    lists = {cell: as_tags(cell) for cell in cells}
    several = [cell for cell, tags in lists.items() if len(tags) > 1]
    counts = Counter(tag.lower() for tags in lists.values() for tag in tags)
    if not several or sum(len(tag.split()) > _WORDS_IN_A_TAG for tag in counts) > 0.1 * len(counts):
        return False
    if has_header_of_tags or all(cell[0] in "[{" and ":" not in cell for cell in several):
        return True
    # A stray 'Sushi Park | Japanese Restaurant' among many names makes no tags of them.
    if all(re.search("[;|]", cell) for cell in several) and 10 * len(several) >= len(cells):
        return True
    if any(map(as_amount, several)):
        # '8,10' is two sizes where such pairs rise and share their numbers. '4,5' and '9,99' are decimals.
        if not all(re.fullmatch(r"[1-9]\d?(,[1-9]\d)+", cell) for cell in several):
            return False
        rise = all(sorted(lists[cell], key=int) == lists[cell] for cell in several)
        ends = {lists[cell][-1] for cell in several}
        shared = ends & {tags[0] for tags in lists.values()}
        return rise and (2 * len(shared) >= len(ends) or any(len(tags) > 2 for tags in lists.values()))
    # 'Leeds, UK' and 'Smith, Jo' have a fixed shape. Tags come in any number, or in any place.
    places = {(tag.lower(), at) for tags in lists.values() for at, tag in enumerate(tags)}
    has_free_shape = len(places) > len(counts) or len(set(map(len, lists.values()))) > 1
    firsts = [tags[0] for tags in lists.values() if tags]
    is_address = 2 * sum(bool(re.search(r"\d \w| \d", first)) for first in firsts) > len(firsts)
    return (
        has_free_shape and not is_address and sum(n for n in counts.values() if n > 1) >= 0.3 * counts.total()
    )
