"""What every table can be asked, whether its rows are in memory or in a database."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import Any

from cachetools import LRUCache

from rasa_kbmem.backends.index import Index
from rasa_kbmem.backends.loading import ColumnIndex
from rasa_kbmem.caching import cached
from rasa_kbmem.schema.column import ORDERED, Type
from rasa_kbmem.schema.numbers import written_like
from rasa_kbmem.schema.query import AGGREGATE, COUNT, OFFSET, Clause, Query, Results
from rasa_kbmem.schema.tables import Row, Table, digest_of

# How many rows are fetched at a time.
PAGE = 10
EVERYTHING = Query()


class DataTable(ABC):
    # Where a query is slow, one fetch should serve all the replies of a turn.
    _fewest_fetched = 3 * PAGE

    def __init__(self, schema: Table, size: int, indexes: Mapping[str, ColumnIndex]) -> None:
        self.schema, self.name, self.size = schema, schema.name, size
        linked = {name: each for name, each in indexes.items() if schema.columns[name].is_indexed}
        # For finding values in messages: each column's, all of them, and the words in them.
        self.values = {name: each.values for name, each in linked.items()}
        own = [each for name, each in linked.items() if not schema.columns[name].path]
        self.all_values = Index([each.values.hashes for each in own])
        self.words = Index([hashes for each in own for hashes in each.words])
        self.longest = max((each.longest for each in own), default=0)
        ordered = {name: each for name, each in indexes.items() if schema.columns[name].type in ORDERED}
        self.ranges = {name: each.range for name, each in ordered.items()}
        self.medians = {name: each.median for name, each in ordered.items()}
        # The rows fetched lately, by id. A turn mostly asks for those, and is then spared a query.
        self.recent: LRUCache[str, Row] = LRUCache(10_000)
        self.row_at = cached(self._row_at, 5_000)
        self._kept_rows, self._kept_search = cached(self._rows, 5_000), cached(self._search, 1_000)

    @abstractmethod
    def distinct(self, column: str) -> Sequence[str]:
        """The different cells of a text column, as far as `values` has them."""

    @abstractmethod
    def cell_at(self, column: str, number: int) -> str:
        """The cell that a number in `values` stands for."""

    @abstractmethod
    def _rows(self, query: Query, limit: int, filled: tuple[str, ...]) -> Sequence[Row]: ...

    @abstractmethod
    def _row_at(self, position: Any, query: Query = EVERYTHING) -> Row | None:
        """The row with this `Row.position`, if it fits."""

    @abstractmethod
    def _rows_with_key(self, key: str) -> Iterable[Row]: ...

    @abstractmethod
    def _count(self, query: Query) -> tuple[int, bool]:
        """The number of rows that fit, and whether there are more than were counted."""

    @abstractmethod
    def _aggregate(self, query: Query, wanted: Clause) -> float | None: ...

    def rows(self, query: Query, limit: int, filled: tuple[str, ...] = ()) -> Sequence[Row]:
        """The first rows that fit and have the `filled` columns. Ties keep the table's order."""
        return self._kept_rows(query.sorted, max(limit, self._fewest_fetched), filled)[:limit]

    def search(self, query: Query) -> Results:
        return self._kept_search(query.sorted)

    def row(self, row_id: str) -> Row | None:
        if row_id in self.recent:
            return self.recent[row_id]
        keys = [row_id, row_id.rpartition("#")[0]] if "#" in row_id else [row_id]
        return next((row for key in keys for row in self._rows_with_key(key) if row.id == row_id), None)

    def rows_with(self, column: str, value: str, limit: int) -> Sequence[Row]:
        return self.rows(Query((Clause(column, "eq", value),)), limit)

    def rows_at_extremes(self, query: Query, limit: int = PAGE) -> list[Row]:
        """The first rows, and those at each end of each numeric column, in the table's order."""
        rows = self.rows(query, limit)
        numeric = [name for name, column in self.schema.columns.items() if column.type is Type.NUMBER]
        if len(rows) < limit or not numeric:
            return list(rows)
        ends = (self.rows(query.ordered_by(name, end), limit) for name in numeric for end in ("asc", "desc"))
        return sorted({*rows, *chain(*ends)}, key=self._place_of)

    def fits(self, row: Row, query: Query) -> bool:
        page = self.rows(query, PAGE)
        return row in page or (
            not _is_everything(page, query) and self.row_at(row.position, query) is not None
        )

    def _place_of(self, row: Row) -> Any:
        return row.position

    def _search(self, query: Query) -> Results:
        page, number = self.rows(query, PAGE), None
        count, is_more = (len(page), False) if _is_everything(page, query) else self._count(query)
        wanted = query.modifier(AGGREGATE)
        if wanted and wanted.operator != COUNT and wanted.value in self.schema.columns:
            column = self.schema.columns[wanted.value]
            if (total := self._aggregate(query, wanted)) is not None:
                examples = [row.values[column.name] for row in self.rows(EVERYTHING, PAGE, (column.name,))]
                number = written_like(total, column.unit, column.decimal_mark, examples)
        return Results(tuple(row.id for row in page), count, number, is_more)

    def _id_of(self, key: str, is_shared: bool, values: Mapping[str, str]) -> str:
        # The row's content, unlike its position, stays the same when other rows come and go.
        return f"{key}#{digest_of(values[name] for name in self.schema.source_columns)}" if is_shared else key

    def _remembered(self, row_id: str, values: Mapping[str, str], position: Any) -> Row:
        row = self.recent[row_id] = Row(self.name, row_id, {c: v for c, v in values.items() if v}, position)
        return row


def _is_everything(page: Sequence[Row], query: Query) -> bool:
    return len(page) < PAGE and not query.modifier(OFFSET)
