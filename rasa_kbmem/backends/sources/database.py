"""SQL databases, through SQLAlchemy. Nothing here writes, and no message shows a password."""

import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import sqlalchemy
from sqlalchemy import types
from sqlalchemy.engine import Connection, make_url
from sqlalchemy.exc import SQLAlchemyError

from rasa_kbmem.backends.raw_table import CHUNK_ROWS, RawTable, Wanted, check_size, named, select_tables
from rasa_kbmem.errors import KBMemError, KnowledgeBaseUnavailable
from rasa_kbmem.schema.column import NO_VALUE, Type
from rasa_kbmem.schema.tables import Row, Table
from rasa_kbmem.schema.text import column_name
from rasa_kbmem.schema.values import as_text

_TIMEOUT_SECONDS = 3


class Database:
    def __init__(self, location: str | Path) -> None:
        """`location` is a URL or a SQLite file."""
        # For each table, the columns that are read.
        self._columns: dict[str, list[sqlalchemy.Column]] = {}
        # The primary keys that a row's cells do not give back, such as 'A1 ', by table and position.
        self._odd_keys: dict[str, dict[int, list[Any]]] = {}
        self._password = ""
        if isinstance(location, Path):
            self.name = str(location)
            connect = partial(_connect_to_file, location.resolve())
            self._engine = sqlalchemy.create_engine(
                "sqlite://", creator=connect, poolclass=sqlalchemy.pool.NullPool, future=True
            )
            return
        try:
            url = make_url(location.replace("postgres://", "postgresql://", 1))
            self._password = str(url.password or url.query.get("password", ""))
            self.name = f"{url.drivername}://{url.host or ''}/{url.database or ''}"
            settings = {}
            if url.get_backend_name() == "postgresql":
                settings["execution_options"] = {"postgresql_readonly": True}
                settings["connect_args"] = {"connect_timeout": _TIMEOUT_SECONDS}  # type: ignore[dict-item]
            self._engine = sqlalchemy.create_engine(url, pool_pre_ping=True, future=True, **settings)
        except (SQLAlchemyError, ValueError):
            raise KBMemError(
                "The knowledge base's URL is not valid. Write it as dialect://user:password@host/database."
            ) from None
        except ImportError as error:
            raise KBMemError(f"{self.name} needs the driver '{error.name}'. Install it.") from None

    def read(self, wanted: Wanted) -> list[RawTable]:
        """Nothing is selected from a table or a column that is not wanted."""
        with self._connect() as connection:
            inspector = sqlalchemy.inspect(connection)
            titles = [*inspector.get_table_names(), *inspector.get_view_names()]
            return [
                self._describe(connection, name, title, wanted.get(name, ()))
                for name, title in select_tables(self.name, titles, wanted, needs_choice=True).items()
            ]

    def stamp(self) -> object:
        """Differs after any write. Where the database offers no such mark, it always differs."""
        if self._engine.dialect.name != "postgresql":
            return object()
        with self._connect() as connection:
            return connection.scalar(sqlalchemy.text("SELECT CAST(txid_current_snapshot() AS text)"))

    def read_again(self, row: Row, schema: Table) -> Row | None:
        """The row as it is now, by its primary key. A table without one has only its copy in memory."""
        columns = self._columns[row.table]
        key = _key_among(columns)
        values = [row.values.get(column_name(column.name)) for column in key]
        values = self._odd_keys[row.table].get(row.position or 0, values)
        # With no declared type, so that the database reads the value as its column's own.
        is_same = [c == sqlalchemy.literal(v, types.NullType()) for c, v in zip(key, values, strict=True)]
        with self._connect() as connection:
            if not key:
                return row
            found = connection.execute(self._select(columns).where(*is_same)).first()
        if found is None:
            return None
        cells = dict(zip((column.name for column in columns), _cells(columns, found), strict=True))
        return replace(
            row, values=schema.values_from({c: cells[named(cells, c)[0]] for c in schema.source_columns})
        )

    def _describe(self, connection: Connection, name: str, title: str, wanted: Sequence[str]) -> RawTable:
        table = sqlalchemy.Table(title, sqlalchemy.MetaData(), autoload_with=connection, resolve_fks=False)
        check_size(title, connection.scalar(sqlalchemy.select(sqlalchemy.func.count()).select_from(table)))
        titles = {each for column in wanted for each in named(table.columns.keys(), column)}
        columns = [column for column in table.columns if column.name in titles or not wanted]
        declared = {column_name(c.name): Type.YES_OR_NO for c in columns if isinstance(c.type, types.Boolean)}
        declared |= {column_name(c.name): Type.TAGS for c in columns if isinstance(c.type, types.ARRAY)}
        key = tuple(column_name(column.name) for column in _key_among(columns))
        rows = partial(self._rows, name, columns)
        return RawTable(name, self.name, [column.name for column in columns], rows, key, declared)

    def _rows(self, table: str, columns: list[sqlalchemy.Column]) -> Iterator[list[str]]:
        key, odd_keys = _key_among(columns), {}
        places = [[column.name for column in columns].index(part.name) for part in key]
        with self._connect() as connection:
            # Without an order, a database may return equal rows differently each time.
            statement = self._select(columns).order_by(*(key or columns[:1]))
            found = connection.execution_options(stream_results=True).execute(statement)
            for position, row in enumerate(row for part in found.partitions(CHUNK_ROWS) for row in part):
                if any(_is_odd(row[at]) for at in places):
                    odd_keys[position] = [row[at] for at in places]
                yield _cells(columns, row)
        self._columns[table], self._odd_keys[table] = columns, odd_keys

    def _select(self, columns: Sequence[sqlalchemy.Column]) -> sqlalchemy.sql.Select:
        """Values come as the driver gives them, since SQLite's columns may hold anything."""
        is_postgres = self._engine.dialect.name == "postgresql"
        return sqlalchemy.select(
            *(
                # Python has no date for PostgreSQL's 'infinity', or for a year BC.
                sqlalchemy.cast(column, types.Text)
                if is_postgres and isinstance(column.type, types.Date | types.DateTime)
                else sqlalchemy.type_coerce(column, types.NullType())
                for column in columns
            )
        )

    @contextmanager
    def _connect(self) -> Iterator[Connection]:
        try:
            with self._engine.connect() as connection:
                yield connection
        except SQLAlchemyError as error:
            cause = str(getattr(error, "orig", None) or error).strip().splitlines()[0]
            cause = cause.replace(self._password, "***") if self._password else cause
            raise KnowledgeBaseUnavailable(f"The database {self.name} cannot be read: {cause}") from None


def _connect_to_file(path: Path) -> sqlite3.Connection:
    # SQLite must write beside a file in WAL mode to read it, unless it is told that nothing else writes.
    is_frozen = (
        not os.access(path.parent, os.W_OK, effective_ids=os.name == "posix")
        and not Path(f"{path}-wal").exists()
    )
    return sqlite3.connect(
        f"{path.as_uri()}?mode=ro&immutable={is_frozen:d}", uri=True, timeout=_TIMEOUT_SECONDS
    )


def _key_among(columns: Sequence[sqlalchemy.Column]) -> list[sqlalchemy.Column]:
    """The primary key, if all of it is read."""
    key = list(columns[0].table.primary_key.columns) if columns else []
    return key if set(key) <= set(columns) else []


def _cells(columns: Sequence[sqlalchemy.Column], row: Sequence[Any]) -> list[str]:
    """Binary data is left out, except in a key."""
    return [
        value.hex() if isinstance(value, bytes | memoryview) and column.primary_key else as_text(value)
        for column, value in zip(columns, row, strict=True)
    ]


def _is_odd(key: Any) -> bool:
    if isinstance(key, str):
        return key != key.strip() or key.lower() in NO_VALUE
    return isinstance(key, bytes | memoryview)
