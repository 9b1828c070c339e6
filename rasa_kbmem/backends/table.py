"""A table loaded into an embedded database, and the queries on it."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

import numpy as np
from cachetools import LRUCache

from rasa_kbmem.backends.engine import Engine
from rasa_kbmem.backends.index import Index, hashes_of
from rasa_kbmem.backends.loading import ColumnLoader
from rasa_kbmem.backends.raw_table import Chunk, RawTable
from rasa_kbmem.backends.sql import Compiler
from rasa_kbmem.caching import cached
from rasa_kbmem.schema.column import ORDERED, Type
from rasa_kbmem.schema.inference import with_notation
from rasa_kbmem.schema.numbers import written_like
from rasa_kbmem.schema.query import AGGREGATE, COUNT, OFFSET, Clause, Query, Results
from rasa_kbmem.schema.tables import Row, Table, digest_of
from rasa_kbmem.schema.text import key_of, keys_of
from rasa_kbmem.yaml_files import collector_paused

# How many rows are fetched at a time.
PAGE = 10
_EVERYTHING = Query()


class StoredTable:
    def __init__(self, schema: Table, raw: RawTable) -> None:
        self.name, self.size, self._engine = schema.name, 0, Engine()
        with collector_paused():
            chunks = (_with_joined(schema, chunk) for chunk in raw.chunks(schema.source_columns))
            first = next(chunks)
            self.schema = with_notation(schema, raw.as_sample(first))
            self._sql = Compiler(self.schema, cached(self._keys_with, 100))
            loaders = {name: ColumnLoader(column) for name, column in self.schema.columns.items()}
            keys = [self._load(chunk, loaders) for chunk in chain([first], chunks)]
        self._engine.finish()
        hashes, counts = np.unique(np.concatenate(keys), return_counts=True)
        self._shared_keys = Index([hashes[counts > 1], hashes_of([""])])
        linked = {name: each for name, each in loaders.items() if self.schema.columns[name].is_indexed}
        # For finding values in messages.
        self.values = {name: loader.index() for name, loader in linked.items()}
        self.words = [hashes for loader in linked.values() for hashes in loader.words]
        self.longest = max((loader.longest for loader in linked.values()), default=0)
        self.ranges = {
            name: each.range() for name, each in loaders.items() if self.schema.columns[name].type in ORDERED
        }
        self.medians = {name: loaders[name].median() for name in self.ranges}
        self.rows = cached(self._rows, 5_000)
        # The rows fetched lately, by id. A turn mostly asks for those, and is then spared a scan.
        self.recent: LRUCache[str, Row] = LRUCache(10_000)
        self.row_at = cached(self._row_at, 5_000)
        self.search = cached(self._search, 1_000)

    def row(self, row_id: str) -> Row | None:
        if row_id in self.recent:
            return self.recent[row_id]
        for key in [row_id, row_id.rpartition("#")[0]] if "#" in row_id else [row_id]:
            fetched = self._engine.fetch(self._sql.whole_rows(_EVERYTHING, self._sql.key == hash(key)))
            if row := next((row for row in map(self._as_row, fetched) if row.id == row_id), None):
                return row
        return None

    def rows_with(self, column: str, value: str, limit: int) -> Sequence[Row]:
        return self.rows(Query((Clause(column, "eq", value),)), limit)

    def rows_at_extremes(self, query: Query, limit: int = PAGE) -> list[Row]:
        """The first rows, and those at each end of each numeric column, in the table's order."""
        rows = self.rows(query, limit)
        numeric = [name for name, column in self.schema.columns.items() if column.type is Type.NUMBER]
        if len(rows) < limit or not numeric:
            return list(rows)
        ends = (self.rows(query.ordered_by(name, end), limit) for name in numeric for end in ("asc", "desc"))
        return sorted({*rows, *chain(*ends)}, key=lambda row: row.position or 0)

    def fits(self, row: Row, query: Query) -> bool:
        page = self.rows(query, PAGE)
        return row in page or (
            not _is_everything(page, query) and self.row_at(row.position, query) is not None
        )

    def distinct(self, column: str) -> list[str]:
        """The column's different cells."""
        return [cell for (cell,) in self._engine.fetch(self._sql.distinct(column)) if cell]

    def all_cells(self) -> Iterator[tuple[Any, ...]]:
        """Each row's position and written cells."""
        return self._engine.stream(self._sql.rows(_EVERYTHING, self.size))

    def _keys_with(self, column: str, words: str) -> list[str]:
        """A word also counts in the plural."""
        wanted = re.compile(rf"(?<!\S){re.escape(key_of(words))}s?(?!\S)")
        return list(filter(wanted.search, keys_of(self.distinct(column))))

    def _rows(self, query: Query, limit: int, filled: tuple[str, ...] = ()) -> Sequence[Row]:
        return tuple(map(self._as_row, self._engine.fetch(self._sql.rows(query, limit, filled))))

    def _row_at(self, position: int, query: Query = _EVERYTHING) -> Row | None:
        fetched = self._engine.fetch(self._sql.whole_rows(query, self._sql.position == position))
        return self._as_row(fetched[0]) if fetched else None

    def _search(self, query: Query) -> Results:
        page, number = self.rows(query, PAGE), None
        count = len(page) if _is_everything(page, query) else self._engine.fetch(self._sql.count(query))[0][0]
        wanted = query.modifier(AGGREGATE)
        if wanted and wanted.operator != COUNT and wanted.value in self.schema.columns:
            column = self.schema.columns[wanted.value]
            if (total := self._engine.fetch(self._sql.aggregate(query, wanted))[0][0]) is not None:
                examples = [row.values[column.name] for row in self.rows(_EVERYTHING, PAGE, (column.name,))]
                number = written_like(total, column.unit, column.decimal_mark, examples)
        return Results(tuple(row.id for row in page), count, number)

    def _as_row(self, fetched: Sequence[Any]) -> Row:
        position, *cells = fetched
        values = dict(zip(self.schema.columns, cells, strict=True))
        row_id = "/".join([values[column] for column in self.schema.key])
        if self._shared_keys.members([row_id]):
            # The row's content, unlike its position, stays the same when other rows come and go.
            row_id += f"#{digest_of(values[column] for column in self.schema.source_columns)}"
        row = Row(self.name, row_id, {column: cell for column, cell in values.items() if cell}, position)
        self.recent[row_id] = row
        return row

    def _load(self, chunk: Chunk, loaders: dict[str, ColumnLoader]) -> np.ndarray:
        """Stores the chunk, and returns the hashes of its rows' keys."""
        forms = {name: loader.load(chunk[name]) for name, loader in loaders.items()}
        parts = (forms[name]["written"] for name in self.schema.key)
        keys, sql = hashes_of(map("/".join, zip(*parts, strict=True))), self._sql
        cells = {sql.position.name: np.arange(self.size, self.size + len(keys)), sql.key.name: keys}
        cells |= {f"{form}{sql.numbers[name]}": each for name in forms for form, each in forms[name].items()}
        self._engine.append(cells)
        self.size += len(keys)
        return keys


def _is_everything(page: Sequence[Row], query: Query) -> bool:
    return len(page) < PAGE and not query.modifier(OFFSET)


def _with_joined(schema: Table, chunk: Chunk) -> Chunk:
    for name, column in schema.columns.items():
        if column.parts:
            parts = zip(*(map(column.written, chunk[part]) for part in column.parts), strict=True)
            chunk[name] = [" ".join(each).strip() for each in parts]
    return chunk
