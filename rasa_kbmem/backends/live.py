"""Opens a knowledge base that follows its file or database while the bot runs."""

import logging
import time
import weakref
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from rasa_kbmem.backends.database.catalog import raw_tables
from rasa_kbmem.backends.database.connection import QUERY_SECONDS, Database
from rasa_kbmem.backends.database.in_memory import source_in_memory
from rasa_kbmem.backends.database.source import DatabaseSource
from rasa_kbmem.backends.knowledge_base import KnowledgeBase
from rasa_kbmem.backends.location import Location
from rasa_kbmem.backends.raw_table import RawTable, Wanted, wanted_by
from rasa_kbmem.backends.source import NOBODY, Source, User
from rasa_kbmem.backends.sources.file import DELIMITED_SUFFIXES, SQLITE_SUFFIXES, check_exists, read_file
from rasa_kbmem.errors import KBMemError
from rasa_kbmem.schema.query import OFFSET, Query
from rasa_kbmem.schema.tables import Row, Schema

logger = logging.getLogger(__name__)

# A changed file is read once it has been left alone for this long,
_SETTLE_SECONDS = 0.1
# or for this long if it is the start of its last version, and so may be half written.
SHORTENED_SECONDS = 2.0


def loaded(raw: Sequence[RawTable], schema: Schema) -> Source:
    """The tables, in memory."""
    if any(table.references or table.is_scoped for table in schema.tables.values()):
        return source_in_memory(raw, schema)
    return Source(KnowledgeBase(raw, schema))


class FileSource(Source):
    """Read again whenever the file has changed. While the file is broken, its last whole version serves."""

    def __init__(self, path: Path, schema: Schema) -> None:
        self._path = path
        self._seen = self._read_at = stamp_of(path)
        self._loaded = loaded(read_file(path, wanted_by(schema)), schema)
        self.schema, self._text = self._loaded.schema, self._read_text()

    def current(self, user: User = NOBODY, is_new_turn: bool = True) -> KnowledgeBase:
        self._follow()
        return self._loaded.current(user, is_new_turn)

    def unscoped(self) -> KnowledgeBase:
        return self._loaded.unscoped()

    def offline(self) -> KnowledgeBase:
        return self._loaded.offline()

    def is_up_to_date(self) -> bool:
        return stamp_of(self._path) == self._read_at

    def _follow(self) -> None:
        stamp = stamp_of(self._path)
        if stamp == self._seen:
            return
        still_for = abs(time.time() - stamp[0][0] / 1e9)
        time.sleep(max(0.0, _SETTLE_SECONDS - still_for))
        try:
            raw, text = read_file(self._path, wanted_by(self.schema)), self._read_text()
            if len(text) < len(self._text) and self._text.startswith(text) and still_for < SHORTENED_SECONDS:
                return
            new = loaded(raw, self.schema)
            if stamp_of(self._path) != stamp:
                return  # still being written
            if text and not text.endswith((b"\r", b"\n")):
                self._check_last_row(new.unscoped())
            self._loaded, self.schema, self._text, self._read_at = new, new.schema, text, stamp
        except (KBMemError, OSError) as error:
            logger.warning("%s The last whole version of the knowledge base stays in use.", error)
        self._seen = stamp

    def _read_text(self) -> bytes:
        """Only a file of lines can be cut short and still parse."""
        return self._path.read_bytes() if self._path.suffix.lower() in DELIMITED_SUFFIXES else b""

    def _check_last_row(self, kb: KnowledgeBase) -> None:
        """If the file was cut off, its last cell is the start of the old one."""
        for table in kb.tables.values():
            count = table.search(Query()).count
            last = next(iter(table.rows(Query.parse({OFFSET: max(count - 1, 0)}), 1)), None)
            old = last and self.unscoped().tables[table.name].row(last.id)
            if last is None or (old and _is_start_of(last, old)):
                raise KBMemError(f"{self._path} stops in the middle of a line. End it with a line break.")


def _is_start_of(row: Row, whole: Row) -> bool:
    pairs = ((row.values.get(column, ""), value) for column, value in whole.values.items())
    return any(part != value and value.startswith(part) for part, value in pairs)


def is_database(target: Path | str) -> bool:
    return isinstance(target, str) or target.suffix.lower() in SQLITE_SUFFIXES


def stamp_of(path: Path) -> list[tuple[int, ...]]:
    """Differs after any change to the file."""
    stamps: list[tuple[int, ...]] = []
    # SQLite commits to a write-ahead log, which lies beside the real file and not beside a link to it.
    for each in [path, Path(f"{path.resolve()}-wal")] if is_database(path) else [path]:
        try:
            stat = each.stat()
            stamps.append((stat.st_mtime_ns, stat.st_size, stat.st_ino) if stat.st_size else (0,))
        except OSError:
            stamps.append((0,))
    return stamps


def read_tables(source: Location | Path | str | None, wanted: Wanted) -> list[RawTable]:
    if source is None:
        return []
    target = source.resolve() if isinstance(source, Location) else source
    return read_file(target, wanted) if isinstance(target, Path) else raw_tables(Database(target), wanted)


_open: "weakref.WeakValueDictionary[tuple[Path | str, str, float], Source]" = weakref.WeakValueDictionary()


def open_source(location: Location | None, schema: Schema, seconds: float = QUERY_SECONDS) -> Source:
    """The source at `location`, with a time limit for a query. Components that name the same one share it."""
    if location is None:
        return Source(KnowledgeBase())
    target = location.resolve()
    source = _open.get(key := (target, repr(schema), seconds))
    if isinstance(source, DatabaseSource):
        return source
    if isinstance(target, str):
        source = DatabaseSource(Database(target, seconds), schema)
    elif is_database(target):
        check_exists(target)
        source = DatabaseSource(Database(target, seconds), schema, partial(stamp_of, target))
    elif not (isinstance(source, FileSource) and source.is_up_to_date()):
        source = FileSource(target, schema)
    _open[key] = source
    return source
