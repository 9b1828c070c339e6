"""A knowledge base at one moment: its tables, and an index of their text values."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from rasa_kbmem.knowledge.column import Kind, TextColumn, hashes_of
from rasa_kbmem.knowledge.limits import MAX_VALUE_TOKENS
from rasa_kbmem.knowledge.query import Query, Results, Row
from rasa_kbmem.knowledge.table import TOP_ROWS, Table, default_key


@dataclass(frozen=True)
class Reading:
    """One thing that a phrase can stand for."""

    column: str
    value: str
    names_row: bool = False


class KnowledgeBase:
    def __init__(self, tables: Iterable[Table] = ()) -> None:
        self.tables = {table.name: table for table in tables}
        self._text_columns = [
            (table, name, column)
            for table in self.tables.values()
            for name, column in table.columns.items()
            if isinstance(column, TextColumn) and column.kind is Kind.TEXT
        ]
        columns = [column for _, _, column in self._text_columns]
        self.longest = min(MAX_VALUE_TOKENS, max((column.longest for column in columns), default=0))
        self._values = _sorted_set(
            [column.positions.hashes[column.positions.first_of_each()] for column in columns]
            + [hashes_of(column.aliases) for column in columns]
        )
        self._words = _sorted_set([column.word_hashes for column in columns])
        self.readings = lru_cache(maxsize=20_000)(self._readings)
        self.search = lru_cache(maxsize=1_000)(self._search)
        self.row = lru_cache(maxsize=20_000)(self._row)

    @property
    def kinds(self) -> dict[str, dict[str, Kind]]:
        return {
            table.name: {name: column.kind for name, column in table.columns.items()}
            for table in self.tables.values()
        }

    def lacks(self, columns: Mapping[str, Iterable[str]]) -> str:
        """Which of these tables and columns are missing, in words."""
        missing = [f"the table '{table}'" for table in columns if table not in self.tables]
        for table in (self.tables[name] for name in columns if name in self.tables):
            missing += [
                f"the column '{c}' of '{table.name}'" for c in columns[table.name] if c not in table.columns
            ]
        return ", ".join(missing)

    def table_name(self, name: str | None) -> str:
        """`name`, or the first table's when none is given."""
        return name or next(iter(self.tables), "")

    def has(self, column: str, value: str) -> bool:
        return any(table.rows_with(column, value, 1) for table in self.tables.values())

    def is_naming(self, column: str) -> bool:
        """Whether a value of the column points at one row."""
        return any(column in table.naming for table in self.tables.values())

    def which_are_values(self, keys: Sequence[str]) -> list[int]:
        return _members(self._values, keys)

    def which_are_words(self, words: Sequence[str]) -> list[int]:
        """The indices of the `words` that are part of some value."""
        return _members(self._words, words)

    def carried_row(self, table: str, values: Mapping[str, str]) -> Row:
        """A row that a story or an action gave, identified as this table's own rows are."""
        key = self.tables[table].key if table in self.tables else ()
        if not key or not all(column in values for column in key):
            key = (default_key(values),)
        return Row(table, "/".join(values[column] for column in key), values, carried=True)

    def _readings(self, key: str) -> tuple[Reading, ...]:
        found: dict[str, Reading] = {}
        for table, name, column in self._text_columns:
            rows = column.positions.of(key)
            position = rows.item(0) if len(rows) else column.aliases.get(key)
            if position is not None and (name not in found or name in table.naming):
                found[name] = Reading(name, column.value(position), name in table.naming)
        return tuple(found.values())

    def _search(self, query: Query, top: int = TOP_ROWS) -> Results:
        table = self.tables.get(self.table_name(query.table))
        return table.search(query.conditions, top) if table else Results((), 0)

    def _row(self, table: str, row_id: str) -> Row | None:
        return self.tables[table].row(row_id) if table in self.tables else None


def _sorted_set(parts: list[np.ndarray]) -> np.ndarray:
    # The largest integer goes last, so that a search never points past the end.
    hashes = np.concatenate([*parts, [np.iinfo(np.int64).max]])
    hashes.sort()
    return hashes


def _members(sorted_hashes: np.ndarray, keys: Sequence[str]) -> list[int]:
    wanted = hashes_of(keys)
    return (sorted_hashes[sorted_hashes.searchsorted(wanted)] == wanted).nonzero()[0].tolist()
