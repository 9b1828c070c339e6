"""A database as one user sees it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from rasa_kbmem.backends.database.table import DatabaseTable
from rasa_kbmem.backends.knowledge_base import KnowledgeBase, Link
from rasa_kbmem.schema.column import TEXTUAL, Type
from rasa_kbmem.schema.tables import Row, Schema
from rasa_kbmem.schema.text import key_of


class DatabaseKnowledgeBase(KnowledgeBase):
    is_live = True

    def __init__(
        self, tables: Sequence[DatabaseTable], schema: Schema, version: object, is_offline: bool = False
    ) -> None:
        self._hold(tables, schema)
        self.database_tables, self.version, self.is_offline = {t.name: t for t in tables}, version, is_offline
        # The columns that are looked up: those whose values are not all in memory, and the names that are.
        self._unheld: list[tuple[DatabaseTable, str]] = []
        self._held_names: list[tuple[DatabaseTable, str]] = []
        for table in tables:
            for name, cells in table.cells.items():
                column, is_name = cells.column, name == table.schema.name_column
                if column.path or column.type not in TEXTUAL or column.type is Type.TAGS:
                    continue
                if not cells.held.is_complete and (is_name or cells.field.indexes or not table.is_large):
                    self._unheld.append((table, name))
                elif is_name and not table.schema.is_scoped:
                    self._held_names.append((table, name))

    def begin_turn(self) -> None:
        self.turn, self.begun_for = self.turn + 1, None
        for table in self.database_tables.values():
            table.forget()

    def look_up(self, phrases: Iterable[str], may_be_new: bool) -> dict[str, list[Link]]:
        columns, found = [*self._unheld, *self._held_names * may_be_new], defaultdict(list)
        wanted = tuple(dict.fromkeys(phrases)) if columns else ()
        for table, name in columns if wanted else ():
            for key, cell in {key_of(cell): cell for cell in table.look_up(name, wanted)}.items():
                found[key].append(Link(name, cell, name in table.schema.identifying))
        return found

    def read_again(self, row: Row) -> Row | None:
        table = self.tables[row.table]
        return table.recent.get(row.id) or table.row_at(row.position)

    def prefetch(self, rows: Iterable[Row]) -> None:
        stored = [row for row in rows if row.position is not None]
        for name, table in self.database_tables.items():
            table.prefetch([row for row in stored if row.table == name])
