"""A table whose rows stay in the database."""

import logging
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any

import sqlalchemy
from sqlalchemy import and_, false, func, or_, types
from sqlalchemy.sql import ColumnElement, Select

from rasa_kbmem.backends.database.catalog import cell_of
from rasa_kbmem.backends.database.connection import DatabaseFault
from rasa_kbmem.backends.database.measure_cells import cells_for, measure_of
from rasa_kbmem.backends.database.relation import Relation
from rasa_kbmem.backends.database.values import LARGE, HeldTable, HeldValues, counted
from rasa_kbmem.backends.sql import conditions_of
from rasa_kbmem.backends.table import EVERYTHING, DataTable
from rasa_kbmem.caching import cached
from rasa_kbmem.errors import KnowledgeBaseUnavailable
from rasa_kbmem.limits import MAX_HELD_VALUES
from rasa_kbmem.schema.column import Column
from rasa_kbmem.schema.query import AGGREGATE, MEAN, OFFSET, ORDER, Clause, Query
from rasa_kbmem.schema.tables import Row, Schema

logger = logging.getLogger(__name__)

# In a large table, a search counts this many rows. A question counts all, if that is quick enough.
_MOST_COUNTED, _COUNT_SECONDS = 1_000, 0.1
_MOST_WITH_ONE_KEY, _MOST_LOOKED_UP = 1_000, 50
_ONE = sqlalchemy.literal_column("1")


class DatabaseTable(DataTable):
    def __init__(
        self, relation: Relation, schema: Schema, held: Mapping[str, HeldTable], has_rows: bool = True
    ) -> None:
        """`held` has this table and those that it points to. Without `has_rows`, nothing is sent."""
        self.relation, self._has_rows, table = relation, has_rows, relation.table
        self.is_large = held[table.name].size > LARGE and not relation.database.is_in_memory
        self._listed, self.look_up = cached(self._measures, 100), cached(self._look_up, 1_000)
        self.cells = {}
        for name, column in table.columns.items():
            parent, source = schema.origin_of(table.name, name)
            # A name that is itself a foreign key has no values of its own.
            values, is_large = held[parent].columns.get(source, HeldValues(column)), held[parent].size > LARGE
            self.cells[name] = cells_for(column, relation, values, is_large, self._listed)
        self._outputs = [relation.readable(field) for field in (*relation.key, *relation.fields.values())]
        super().__init__(table, held[table.name].size, {n: each.held.index for n, each in self.cells.items()})

    def forget(self) -> None:
        """Drops all that has been fetched, since it may have changed."""
        self.recent.clear()
        for each in (self._kept_rows, self._kept_search, self.row_at, self._listed, self.look_up):
            each.cache_clear()  # type: ignore[union-attr]

    def distinct(self, column: str) -> Sequence[str]:
        return list(filter(None, self.cells[column].held.cells))

    def cell_at(self, column: str, number: int) -> str:
        return self.cells[column].held.cells[number]

    def prefetch(self, rows: Sequence[Row]) -> None:
        if missing := [self._has_key(row.position[0]) for row in rows if row.id not in self.recent]:
            self._fetch(self._select(EVERYTHING).where(or_(*missing)).limit(_MOST_WITH_ONE_KEY))

    def _look_up(self, column: str, phrases: tuple[str, ...]) -> list[str]:
        """The column's cells that are among the phrases."""
        cells, parts = self.cells[column], self.schema.columns[column].parts
        statement = self.relation.select(cells.field.sql, joins=False).where(cells.is_among(phrases))
        if parts:  # so that an index on the last name can be used
            ends = {" ".join(phrase.split()[at:]) for phrase in phrases for at in range(len(phrase.split()))}
            statement = statement.where(self.cells[parts[-1]].is_among(sorted(ends)))
        return [cell_of(value) for (value,) in self._ask(statement.distinct().limit(_MOST_LOOKED_UP))]

    def _rows(self, query: Query, limit: int, filled: tuple[str, ...]) -> Sequence[Row]:
        order, offset, own = query.modifier(ORDER), query.modifier(OFFSET), self.relation.order
        start = int(offset.value) if offset else 0
        tests = (self.cells[name].is_filled() if name in self.cells else false() for name in filled)
        statement = self._select(query).where(*tests)
        if not (order and order.value in self.cells):
            return self._fetch(statement.order_by(*own).limit(limit).offset(start))
        # Rows without a value go last. As a query of their own, they leave the first free to use an index.
        cells, stop = self.cells[order.value], start + limit
        by = cells.order.desc() if order.operator == "desc" else cells.order
        rows = self._fetch(statement.where(cells.has_order()).order_by(by, *own).limit(stop))
        if len(rows) < stop:
            rows += self._fetch(statement.where(~cells.has_order()).order_by(*own).limit(stop - len(rows)))
        return rows[start:]

    def _row_at(self, position: tuple[tuple[str, ...], str], query: Query = EVERYTHING) -> Row | None:
        key, row_id = position
        rows = self._fetch(self._select(query).where(self._has_key(key)).limit(_MOST_WITH_ONE_KEY))
        return next((row for row in rows if row.id == row_id), None)

    def _rows_with_key(self, key: str) -> Iterable[Row]:
        parts = key.split("/", len(self.relation.key) - 1)
        if len(parts) < len(self.relation.key):
            return ()
        return self._fetch(self._select(EVERYTHING).where(self._has_key(parts)).limit(_MOST_WITH_ONE_KEY))

    def _count(self, query: Query) -> tuple[int, bool]:
        if not self.is_large:
            return self._ask(self._select(query, func.count()))[0][0] if self._has_rows else 0, False
        first, fetch = self.rows(query, self._fewest_fetched), self.relation.database.fetch
        if len(first) < self._fewest_fetched and not query.modifier(OFFSET):
            return len(first), False
        known = len(first) - 1
        with suppress(DatabaseFault):
            ((count,),) = fetch(counted(self._select(query, _ONE), _MOST_COUNTED), _COUNT_SECONDS)
            if count <= _MOST_COUNTED:
                return count, False
            known = _MOST_COUNTED
            if query.modifier(AGGREGATE):
                return fetch(self._select(query, func.count()), _COUNT_SECONDS)[0][0], False
        return max(known, 0), True

    def _aggregate(self, query: Query, wanted: Clause) -> float | None:
        cells = self.cells[wanted.value]
        # MySQL would round a mean to four places.
        found = self._ask(self._select(query, func.sum(cells.order), func.count()).where(cells.has_order()))
        total, count = found[0] if found else (None, 0)
        return None if total is None else float(total) / (count if wanted.operator == MEAN else 1)

    def _measures(self, column: str) -> dict[str, float]:
        text = sqlalchemy.cast(self.relation.fields[column].sql, types.Text)
        found = self._ask(self.relation.select(text).distinct().limit(MAX_HELD_VALUES + 1))
        own = self.schema.columns[column]
        if len(found) > MAX_HELD_VALUES:
            logger.warning(problem := stored_as_text(self.name, own))
            raise KnowledgeBaseUnavailable(problem)
        return {cell: measure for (cell,) in found if (measure := measure_of(own, cell)) is not None}

    def _place_of(self, row: Row) -> Any:
        return [(len(part), part) if part.isdecimal() else (99, part) for part in row.position[0]]

    def _select(self, query: Query, *outputs: ColumnElement) -> Select:
        return self.relation.select(*(outputs or self._outputs)).where(
            *conditions_of(self.schema.filtering(query), self.cells)
        )

    def _has_key(self, parts: Sequence[str]) -> ColumnElement:
        is_exactly = self.relation.is_exactly
        return and_(
            *(
                is_exactly(field, part) if part else field.sql.is_(None) | is_exactly(field, "")
                for field, part in zip(self.relation.key, parts, strict=True)
            )
        )

    def _ask(self, statement: Select) -> list[Any]:
        return self.relation.database.ask(statement) if self._has_rows else []

    def _fetch(self, statement: Select) -> list[Row]:
        size, found = len(self.relation.key), self._ask(statement)
        keys = [_key_of(fetched[:size]) for fetched in found]
        shared, rows = self._shared(keys), []
        for key, fetched in zip(keys, found, strict=True):
            values = {
                name: column.written(cell_of(value, name in self.schema.key))
                for (name, column), value in zip(self.schema.columns.items(), fetched[size:], strict=True)
            }
            row_id = self._id_of("/".join(key), key in shared, values)
            rows.append(self._remembered(row_id, values, (key, row_id)))
        return rows

    def _shared(self, keys: Sequence[tuple[str, ...]]) -> set[tuple[str, ...]]:
        """Those that more than one row has, or that are empty."""
        if self.relation.is_key_unique or not keys:
            return set()
        fields = self.relation.key
        statement = self.relation.select(*map(self.relation.readable, fields), func.count(), joins=False)
        statement = statement.where(or_(*map(self._has_key, set(keys)))).group_by(
            *(each.sql for each in fields)
        )
        counts: Counter[tuple[str, ...]] = Counter()
        for *key, count in self._ask(statement):
            counts[_key_of(key)] += count
        return {key for key in keys if counts[key] != 1 or not any(key)}


def _key_of(values: Sequence[Any]) -> tuple[str, ...]:
    """With any spaces, so that the row can be found by it."""
    return tuple(value if isinstance(value, str) else cell_of(value, True) for value in values)


def stored_as_text(table: str, column: Column) -> str:
    return (
        f"{table}.{column.name} is stored as text. Comparing it reads the whole table, and falls back past "
        f"{MAX_HELD_VALUES:,} different values. Give it a SQL type for a {column.type.value}, or read "
        "a view that does."
    )
