"""Knowledge bases that follow their file or database while the bot runs."""

import logging
import threading
import time
import weakref
from pathlib import Path

from rasa_kbmem.errors import KBMemError, KnowledgeBaseUnavailable
from rasa_kbmem.knowledge.base import KnowledgeBase
from rasa_kbmem.knowledge.location import Location
from rasa_kbmem.knowledge.query import Row
from rasa_kbmem.knowledge.sources.database import Database
from rasa_kbmem.knowledge.sources.file import DELIMITED_SUFFIXES, read_file

logger = logging.getLogger(__name__)

REFRESH_SECONDS = 2.0
# A file is read once it has been left alone for this long.
_SETTLE_SECONDS = 0.1


class Source:
    """A knowledge base that never changes, and the interface of those that do."""

    def __init__(self, kb: KnowledgeBase) -> None:
        self._kb = kb

    def current(self) -> KnowledgeBase:
        return self._kb

    def read_again(self, row: Row) -> Row | None:
        """The row as it is at this moment, or None if it is gone. May raise KnowledgeBaseUnavailable."""
        return row

    def check_reachable(self) -> None:
        """Raise KnowledgeBaseUnavailable if a query could be answered from outdated rows."""

    def _replace(self, kb: KnowledgeBase) -> None:
        if missing := kb.lacks(self._kb.kinds):
            raise KBMemError(f"The knowledge base no longer has {missing}. Put that back, or retrain.")
        self._kb = kb


class FileSource(Source):
    """Read again whenever the file has changed. While the file is broken, its last whole version serves."""

    def __init__(self, path: Path, tables: tuple[str, ...]) -> None:
        self._path, self._tables = path, tables
        self._seen = self._loaded = self._stamp()
        super().__init__(KnowledgeBase(read_file(path, tables)))

    def current(self) -> KnowledgeBase:
        stamp = self._stamp()
        if stamp == self._seen:
            return self._kb
        time.sleep(min(_SETTLE_SECONDS, max(0.0, stamp[0][0] / 1e9 + _SETTLE_SECONDS - time.time())))
        try:
            kb = KnowledgeBase(read_file(self._path, self._tables))
            if self._stamp() != stamp:
                return self._kb  # still being written
            self._check_whole(kb)
            self._replace(kb)
            self._loaded = stamp
        except KBMemError as error:
            logger.warning("%s The last whole version of the knowledge base stays in use.", error)
        self._seen = stamp
        return self._kb

    def is_up_to_date(self) -> bool:
        return self._stamp() == self._loaded

    def _stamp(self) -> list[tuple[int, ...]]:
        stamps: list[tuple[int, ...]] = []
        # SQLite commits to a write-ahead log before it touches the file itself.
        for path in (self._path, Path(f"{self._path}-wal")):
            try:
                stat = path.stat()
                stamps.append((stat.st_mtime_ns, stat.st_size, stat.st_ino) if stat.st_size else (0,))
            except OSError:
                stamps.append((0,))
        return stamps

    def _check_whole(self, kb: KnowledgeBase) -> None:
        """A text file that is cut off can still parse, but its last cell is then the start of the old one."""
        if self._path.suffix.lower() not in DELIMITED_SUFFIXES:
            return
        with self._path.open("rb") as file:
            file.seek(-1, 2)
            if file.read() in b"\r\n":
                return
        for table in kb.tables.values():
            last = table.row_at(table.size - 1) if table.size else None
            old = last and self._kb.row(table.name, last.id)
            if last is None or (old and _is_start_of(last, old)):
                raise KBMemError(f"{self._path} stops in the middle of a line. End it with a line break.")


def _is_start_of(row: Row, whole: Row) -> bool:
    pairs = ((row.values.get(column, ""), value) for column, value in whole.values.items())
    return any(part != value and value.startswith(part) for part, value in pairs)


class DatabaseSource(Source):
    """Mirrored in memory by a background thread. Each fact is read from the database before it is spoken."""

    def __init__(self, url: str, tables: tuple[str, ...]) -> None:
        self._database = Database(url, tables)
        self._seen = self._database.stamp()
        self._failure: KBMemError | None = None
        self._watcher: threading.Thread | None = None
        super().__init__(KnowledgeBase(self._database.read()))

    def current(self) -> KnowledgeBase:
        # Started here, not at load, since a thread does not survive a server's fork into workers.
        if self._watcher is None or not self._watcher.is_alive():
            self._watcher = threading.Thread(target=_watch, args=(weakref.ref(self),), daemon=True)
            self._watcher.start()
        return self._kb

    def read_again(self, row: Row) -> Row | None:
        self.check_reachable()
        return self._database.read_again(row)

    def check_reachable(self) -> None:
        if self._failure:
            raise KnowledgeBaseUnavailable(str(self._failure))

    def refresh(self) -> None:
        try:
            stamp = self._database.stamp()
            if stamp != self._seen:
                self._replace(KnowledgeBase(self._database.read()))
                self._seen = stamp
            self._failure = None
        except KBMemError as error:
            if not self._failure:
                logger.warning("%s", error)
            self._failure = error


def _watch(reference: "weakref.ref[DatabaseSource]") -> None:
    pause = REFRESH_SECONDS
    while True:
        time.sleep(pause)
        source = reference()
        if source is None:
            return
        started = time.thread_time()
        source.refresh()
        del source
        # Copying a large table must leave most of the processor to conversations.
        pause = max(REFRESH_SECONDS, 3 * (time.thread_time() - started))


_open: "weakref.WeakValueDictionary[tuple[Path | str, tuple[str, ...]], Source]" = (
    weakref.WeakValueDictionary()
)


def open_source(location: Location | None) -> Source:
    """The source at `location`. Components that name the same one share its copy in memory."""
    if location is None:
        return Source(KnowledgeBase())
    target = location.resolve()
    source = _open.get((target, location.tables))
    if isinstance(target, Path) and not (isinstance(source, FileSource) and source.is_up_to_date()):
        source = FileSource(target, location.tables)
    elif isinstance(source, DatabaseSource):
        source.refresh()
        source.check_reachable()
    elif source is None:
        source = DatabaseSource(str(target), location.tables)
    _open[target, location.tables] = source
    return source
