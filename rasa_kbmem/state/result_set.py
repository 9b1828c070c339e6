"""The latest query, the rows that it found, and which of them the user has seen."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from rasa_kbmem.backends.table import PAGE, DataTable
from rasa_kbmem.dialogue import EXHAUSTED, FOUND, NONE
from rasa_kbmem.schema.column import Column
from rasa_kbmem.schema.query import Query, Results
from rasa_kbmem.schema.tables import Row


@dataclass(frozen=True)
class ResultSet:
    table: str = ""
    query: Query | None = None
    # The rows come from `source` when they are needed, unless a story or an action has given them.
    source: DataTable | None = field(default=None, compare=False, repr=False)
    given: Results | None = None
    given_rows: tuple[Row, ...] = ()
    given_status: str | None = None
    # The rows that the bot has spoken of, in that order, and those of its latest list.
    shown: tuple[Row, ...] = ()
    listed: tuple[Row, ...] = ()
    # How many rows past those a reply may need.
    page: int = PAGE
    # Whether a new request has begun, about which these rows say nothing.
    is_stale: bool = False

    @cached_property
    def rows(self) -> Sequence[Row]:
        """The first rows found. See `is_complete`."""
        if self.given_status == NONE:
            return ()
        return self.source.rows(self.query, self._limit) if self.source and self.query else self.given_rows

    @property
    def is_complete(self) -> bool:
        return not self.source or len(self.rows) < self._limit

    @cached_property
    def fresh(self) -> Sequence[Row]:
        """The first rows that have not been shown."""
        return self.unseen(self.rows)

    @property
    def status(self) -> str | None:
        if self.given_status in (NONE, EXHAUSTED) or not (self.source or self.given):
            return self.given_status
        return NONE if not self.rows else FOUND if self.fresh else EXHAUSTED

    @property
    def summary(self) -> Results | None:
        """With the count, and any sum or mean."""
        return self.source.search(self.query) if self.source and self.query else self.given

    def has(self, row: Row) -> bool:
        if row in self.rows or self.is_complete or row.table != self.table or row.position is None:
            return row in self.rows
        return bool(self.source and self.query and self.source.fits(row, self.query))

    def is_fresh(self, row: Row) -> bool:
        return bool(self.unseen([row])) and self.has(row)

    def unseen(self, rows: Sequence[Row]) -> list[Row]:
        return [] if self.given_status == EXHAUSTED else [row for row in rows if row not in self.shown]

    def first(self, filled: Sequence[str], column: Column | None = None, direction: str = "asc") -> list[Row]:
        """The first rows that have the `filled` columns, in the query's own order or by `column`."""
        if self.source and self.query and not self.is_complete:
            query = self.query.ordered_by(column.name, direction) if column else self.query
            rows = list(self.source.rows(query, self._limit))
            # Testing for filled cells slows a scan, and is seldom needed.
            is_filled = all(name in row.values for row in rows for name in filled)
            return rows if is_filled else list(self.source.rows(query, self._limit, tuple(filled)))
        rows = [row for row in self.rows if all(name in row.values for name in filled)]
        return sorted(rows, key=rank_by(column, direction)) if column else rows

    def with_extremes(self) -> Sequence[Row]:
        """For the models that read rows and cannot ask for an order."""
        if self.source and self.query and not self.is_complete:
            return self.source.rows_at_extremes(self.query, self._limit)
        return self.rows

    def row_at(self, place: int) -> Row | None:
        """The row that the user would count as number `place`."""
        rows = self.shown
        if self.listed:
            after = max(map(self.shown.index, self.listed)) + 1
            rows = self.listed + self.shown[after:]
        return rows[place - 1] if 1 <= place <= len(rows) else None

    @property
    def _limit(self) -> int:
        # In whole pages, so that one fetch serves several turns.
        return self.page * (1 + (len(self.shown) + self.page // 2) // self.page)


def rank_by(column: Column, direction: str) -> Callable[[Row], float]:
    """A sort key for rows at hand. A row without a value goes last."""

    def rank(row: Row) -> float:
        measure = column.measure(row.values.get(column.name, ""))
        return float("inf") if measure is None else -measure if direction == "desc" else measure

    return rank
