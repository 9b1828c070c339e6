"""Read-only connections to a database, with a time limit on each query. No message shows a password."""

import logging
import math
import os
import sqlite3
import threading
import time
import weakref
from collections.abc import Callable, Iterator, Sequence
from concurrent import futures
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import sqlalchemy
from sqlalchemy.engine import URL, Connection, make_url
from sqlalchemy.exc import InterfaceError, OperationalError, SQLAlchemyError
from sqlalchemy.sql import Select

from rasa_kbmem.errors import KBMemError, KnowledgeBaseUnavailable

logger = logging.getLogger(__name__)

QUERY_SECONDS = 2.0
# For training, loading and the refresh, which no conversation waits for.
PATIENT_SECONDS = 60.0
RETRY_SECONDS = 1.0
_CONNECT_SECONDS = 3
# The server gets this long to report a query that it has stopped, which keeps the connection.
_GRACE_SECONDS = 0.1
POSTGRESQL, MYSQL, SQLITE = "postgresql", "mysql", "sqlite"
_DRIVERS = {"postgres": "postgresql", "mysql": "mysql+pymysql", "mariadb": "mysql+pymysql"}

Result = TypeVar("Result")


class DatabaseFault(KnowledgeBaseUnavailable):
    """A time limit or a lost connection, and not a statement that the database refuses."""


class Database:
    def __init__(self, location: str | Path | sqlite3.Connection, seconds: float = QUERY_SECONDS) -> None:
        """`location` is a URL, a SQLite file, or a database in memory. `seconds` is a query's time limit."""
        self.seconds, self._password, self._fault = seconds, "", ""
        # What must work for a fault to be over.
        self.probes: Sequence[Select] = ()
        # Python functions that SQLite's statements may call, by name.
        self.functions: dict[str, Callable[[Any], Any]] = {}
        self.is_in_memory = isinstance(location, sqlite3.Connection)
        if isinstance(location, str):
            self._engine = self._engine_for(location)
        else:
            self.name = str(location) if isinstance(location, Path) else "in memory"
            # A file is opened for each query, since another may have been moved into its place.
            self._engine = sqlalchemy.create_engine(
                "sqlite://",
                creator=partial(_open_file, location) if isinstance(location, Path) else lambda: location,
                poolclass=sqlalchemy.pool.StaticPool if self.is_in_memory else sqlalchemy.pool.NullPool,
                future=True,
            )
        self.dialect = self._engine.dialect
        self.kind = self.dialect.name.replace("mariadb", MYSQL)

    def ask(self, statement: Select) -> list[Any]:
        """For a turn. After a fault it fails at once, until a probe in the background has succeeded."""
        if self._fault:
            raise DatabaseFault(self._fault)
        try:
            return self.fetch(statement, self.seconds)
        except KnowledgeBaseUnavailable as error:
            logger.warning("%s", error)
            if isinstance(error, DatabaseFault):
                self._fault = str(error)
                threading.Thread(target=_probe, args=(weakref.ref(self),), daemon=True).start()
            raise

    def fetch(self, statement: Any, seconds: float = PATIENT_SECONDS) -> list[Any]:
        return self.run(lambda connection: connection.execute(statement).all(), seconds)

    def run(self, work: Callable[[Connection], Result], seconds: float = PATIENT_SECONDS) -> Result:
        def connected() -> Result:
            with self.connect(seconds) as connection:
                return work(connection)

        if self.kind == SQLITE:
            return connected()
        # A server that has stopped keeps no time limit. A pool's threads would keep the process from ending.
        future: futures.Future[Result] = futures.Future()
        threading.Thread(target=_fulfil, args=(future, connected), daemon=True).start()
        try:
            return future.result(seconds + _GRACE_SECONDS)
        except futures.TimeoutError:
            raise DatabaseFault(f"The database {self.name} gave no answer in {seconds:g} seconds.") from None

    @contextmanager
    def connect(self, seconds: float = PATIENT_SECONDS) -> Iterator[Connection]:
        try:
            with self._engine.connect() as connection:
                self._set_up(connection, seconds)
                yield connection
        # A driver raises ValueError for text that it cannot send.
        except (SQLAlchemyError, ValueError) as error:
            cause = (str(getattr(error, "orig", None) or error).strip() or repr(error)).splitlines()[0]
            cause = cause.replace(self._password, "***") if self._password else cause
            is_fault = isinstance(error, OperationalError | InterfaceError)
            kind = DatabaseFault if is_fault else KnowledgeBaseUnavailable
            raise kind(f"The database {self.name} cannot be read: {cause}") from None

    def _set_up(self, connection: Connection, seconds: float) -> None:
        milliseconds = math.ceil(1000 * seconds)
        if self.kind == SQLITE:
            own, deadline = connection.connection, time.monotonic() + seconds
            own.execute(f"PRAGMA busy_timeout = {milliseconds}")
            own.set_progress_handler(lambda: not self.is_in_memory and time.monotonic() > deadline, 10_000)
            for name, function in list(self.functions.items()):
                own.create_function(name, 1, function, deterministic=True)
            return
        if connection.info.get("limit") == seconds:
            return
        if self.kind == POSTGRESQL:
            # Compiling a query to machine code would take longer than running it.
            connection.exec_driver_sql(
                "SET default_transaction_read_only = on; SET jit = off; SET DateStyle = ISO; "
                f"SET statement_timeout = {milliseconds}"
            )
        elif self.kind == MYSQL:
            is_mariadb = self.dialect.is_mariadb
            limit = (
                f"max_statement_time = {seconds}" if is_mariadb else f"max_execution_time = {milliseconds}"
            )
            connection.exec_driver_sql("SET SESSION TRANSACTION READ ONLY")
            connection.exec_driver_sql(f"SET SESSION {limit}, lock_wait_timeout = {math.ceil(seconds)}")
        connection.info["limit"] = seconds

    def _engine_for(self, location: str) -> sqlalchemy.engine.Engine:
        try:
            url: URL = make_url(location)
            self._password = str(url.password or url.query.get("password", ""))
            self.name = f"{url.drivername}://{url.host or ''}/{url.database or ''}"
            url = url.set(drivername=_DRIVERS.get(url.drivername, url.drivername))
            is_known = url.get_backend_name() in (POSTGRESQL, MYSQL, "mariadb")
            return sqlalchemy.create_engine(
                url,
                connect_args={"connect_timeout": _CONNECT_SECONDS} if is_known else {},
                # Each statement then sees the latest rows, and holds no lock once it has run.
                isolation_level="AUTOCOMMIT",
                pool_pre_ping=True,
                max_overflow=-1,  # or connections that hang would use up the pool
                future=True,
            )
        except (SQLAlchemyError, ValueError):
            raise KBMemError(
                "The knowledge base's URL is not valid. Write it as dialect://user:password@host/database."
            ) from None
        except ImportError as error:
            raise KBMemError(f"{self.name} needs the driver '{error.name}'. Install it.") from None

    def _try_again(self) -> bool:
        try:
            for statement in self.probes:
                self.fetch(statement, min(self.seconds, QUERY_SECONDS))
        except KnowledgeBaseUnavailable:
            return False
        logger.info("The database %s answers again.", self.name)
        self._fault = ""
        return True


def _probe(reference: "weakref.ref[Database]") -> None:
    while True:
        time.sleep(RETRY_SECONDS)
        if (database := reference()) is None or database._try_again():
            return
        del database


def _fulfil(future: "futures.Future[Result]", work: Callable[[], Result]) -> None:
    try:
        future.set_result(work())
    except Exception as error:
        future.set_exception(error)


def _open_file(path: Path) -> sqlite3.Connection:
    path = path.resolve()
    # SQLite must write beside a file in WAL mode to read it, unless it is told that nothing else writes.
    is_frozen = (
        not os.access(path.parent, os.W_OK, effective_ids=os.name == "posix")
        and not Path(f"{path}-wal").exists()
    )
    return sqlite3.connect(f"{path.as_uri()}?mode=ro&immutable={is_frozen:d}", uri=True)
