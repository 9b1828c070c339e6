"""The in-memory database that holds one table: SQLite if it is small, and DuckDB if it is large."""

import sqlite3
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from sqlalchemy.dialects import sqlite
from sqlalchemy.sql import Select

# From this many rows on, DuckDB's faster scans make up for the longer time that it takes to start one.
LARGE = 20_000
_ROWS_AT_ONCE = 120_000
# DuckDB's own dialect does not install beside Rasa, and it reads all of SQLite's that the compiler writes.
_DIALECT = sqlite.dialect()
_SEPARATOR = "\x1f"

# By SQL column: a list of texts, or an array of numbers in which NaN stands for NULL.
Columns = Mapping[str, Any]


class Engine:
    """Its table is called `cells`. Rows are found quickly by the first two columns."""

    def __init__(self) -> None:
        self._connection: Any = None
        self._waiting: list[dict[str, Any]] = []
        self._size = 0

    def append(self, cells: Columns) -> None:
        self._waiting.append(
            {name: c if isinstance(c, np.ndarray) else joined(c, _SEPARATOR) for name, c in cells.items()}
        )
        self._size += len(next(iter(cells.values())))
        if self._size >= _ROWS_AT_ONCE:
            self._into_duckdb()

    def finish(self) -> None:
        """Call it after the last `append`."""
        if self._connection is None and self._size < LARGE:
            self._into_sqlite()
        elif self._waiting:
            self._into_duckdb()

    def fetch(self, statement: Select) -> list[tuple[Any, ...]]:
        compiled = statement.compile(dialect=_DIALECT)
        parameters = list(map(compiled.params.__getitem__, compiled.positiontup))
        return self._connection.execute(str(compiled), parameters).fetchall()

    def _into_sqlite(self) -> None:
        # Rasa may load a model in one thread, and serve it in another.
        arrays, texts = self._take(sqlite3.connect(":memory:", check_same_thread=False))
        self._connection.create_function("split_part", 3, lambda text, mark, n: text.split(mark)[n - 1])
        columns = [
            *(each.tolist() for each in arrays.values()),
            *(each.split(_SEPARATOR) for each in texts.values()),
        ]
        rows = zip(*columns, strict=True) if len(columns[0]) else ()
        self._connection.executemany(f"INSERT INTO cells VALUES ({', '.join('?' * len(columns))})", rows)
        for name in list(arrays)[:2]:
            self._connection.execute(f"CREATE INDEX by_{name} ON cells ({name})")

    def _into_duckdb(self) -> None:
        import duckdb  # most bots have no large table, and are spared the import

        # With no folder to spill to, it writes nothing to disk.
        arrays, texts = self._take(self._connection or duckdb.connect(config={"temp_directory": ""}))
        # DuckDB takes in one long string twenty times faster than many short ones.
        split = ", ".join(f"unnest(string_split({name}, chr({ord(_SEPARATOR)})))" for name in texts)
        self._connection.register("arrays", arrays)
        self._connection.execute(
            f"CREATE TEMP TABLE texts AS SELECT {', '.join(f'? AS {n}' for n in texts)}", [*texts.values()]
        )
        self._connection.execute(
            f"INSERT INTO cells SELECT * FROM arrays POSITIONAL JOIN (SELECT {split} FROM texts)"
        )
        self._connection.execute("DROP TABLE texts; DROP VIEW arrays")

    def _take(self, connection: Any) -> tuple[dict[str, np.ndarray], dict[str, str]]:
        """The waiting rows, as numeric and as text columns. The table has them in that order."""
        parts = {name: [chunk[name] for chunk in self._waiting] for name in self._waiting[0]}
        arrays = {name: np.concatenate(each) for name, each in parts.items() if not isinstance(each[0], str)}
        texts = {name: _SEPARATOR.join(each) for name, each in parts.items() if name not in arrays}
        if self._connection is None:
            numbers = (
                f"{name} {'DOUBLE' if each.dtype == float else 'BIGINT'}" for name, each in arrays.items()
            )
            connection.execute(
                f"CREATE TABLE cells ({', '.join([*numbers, *(f'{name} TEXT' for name in texts)])})"
            )
        self._connection, self._waiting, self._size = connection, [], 0
        return arrays, texts


def joined(texts: Sequence[str], separator: str) -> str:
    """Where a text has the separator, which is a control character, it gets a space instead."""
    whole = separator.join(texts)
    if whole.count(separator) < len(texts):
        return whole
    return separator.join(text.replace(separator, " ") for text in texts)
