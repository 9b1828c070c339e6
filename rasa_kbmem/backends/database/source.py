"""Gives each user their view of a database, and refreshes the values that are held in memory."""

import logging
import threading
import time
import weakref
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import sqlalchemy
from cachetools import LRUCache

from rasa_kbmem.backends.database.catalog import read_catalog
from rasa_kbmem.backends.database.connection import POSTGRESQL, Database
from rasa_kbmem.backends.database.knowledge_base import DatabaseKnowledgeBase
from rasa_kbmem.backends.database.relation import Owner, Relation
from rasa_kbmem.backends.database.table import DatabaseTable
from rasa_kbmem.backends.database.values import Fetch, HeldTable, no_values, read_values
from rasa_kbmem.backends.raw_table import wanted_by
from rasa_kbmem.backends.source import NOBODY, Source, User
from rasa_kbmem.caching import MOST_USERS
from rasa_kbmem.errors import KBMemError
from rasa_kbmem.schema.tables import Schema

logger = logging.getLogger(__name__)

REFRESH_SECONDS = 10.0
# A refresh takes at most this share of the time.
_REFRESH_SHARE = 0.05
# One that is this quick is made in the turn, where a file shows that it has changed.
_QUICK_SECONDS = 0.5
# It differs after any write to this database. A standby server does not count them.
_WRITES = """
    SELECT sum(n_tup_ins + n_tup_upd + n_tup_del) FROM pg_stat_user_tables
    WHERE NOT pg_is_in_recovery() AND current_setting('track_counts') = 'on'"""


@dataclass
class _View:
    relations: Mapping[str, Relation]
    held: Mapping[str, HeldTable] = field(default_factory=dict)
    kb: DatabaseKnowledgeBase | None = None


@dataclass
class _Version:
    """The values of the tables that all users share, and what is built on them."""

    held: Mapping[str, HeldTable]
    tables: Mapping[str, DatabaseTable]
    views: LRUCache[tuple[str, ...], _View] = field(default_factory=lambda: LRUCache(MOST_USERS))
    offline: DatabaseKnowledgeBase | None = None
    mark: object = field(default_factory=object)


class DatabaseSource(Source):
    def __init__(
        self, database: Database, schema: Schema, file_stamp: Callable[[], object] | None = None
    ) -> None:
        """`file_stamp` differs after any change to a SQLite file."""
        self.database, self.schema, self._file_stamp = database, schema, file_stamp
        self.catalog = read_catalog(database, wanted_by(schema))
        self._relations = self._relations_of(None)
        database.probes = [
            each.select(*map(each.readable, each.fields.values())).limit(1)
            for each in self._relations.values()
        ]
        self._watcher: threading.Thread | None = None
        self._version = _Version({}, {})
        self._stamp, self._seconds = self._read_stamp(), 0.0
        self._read(may_scan=database.is_in_memory)
        for statement in database.probes:
            database.fetch(statement)

    def current(self, user: User = NOBODY, is_new_turn: bool = True) -> DatabaseKnowledgeBase:
        if is_new_turn:
            self._follow()
        version, slots = self._version, self.schema.owner_slots
        key = tuple(user.get(slot, "") for slot in slots)
        view = version.views.get(key) or _View(self._relations_of(user, only_scoped=True))
        if is_new_turn or view.kb is None:
            held = {
                name: read_values(each, self.database.ask) if any(key) else no_values(each)
                for name, each in view.relations.items()
            }
            if view.kb is None or held != view.held:
                view.held, view.kb = held, self._knowledge_base(version, view.relations, held, any(key))
            version.views[key] = view
            view.kb.begin_turn()
        return view.kb

    def unscoped(self) -> DatabaseKnowledgeBase:
        relations = {name: each for name, each in self._relations.items() if each.table.is_scoped}
        held = {name: read_values(each, self.database.fetch) for name, each in relations.items()}
        kb = self._knowledge_base(self._version, relations, held, True)
        kb.begin_turn()
        return kb

    def offline(self) -> DatabaseKnowledgeBase:
        version, relations = self._version, self._relations
        if version.offline is None:
            held = {name: version.held.get(name) or no_values(each) for name, each in relations.items()}
            tables = [DatabaseTable(each, self.schema, held, has_rows=False) for each in relations.values()]
            version.offline = DatabaseKnowledgeBase(tables, self.schema, version.mark, is_offline=True)
        return version.offline

    def refresh(self) -> float:
        """Reads the shared values again if they may have changed. Returns the seconds to the next time."""
        started = time.monotonic()
        try:
            stamp = self._read_stamp()
            if stamp is None or stamp != self._stamp or self._is_hasty():
                self._read(may_scan=True)
                self._stamp = stamp
        except KBMemError as error:
            logger.warning("%s Its categories and names stay as they were.", error)
            return REFRESH_SECONDS
        return max(REFRESH_SECONDS, (time.monotonic() - started) / _REFRESH_SHARE)

    def _follow(self) -> None:
        if self.database.is_in_memory or not self._version.held:
            return
        # Started here, not at load, since a thread does not survive a server's fork into workers.
        if self._watcher is None or not self._watcher.is_alive():
            pause = 0.0 if self._is_hasty() else REFRESH_SECONDS
            self._watcher = threading.Thread(target=_watch, args=(weakref.ref(self), pause), daemon=True)
            self._watcher.start()
        if (
            self._file_stamp
            and self._seconds < _QUICK_SECONDS
            and (stamp := self._file_stamp()) != self._stamp
        ):
            self._read(may_scan=False, fetch=self.database.ask)
            self._stamp = stamp

    def _read(self, may_scan: bool, fetch: Fetch | None = None) -> None:
        started = time.monotonic()
        shared = {name: each for name, each in self._relations.items() if not each.table.is_scoped}
        held = {
            name: read_values(each, fetch or self.database.fetch, may_scan) for name, each in shared.items()
        }
        if held != self._version.held or self._is_hasty():
            tables = {name: DatabaseTable(each, self.schema, held) for name, each in shared.items()}
            self._version = _Version(held, tables)
        self._seconds = time.monotonic() - started

    def _is_hasty(self) -> bool:
        return any(each.is_hasty for each in self._version.held.values())

    def _read_stamp(self) -> object:
        """None where nothing tells of a change. A view's rows can change with the time alone."""
        if any(info.is_view for info in self.catalog.values()) and not self._file_stamp:
            return None
        if self.database.kind == POSTGRESQL:
            return self.database.fetch(sqlalchemy.text(_WRITES))[0][0]
        return self._file_stamp() if self._file_stamp else None

    def _relations_of(self, owner: Owner, only_scoped: bool = False) -> dict[str, Relation]:
        names = (name for name, table in self.schema.tables.items() if table.is_scoped or not only_scoped)
        return {name: Relation(self.database, self.catalog, self.schema, name, owner) for name in names}

    def _knowledge_base(
        self,
        version: _Version,
        relations: Mapping[str, Relation],
        held: Mapping[str, HeldTable],
        has_rows: bool,
    ) -> DatabaseKnowledgeBase:
        every = {**version.held, **held}
        tables = [
            DatabaseTable(relations[name], self.schema, every, has_rows)
            if name in relations
            else version.tables[name]
            for name in self.schema.tables
        ]
        return DatabaseKnowledgeBase(tables, self.schema, version.mark)


def _watch(reference: "weakref.ref[DatabaseSource]", pause: float) -> None:
    while True:
        time.sleep(pause)
        if (source := reference()) is None:
            return
        pause = source.refresh()
        del source
