"""The latest query of a conversation, the rows that it found, and which of them the user has seen."""

from collections.abc import Sequence

from rasa_kbmem.dialogue import EXHAUSTED, FOUND, NONE
from rasa_kbmem.knowledge.query import Query, Results, Row
from rasa_kbmem.knowledge.table import TOP_ROWS
from rasa_kbmem.knowledge.text import key_of
from rasa_kbmem.knowledge.values import identity
from rasa_kbmem.memory.utterance import Reader

MOST_NAMESAKES = 20


class Findings:
    def __init__(self, reader: Reader) -> None:
        self._reader, self._kb = reader, reader.kb
        self.query: Query | None = None
        self._table = ""
        # Rows that stories or actions gave whole, and the names among them that the knowledge base lacks.
        self.carried: dict[Row, Row] = {}
        self.new_names: tuple[tuple[str, str], ...] = ()
        self._start_over(None)

    def _start_over(self, found: Results | None) -> None:
        self._found = found
        self._rows: list[Row] | None = None
        self.given_status: str | None = None  # by a story or an action
        self.shown: list[Row] = []  # in the order shown
        self.has_shown = False  # even if those rows have since been deleted
        self.listed: list[Row] = []  # the latest list
        self._list_places: Sequence[Row | None] = ()
        self.is_stale = False  # a new request has begun, so these rows say nothing about it

    @property
    def rows(self) -> list[Row]:
        """The rows found that still exist and still fit. They are looked up only when needed."""
        if self._rows is None:
            self._rows = self._look_up(self._found) if self._found else []
        return [] if self.given_status == NONE else self._rows

    @property
    def fresh(self) -> list[Row]:
        """The rows that have not been shown."""
        shown = {row.id for row in self.shown}
        return [] if self.given_status == EXHAUSTED else [row for row in self.rows if row.id not in shown]

    @property
    def status(self) -> str | None:
        if self.given_status in (NONE, EXHAUSTED) or self._found is None:
            return self.given_status
        if not self.rows:
            return NONE
        return FOUND if not self.shown or self.fresh else EXHAUSTED

    def row_at(self, position: int) -> Row | None:
        """The row that the user would count as number `position`."""
        rows = self._list_places or self.shown
        return rows[position - 1] if 1 <= position <= len(rows) else None

    def find_row(self, table: str | None, id_or_name: str) -> Row | None:
        names = [table] if table else list(dict.fromkeys([self._table, *self._kb.tables]))
        for name in names:
            if row := self.carried.get(Row(name, id_or_name, {})) or self._kb.row(name, id_or_name):
                return row
        tables = [self._kb.tables[name] for name in names if name in self._kb.tables]
        named = [row for t in tables for row in t.rows_with(t.label, id_or_name, MOST_NAMESAKES)]
        named += [r for r in self.carried if identity(self._reader.name_of(r)[1]) == identity(id_or_name)]
        # Namesakes are told apart by the results, unless those are what is being looked up.
        return next((row for row in named if row in (self._rows or ())), next(iter(named), None))

    def ask(self, query: Query, is_answered_elsewhere: bool) -> None:
        self.query, self._table = query, self._kb.table_name(query.table)
        self._start_over(None if is_answered_elsewhere or not self._kb.tables else self._kb.search(query))

    def take(self, results: Results) -> None:
        self._table = self._table or self._kb.table_name(None)
        self._start_over(results)
        for values in results.whole_rows:
            row = self._kb.carried_row(self._table, values)
            self.carried.pop(row, None)  # an equal key would keep the older values
            self.carried[row] = row
            column, name = self._reader.name_of(row)
            if not self._kb.readings(key_of(name)) and (column, name) not in self.new_names:
                self.new_names += ((column, name),)

    def show_list(self, places: Sequence[Row | None]) -> None:
        """A row that has since been deleted keeps its place as None, so 'the second one' never shifts."""
        self._list_places, self.listed = places, list(filter(None, places))
        self._show(self.listed)

    def show_row(self, row: Row | None) -> None:
        if row and self._list_places and row not in self.shown:
            self._list_places = [*self._list_places, row]
        self._show([row] if row else [])

    def _show(self, rows: Sequence[Row]) -> None:
        self.shown, self.has_shown = list(dict.fromkeys([*self.shown, *rows])), True
        if self._found and self._found.is_partial:
            self._rows = None

    def _look_up(self, found: Results) -> list[Row]:
        ids = found.ids
        if ids and self.query and found.is_partial and len(self.shown) >= TOP_ROWS // 2:
            # The stored rows are running out, so more are fetched.
            ids = self._kb.search(self.query, len(self.shown) + TOP_ROWS).ids
        conditions = self.query.conditions if self.query else ()
        stored = filter(None, (self.find_row(self._table, row_id) for row_id in ids))
        return [
            *(self._kb.carried_row(self._table, values) for values in found.whole_rows),
            *(row for row in stored if all(condition.holds_for(row) for condition in conditions)),
        ]
