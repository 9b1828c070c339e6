"""A table loaded into an embedded database."""

import re
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any

import numpy as np
import sqlalchemy
from sqlalchemy import false, func
from sqlalchemy.sql import ColumnElement, Select

from rasa_kbmem.backends.engine import LARGE, Engine, joined
from rasa_kbmem.backends.index import Index, hashes_of
from rasa_kbmem.backends.loading import ColumnLoader
from rasa_kbmem.backends.raw_table import Chunk, RawTable
from rasa_kbmem.backends.sql import conditions_of
from rasa_kbmem.backends.stored_cells import BETWEEN_CELLS, KEY, POSITION, WRITTEN, StoredCells
from rasa_kbmem.backends.table import EVERYTHING, DataTable
from rasa_kbmem.caching import cached
from rasa_kbmem.schema.inference import with_notation
from rasa_kbmem.schema.query import MEAN, OFFSET, ORDER, Clause, Query
from rasa_kbmem.schema.tables import Row, Table
from rasa_kbmem.schema.text import key_of, keys_of
from rasa_kbmem.yaml_files import collector_paused


class StoredTable(DataTable):
    def __init__(self, schema: Table, raw: RawTable) -> None:
        self._engine, self.size = Engine(), 0
        with collector_paused():
            chunks = (_with_joined(schema, chunk) for chunk in raw.chunks(schema.source_columns))
            first = next(chunks)
            self.schema = with_notation(schema, raw.as_sample(first))
            columns, keys_with = self.schema.columns.values(), cached(self._keys_with, 100)
            self._cells = {each.name: StoredCells(each, at, keys_with) for at, each in enumerate(columns)}
            loaders = {column.name: ColumnLoader(column) for column in columns}
            keys = [self._load(chunk, loaders) for chunk in chain([first], chunks)]
        self._engine.finish()
        self._kept_by_key = cached(self._fetch_by_key, 5_000)
        self._fewest_fetched *= self.size >= LARGE
        hashes, counts = np.unique(np.concatenate(keys), return_counts=True)
        self._shared_keys = Index([hashes[counts > 1], hashes_of([""])])
        self._distinct = {name: loader.distinct() for name, loader in loaders.items()}
        super().__init__(self.schema, self.size, {name: loader.index() for name, loader in loaders.items()})

    def distinct(self, column: str) -> Sequence[str]:
        if (known := self._distinct[column]) is not None:
            return known
        statement = self._select(EVERYTHING, self._cells[column].written).distinct()
        return [cell for (cell,) in self._engine.fetch(statement) if cell]

    def cell_at(self, column: str, number: int) -> str:
        return self.row_at(number).values.get(column, "")  # type: ignore[union-attr]

    def _keys_with(self, column: str, words: str) -> list[str]:
        """A word also counts in the plural."""
        wanted = re.compile(rf"(?<!\S){re.escape(key_of(words))}s?(?!\S)")
        return list(filter(wanted.search, keys_of(self.distinct(column))))

    def _rows(self, query: Query, limit: int, filled: tuple[str, ...]) -> Sequence[Row]:
        order, offset, cells = query.modifier(ORDER), query.modifier(OFFSET), self._cells
        statement = self._whole_rows(
            query, *(cells[c].is_filled() if c in cells else false() for c in filled)
        )
        if order and order.value in cells:
            statement = statement.order_by(cells[order.value].order(order.operator), POSITION)
        # With no order, both databases give rows as they were stored, and can stop at the limit.
        return self._fetch(statement.limit(limit).offset(int(offset.value) if offset else 0))

    def _row_at(self, position: int, query: Query = EVERYTHING) -> Row | None:
        return next(iter(self._fetch(self._whole_rows(query, position == POSITION))), None)

    def _rows_with_key(self, key: str) -> Iterable[Row]:
        return self._kept_by_key(key)

    def _fetch_by_key(self, key: str) -> Sequence[Row]:
        return self._fetch(self._whole_rows(EVERYTHING, hash(key) == KEY))

    def _count(self, query: Query) -> tuple[int, bool]:
        return self._engine.fetch(self._select(query, func.count()))[0][0], False

    def _aggregate(self, query: Query, wanted: Clause) -> float | None:
        total = (func.avg if wanted.operator == MEAN else func.sum)(self._cells[wanted.value].compared)
        return self._engine.fetch(self._select(query, total))[0][0]

    def _select(self, query: Query, *outputs: ColumnElement) -> Select:
        statement = sqlalchemy.select(*outputs).select_from(sqlalchemy.table("cells"))
        return statement.where(*conditions_of(self.schema.filtering(query), self._cells))

    def _whole_rows(self, query: Query, *tests: ColumnElement) -> Select:
        return self._select(query, POSITION, WRITTEN).where(*tests)

    def _fetch(self, statement: Select) -> Sequence[Row]:
        rows = []
        for position, written in self._engine.fetch(statement):
            values = dict(zip(self.schema.columns, written.split(BETWEEN_CELLS), strict=True))
            key = "/".join([values[column] for column in self.schema.key])
            row_id = self._id_of(key, bool(self._shared_keys.members([key])), values)
            rows.append(self._remembered(row_id, values, position))
        return tuple(rows)

    def _load(self, chunk: Chunk, loaders: dict[str, ColumnLoader]) -> np.ndarray:
        """Stores the chunk, and returns the hashes of its rows' keys."""
        forms = {name: loader.load(chunk[name]) for name, loader in loaders.items()}
        written = {name: each.pop("written") for name, each in forms.items()}
        keys = hashes_of(map("/".join, zip(*map(written.__getitem__, self.schema.key), strict=True)))
        cells: dict[str, Any] = {POSITION.name: np.arange(self.size, self.size + len(keys)), KEY.name: keys}
        cells[WRITTEN.name] = [joined(row, BETWEEN_CELLS) for row in zip(*written.values(), strict=True)]
        cells |= {f"{form}{self._cells[c].number}": each for c in forms for form, each in forms[c].items()}
        self._engine.append(cells)
        self.size += len(keys)
        return keys


def _with_joined(schema: Table, chunk: Chunk) -> Chunk:
    for name, column in schema.columns.items():
        if column.parts:
            parts = zip(*(map(column.written, chunk[part]) for part in column.parts), strict=True)
            chunk[name] = [" ".join(each).strip() for each in parts]
    return chunk
