"""Knowledge bases that follow their file or database while the bot runs."""

import logging
import threading
import time
import weakref
from pathlib import Path

from rasa_kbmem.backends.knowledge_base import KnowledgeBase
from rasa_kbmem.backends.location import Location
from rasa_kbmem.backends.raw_table import RawTable, Wanted
from rasa_kbmem.backends.sources.database import Database
from rasa_kbmem.backends.sources.file import DELIMITED_SUFFIXES, read_file
from rasa_kbmem.errors import KBMemError, KnowledgeBaseUnavailable
from rasa_kbmem.schema.tables import Row, Schema

logger = logging.getLogger(__name__)

REFRESH_SECONDS = 2.0
# A changed file is read once it has been left alone for this long,
_SETTLE_SECONDS = 0.1
# or for this long if it is the start of its last version, and so may be half written.
SHORTENED_SECONDS = 2.0


class Source:
    """A knowledge base that never changes, and the interface of those that do."""

    def __init__(self, kb: KnowledgeBase) -> None:
        self._kb = kb

    def current(self) -> KnowledgeBase:
        return self._kb

    def read_again(self, row: Row) -> Row | None:
        """The row as it is at this moment, or None if it is deleted. May raise KnowledgeBaseUnavailable."""
        return row

    def check_reachable(self) -> None:
        """Raise KnowledgeBaseUnavailable if a query could be answered from outdated rows."""


class FileSource(Source):
    """Read again whenever the file has changed. While the file is broken, its last whole version serves."""

    def __init__(self, path: Path, schema: Schema) -> None:
        self._path = path
        self._seen = self._loaded = self._stamp()
        super().__init__(KnowledgeBase(read_file(path, wanted_by(schema)), schema))
        self._text = self._read_text()

    def current(self) -> KnowledgeBase:
        stamp = self._stamp()
        if stamp == self._seen:
            return self._kb
        still_for = abs(time.time() - stamp[0][0] / 1e9)
        time.sleep(max(0.0, _SETTLE_SECONDS - still_for))
        try:
            raw, text = read_file(self._path, wanted_by(self._kb.schema)), self._read_text()
            if len(text) < len(self._text) and self._text.startswith(text) and still_for < SHORTENED_SECONDS:
                return self._kb
            kb = KnowledgeBase(raw, self._kb.schema)
            if self._stamp() != stamp:
                return self._kb  # still being written
            if text and not text.endswith((b"\r", b"\n")):
                self._check_last_row(kb)
            self._kb, self._text, self._loaded = kb, text, stamp
        except (KBMemError, OSError) as error:
            logger.warning("%s The last whole version of the knowledge base stays in use.", error)
        self._seen = stamp
        return self._kb

    def is_up_to_date(self) -> bool:
        return self._stamp() == self._loaded

    def _read_text(self) -> bytes:
        """Only a file of lines can be cut short and still parse."""
        return self._path.read_bytes() if self._path.suffix.lower() in DELIMITED_SUFFIXES else b""

    def _stamp(self) -> list[tuple[int, ...]]:
        stamps: list[tuple[int, ...]] = []
        for path in files_of(self._path):
            try:
                stat = path.stat()
                stamps.append((stat.st_mtime_ns, stat.st_size, stat.st_ino) if stat.st_size else (0,))
            except OSError:
                stamps.append((0,))
        return stamps

    def _check_last_row(self, kb: KnowledgeBase) -> None:
        """If the file was cut off, its last cell is the start of the old one."""
        for table in kb.tables.values():
            last = table.row_at(table.size - 1)
            old = last and self._kb.tables[table.name].row(last.id)
            if last is None or (old and _is_start_of(last, old)):
                raise KBMemError(f"{self._path} stops in the middle of a line. End it with a line break.")


def files_of(path: Path) -> list[Path]:
    """SQLite commits to a write-ahead log, which lies beside the real file and not beside a link to it."""
    return [path, Path(f"{path.resolve()}-wal")] if path.suffix.lower() not in DELIMITED_SUFFIXES else [path]


def _is_start_of(row: Row, whole: Row) -> bool:
    pairs = ((row.values.get(column, ""), value) for column, value in whole.values.items())
    return any(part != value and value.startswith(part) for part, value in pairs)


class DatabaseSource(Source):
    """Mirrored in memory by a background thread. Each fact is read from the database before it is spoken."""

    def __init__(self, url: str, schema: Schema) -> None:
        self._database = Database(url)
        self._seen = self._database.stamp()
        self._failure: KBMemError | None = None
        self._watcher: threading.Thread | None = None
        super().__init__(KnowledgeBase(self._database.read(wanted_by(schema)), schema))

    def current(self) -> KnowledgeBase:
        # Started here, not at load, since a thread does not survive a server's fork into workers.
        if self._watcher is None or not self._watcher.is_alive():
            self._watcher = threading.Thread(target=_watch, args=(weakref.ref(self),), daemon=True)
            self._watcher.start()
        return self._kb

    def read_again(self, row: Row) -> Row | None:
        self.check_reachable()
        return self._database.read_again(row, self._kb.schema.tables[row.table])

    def check_reachable(self) -> None:
        if self._failure:
            raise KnowledgeBaseUnavailable(str(self._failure))

    def refresh(self) -> None:
        try:
            stamp, schema = self._database.stamp(), self._kb.schema
            if stamp != self._seen:
                self._kb, self._seen = KnowledgeBase(self._database.read(wanted_by(schema)), schema), stamp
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


def wanted_by(schema: Schema) -> Wanted:
    return {name: table.source_columns for name, table in schema.tables.items()}


def read_tables(location: Location | None, wanted: Wanted) -> list[RawTable]:
    if location is None:
        return []
    target = location.resolve()
    return read_file(target, wanted) if isinstance(target, Path) else Database(target).read(wanted)


_open: "weakref.WeakValueDictionary[tuple[Path | str, str], Source]" = weakref.WeakValueDictionary()


def open_source(location: Location | None, schema: Schema) -> Source:
    """The source at `location`. Components that name the same one share its copy in memory."""
    if location is None:
        return Source(KnowledgeBase())
    target = location.resolve()
    source = _open.get((target, repr(schema)))
    if isinstance(target, Path) and not (isinstance(source, FileSource) and source.is_up_to_date()):
        source = FileSource(target, schema)
    elif isinstance(source, DatabaseSource):
        source.refresh()
        source.check_reachable()
    elif source is None:
        source = DatabaseSource(str(target), schema)
    _open[target, repr(schema)] = source
    return source
