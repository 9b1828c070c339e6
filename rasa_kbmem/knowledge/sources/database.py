"""SQL databases, through SQLAlchemy. Nothing here writes, and no message shows a password."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import sqlalchemy
from sqlalchemy.engine import Connection, make_url
from sqlalchemy.exc import SQLAlchemyError

from rasa_kbmem.errors import KBMemError, KnowledgeBaseUnavailable, suggest
from rasa_kbmem.knowledge.column import CHUNK_ROWS
from rasa_kbmem.knowledge.query import Row
from rasa_kbmem.knowledge.table import Table, check_size
from rasa_kbmem.knowledge.text import column_name
from rasa_kbmem.knowledge.values import as_text

_TIMEOUT_SECONDS = 3


class Database:
    def __init__(self, location: str | Path, tables: Sequence[str] = ()) -> None:
        """`location` is a URL or a SQLite file. With no `tables`, every table and view is read."""
        self._wanted = tables
        self._tables: dict[str, sqlalchemy.Table] = {}
        self._password = ""
        if isinstance(location, Path):
            self.name = str(location)
            uri = f"{location.resolve().as_uri()}?mode=ro"
            self._engine = sqlalchemy.create_engine(
                "sqlite://",
                creator=lambda: sqlite3.connect(uri, uri=True, timeout=_TIMEOUT_SECONDS),
                poolclass=sqlalchemy.pool.NullPool,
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
            self._engine = sqlalchemy.create_engine(url, pool_pre_ping=True, **settings)
        except (SQLAlchemyError, ValueError):
            raise KBMemError(
                "The knowledge base's URL is not valid. Write it as dialect://user:password@host/database."
            ) from None
        except ImportError as error:
            raise KBMemError(f"{self.name} needs the driver '{error.name}'. Install it.") from None

    def read(self) -> list[Table]:
        with self._connect() as connection:
            inspector = sqlalchemy.inspect(connection)
            names = [*inspector.get_table_names(), *inspector.get_view_names()]
            chosen = select_tables(self.name, names, self._wanted)
            schema = sqlalchemy.MetaData()
            sources = [
                sqlalchemy.Table(n, schema, autoload_with=connection, resolve_fks=False) for n in chosen
            ]
            tables = [_read_table(connection, source) for source in sources]
        self._tables = {table.name: source for table, source in zip(tables, sources, strict=True)}
        return tables

    def stamp(self) -> object:
        """Differs after any write. Where the database offers no such mark, it always differs."""
        if self._engine.dialect.name != "postgresql":
            return object()
        with self._connect() as connection:
            return connection.scalar(sqlalchemy.text("SELECT CAST(txid_current_snapshot() AS text)"))

    def read_again(self, row: Row) -> Row | None:
        """The row as it is now, by its primary key. A table without one has only its copy in memory."""
        source = self._tables.get(row.table)
        if source is None:
            return None
        key = list(source.primary_key.columns)
        # As text with no declared type, so that the database reads the value as its column's own type.
        same_key = [
            column
            == sqlalchemy.literal(row.values.get(column_name(column.name)), sqlalchemy.types.NullType())
            for column in key
        ]
        with self._connect() as connection:
            if not key:
                return row
            found = connection.execute(_select(source).where(*same_key)).first()
        if found is None:
            return None
        cells = zip(source.columns, map(as_text, found), strict=True)
        return Row(row.table, row.id, {column_name(column.name): cell for column, cell in cells if cell})

    @contextmanager
    def _connect(self) -> Iterator[Connection]:
        try:
            with self._engine.connect() as connection:
                yield connection
        except SQLAlchemyError as error:
            cause = str(getattr(error, "orig", None) or error).strip().splitlines()[0]
            cause = cause.replace(self._password, "***") if self._password else cause
            raise KnowledgeBaseUnavailable(f"The database {self.name} cannot be read: {cause}") from None


def select_tables(source: str, names: Sequence[str], wanted: Sequence[str]) -> list[str]:
    by_slug = {column_name(name): name for name in names}
    for name in wanted:
        if column_name(name) not in by_slug:
            raise KBMemError(f"{source} has no table '{name}'. {suggest(name, names)}")
    if not names:
        raise KBMemError(f"{source} has no tables. Check that it is the right database.")
    return [by_slug[column_name(name)] for name in wanted] or list(names)


def _select(source: sqlalchemy.Table) -> sqlalchemy.sql.Select:
    # Values come as the driver gives them: SQLite's columns may hold anything, whatever their type.
    return sqlalchemy.select(
        *(sqlalchemy.type_coerce(c, sqlalchemy.types.NullType()) for c in source.columns)
    )


def _read_table(connection: Connection, source: sqlalchemy.Table) -> Table:
    check_size(source.name, connection.scalar(sqlalchemy.select(sqlalchemy.func.count()).select_from(source)))
    key = list(source.primary_key.columns)
    # Without an order, a database may return equal rows differently each time.
    statement = _select(source).order_by(*(key or list(source.columns)[:1]))
    found = connection.execution_options(stream_results=True).execute(statement)
    rows = (list(map(as_text, row)) for part in found.partitions(CHUNK_ROWS) for row in part)
    return Table(
        source.name, [column.name for column in source.columns], rows, [column.name for column in key]
    )
