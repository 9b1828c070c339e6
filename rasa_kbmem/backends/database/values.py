"""Reads what finding values in messages needs of a database's table: its categories, names and ranges."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import sqlalchemy
from sqlalchemy import func, types
from sqlalchemy.sql import Select

from rasa_kbmem.backends.database.catalog import PLAIN, both_ends, cell_of
from rasa_kbmem.backends.database.connection import MYSQL
from rasa_kbmem.backends.database.relation import Field, Relation
from rasa_kbmem.backends.loading import ColumnIndex, ColumnLoader
from rasa_kbmem.limits import MAX_HELD_VALUES
from rasa_kbmem.schema.column import ORDERED, TEXTUAL, Column, Type
from rasa_kbmem.schema.text import keys_of

# Up to this many rows, a query may read them all.
LARGE = 200_000
# From each end of the table, or of one user's rows, which are read again in each turn.
_SAMPLE_ROWS, _OWN_SAMPLE_ROWS = 2_500, 250
ORDERED_IN_SQL = types.Integer | types.Numeric | types.Date | types.DateTime | types.Time

Fetch = Callable[[Select], list[Any]]


@dataclass(frozen=True)
class HeldValues:
    """Of a text column, its different values as the driver gives them. Of another, a sample."""

    column: Column
    stored: Sequence[Any] = ()
    is_complete: bool = False

    @cached_property
    def cells(self) -> list[str]:
        return [self.column.written(cell_of(value)) for value in self.stored]

    @cached_property
    def index(self) -> ColumnIndex:
        loader = ColumnLoader(self.column)
        loader.load(self.cells)
        return loader.index()

    @cached_property
    def spellings(self) -> Mapping[str, list[Any]]:
        """For each key, the values that have it."""
        found: dict[str, list[Any]] = defaultdict(list)
        for key, value in zip(keys_of(self.cells), self.stored, strict=True):
            found[key] += [value] if key else []
        return dict(found)


@dataclass(frozen=True)
class HeldTable:
    # Without the columns that come from other tables.
    columns: Mapping[str, HeldValues]
    # Counted only until the table is known to be LARGE.
    size: int = 0
    # Whether it lacks values that a slower reading would find.
    is_hasty: bool = field(default=False, compare=False)


def no_values(relation: Relation) -> HeldTable:
    return HeldTable({name: HeldValues(each, (), True) for name, each in _own_columns(relation).items()})


def read_values(relation: Relation, fetch: Fetch, may_scan: bool = False) -> HeldTable:
    """Without `may_scan`, a large table's column that has no index gives only the values of a sample."""
    columns = _own_columns(relation)
    fields = {name: relation.own_field(name) for name in columns}
    half = _OWN_SAMPLE_ROWS if relation.table.is_scoped else _SAMPLE_ROWS
    select = relation.select(*map(relation.readable, fields.values()), joins=False)
    rows = both_ends(fetch, select, relation.order, half)
    size, is_whole = len(rows), len(rows) <= 2 * half
    if not is_whole:
        size = fetch(counted(relation.select(sqlalchemy.literal_column("1"), joins=False), LARGE))[0][0]
    held, is_hasty = {}, False
    for at, (name, column) in enumerate(columns.items()):
        own, sample = fields[name], [row[at] for row in rows if row[at] is not None]
        is_quick = may_scan or size <= LARGE or PLAIN in own.indexes
        if column.type not in TEXTUAL:
            has_ends = column.type in ORDERED and isinstance(own.declared, ORDERED_IN_SQL)
            ends = _ends(relation, own, fetch) if has_ends and is_quick and not is_whole else []
            held[name] = HeldValues(column, [*sample, *ends], is_whole)
        elif is_whole or not is_quick:
            is_useless = column.identifies and not is_whole
            held[name] = HeldValues(column, [] if is_useless else _different(sample), is_whole)
        else:
            is_many = column.identifies and size > MAX_HELD_VALUES
            found = None if is_many else _distinct(relation, own, fetch, size > LARGE)
            # Of names, hold all or none: a part of one would be taken for the only row that has it.
            some = _different(sample) if column.type is Type.TAGS else []
            held[name] = HeldValues(column, some if found is None else _different(found), found is not None)
        is_hasty |= not is_quick and not column.identifies
    return HeldTable(held, size, is_hasty)


def counted(select: Select, most: int) -> Select:
    """Counts up to one row more than `most`."""
    return sqlalchemy.select(func.count()).select_from(select.limit(most + 1).subquery())


def _own_columns(relation: Relation) -> dict[str, Column]:
    return {name: column for name, column in relation.table.columns.items() if not column.path}


def _different(values: Sequence[Any]) -> list[Any]:
    """In one order, so that two readings of the same values are equal. An array cannot be hashed."""
    by_text = {value if isinstance(value, str) else cell_of(value): value for value in values}
    return [by_text[text] for text in sorted(by_text)]


def _ends(relation: Relation, own: Field, fetch: Fetch) -> list[Any]:
    select = relation.select(relation.readable(own), joins=False).where(own.sql.is_not(None)).limit(1)
    return [value for order in (own.sql, own.sql.desc()) for (value,) in fetch(select.order_by(order))]


def _distinct(relation: Relation, own: Field, fetch: Fetch, is_large: bool) -> list[Any] | None:
    """None if there are too many."""
    is_plain = isinstance(own.declared, types.String | types.Integer | types.ARRAY)
    value = own.sql if is_plain else sqlalchemy.cast(own.sql, types.Text)  # JSON cannot be compared
    select = relation.select(value.label("value"), joins=False).where(own.sql.is_not(None))
    if is_large and is_plain and PLAIN in own.indexes and relation.database.kind != MYSQL:
        # Steps through the index from each value to the next, which only MySQL does by itself.
        least = select.order_by(value).limit(1)
        steps = sqlalchemy.select(least.scalar_subquery().label("value")).cte(recursive=True)
        following = least.where(value > steps.c.value).correlate(steps).scalar_subquery()
        steps = steps.union_all(sqlalchemy.select(following).where(steps.c.value.is_not(None)))
        select = sqlalchemy.select(steps.c.value).where(steps.c.value.is_not(None))
    else:
        select = select.distinct()
    found = [each for (each,) in fetch(select.limit(MAX_HELD_VALUES + 1))]
    return found if len(found) <= MAX_HELD_VALUES else None
