"""The state of a conversation: what the user wants, what was found, and which row is meant."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from rasa_kbmem.dialogue import EXHAUSTED, FOUND, NONE, BotTurn, Step, UserTurn
from rasa_kbmem.knowledge.query import Condition, Query, Results, Row
from rasa_kbmem.knowledge.table import TOP_ROWS
from rasa_kbmem.knowledge.text import key_of
from rasa_kbmem.knowledge.values import identity
from rasa_kbmem.memory.inventory import Use
from rasa_kbmem.memory.utterance import NUMBER, ORDINAL, Mention, Reader, Utterance

_MOST_NAMESAKES = 20


@dataclass(eq=False)
class Cell:
    """One mention's memory. It knows where the value stood, and nothing of its spelling."""

    index: int
    step: int
    mention: Mention
    answered_by: str = ""
    # Whether a query was made after it.
    queried: bool = False


class Conversation:
    """Built by adding steps in order."""

    def __init__(self, reader: Reader) -> None:
        self.reader = reader
        self.kb = reader.kb
        self.inventory = reader.inventory
        self.length = 0
        self.utterance: Utterance | None = None
        self.facts: tuple[str, ...] = ()
        self.cells: list[Cell] = []
        self.request: list[Cell] = []  # the cells since the last request was closed
        self.latest: list[Cell] = []  # those of the latest message
        self.cues: frozenset[str] = frozenset()  # of the messages since the latest query or closer
        self.query: Query | None = None
        self.is_query_open = False
        self.shown: list[Row] = []  # from the latest results, in the order shown
        self.has_shown = False  # even if those rows have since been deleted
        self.listed: list[Row] = []  # the latest list
        self.meant: Row | None = None
        self.previous: Row | None = None
        self.namesakes: list[Row] = []  # named by the user, when the name fits several rows
        self.is_stale = False  # a new request has begun, so the results say nothing about it
        self._found: Results | None = None
        self._rows: list[Row] | None = []
        self._status: str | None = None
        self._list_places: Sequence[Row | None] = ()
        self._table = ""
        self._carried: dict[Row, Row] = {}
        self._new_names: tuple[tuple[str, str], ...] = ()

    def add(self, step: Step) -> None:
        if isinstance(step.turn, UserTurn):
            self._hear(step.turn)
        else:
            self._act(step.turn, step.results)
        if step.collected:
            self._remember(self.reader.read(UserTurn(entities=step.collected)).mentions)
        if step.results is not None:
            self._take_results(step.results)
        if step.status is not None:
            self._status = step.status
        self.facts = step.facts
        self.length += 1

    @property
    def results(self) -> list[Row]:
        """The rows found that still exist and still fit. They are looked up only when needed."""
        if self._rows is None:
            found = self._found or Results((), 0)
            ids = [row for row in found.rows if isinstance(row, str)]
            if self.query and len(found.rows) < found.count and len(self.shown) >= TOP_ROWS // 2 and ids:
                # The stored rows are running out, so more are fetched.
                ids = list(self.kb.search(self.query, len(self.shown) + TOP_ROWS).rows)  # type: ignore[arg-type]
            conditions = self.query.conditions if self.query else ()
            self._rows = [
                *(
                    self.kb.carried_row(self._table, row)
                    for row in found.rows
                    if not isinstance(row, str) and row
                ),
                *(
                    row
                    for row_id in ids
                    if (row := self.find_row(self._table, row_id))
                    and all(c.holds_for(row) for c in conditions)
                ),
            ]
        return [] if self._status == NONE else self._rows

    @property
    def fresh(self) -> list[Row]:
        shown = {row.id for row in self.shown}
        return [] if self._status == EXHAUSTED else [row for row in self.results if row.id not in shown]

    @property
    def rows_at_hand(self) -> list[Row]:
        """Those found, and those named."""
        return list(dict.fromkeys([*self.results, *([self.meant] if self.meant else self.namesakes)]))

    @property
    def status(self) -> str | None:
        if self._status in (NONE, EXHAUSTED) or self._found is None:
            return self._status
        if not self.results:
            return NONE
        return FOUND if not self.shown or self.fresh else EXHAUSTED

    def wishes(self) -> dict[str, Mention]:
        """The latest value of each column in the open request."""
        return {
            cell.mention.column: cell.mention
            for cell in self.request
            if cell.mention.column not in (NUMBER, ORDINAL)
        }

    @property
    def points_at_row(self) -> bool:
        """Whether the latest message picks a row, by its name or its place."""
        return any(
            not cell.queried and (cell.mention.names_row or (cell.mention.column == ORDINAL and self.shown))
            for cell in self.latest
        )

    def mentioned_at(self, condition: Condition) -> int | None:
        """The latest step at which the user gave the condition's value."""
        wanted = identity(condition.value)
        for cell in reversed(self.cells):
            if cell.mention.column in (condition.column, NUMBER) and identity(cell.mention.value) == wanted:
                return cell.step
        return None

    def plain_query(self, table: str | None) -> Query:
        """The query for the user's latest values, where a story or rule does not spell one out."""
        columns = self.inventory.tables.get(table or next(iter(self.inventory.tables), ""), {})
        wanted = (m for m in self.wishes().values() if m.column in columns and not m.names_row)
        return Query(tuple(Condition(m.column, "eq", m.value) for m in wanted), table)

    def find_row(self, table: str | None, id_or_name: str) -> Row | None:
        names = [table] if table else list(dict.fromkeys([self._table, *self.kb.tables]))
        for name in names:
            if row := self._carried.get(Row(name, id_or_name, {})) or self.kb.row(name, id_or_name):
                return row
        tables = [self.kb.tables[name] for name in names if name in self.kb.tables]
        named = [row for t in tables for row in t.rows_with(t.label, id_or_name, _MOST_NAMESAKES)]
        named += [r for r in self._carried if identity(self.reader.name_of(r)[1]) == identity(id_or_name)]
        # Namesakes are told apart by the results, unless those are what is being looked up.
        return next((row for row in named if row in (self._rows or ())), next(iter(named), None))

    def rows_in(self, turn: BotTurn, use: Use) -> list[Row]:
        """The rows that a bot turn is about: those it lists, or the one it speaks of or acts on."""
        if turn.listed:
            return [row for name in turn.listed if (row := self.find_row(turn.table, name))]
        if use.list_length:
            return self.fresh[: use.list_length]
        if turn.row is not None:
            return [row] if (row := self.find_row(turn.table, turn.row)) else []
        if not use.acts_on_row:
            return []
        values = {column: value for column, value in turn.values.items() if column not in use.said_columns}
        if not values:
            return [self.meant] if self.meant else []
        return [row] if (row := next(self.rows_with(values, turn.table), None)) else []

    def rows_with(self, values: Mapping[str, str], table: str | None = None) -> Iterator[Row]:
        """The rows that hold all of `values`, those nearest to the conversation first."""

        def candidates() -> Iterator[Row]:
            yield from [self.meant] if self.meant else []
            yield from self.fresh
            yield from self.shown
            yield from self._carried.values()
            for found in self.kb.tables.values():
                for column in (column for column in values if column in found.naming):
                    yield from found.rows_with(column, values[column], _MOST_NAMESAKES)

        for row in candidates():
            if table in (None, row.table) and all(row.has(column, value) for column, value in values.items()):
                yield row

    def row_at(self, position: int) -> Row | None:
        """The row that the user would count as number `position`."""
        rows = self._list_places or self.shown
        return rows[position - 1] if 1 <= position <= len(rows) else None

    def read(self, turn: UserTurn) -> Utterance:
        return self.reader.read(turn, self._new_names)

    def _remember(self, mentions: Sequence[Mention]) -> list[Cell]:
        cells = [Cell(index, self.length, mention) for index, mention in enumerate(mentions, len(self.cells))]
        self.cells += cells
        self.request += cells
        return cells

    def _hear(self, turn: UserTurn) -> None:
        self.utterance = self.read(turn)
        # A new intent is a new subject, so what the words before it called for has lapsed.
        is_same_subject = not turn.intent or f"/{turn.intent}" in self.cues or self.query is None
        self.cues = self.utterance.cues | (self.cues if is_same_subject else frozenset())
        mentions = self.utterance.mentions
        self.latest = self._remember(mentions)
        if not mentions:
            return
        wishes = [m for m in mentions if m.is_wish]
        self.is_stale |= bool(wishes) and self.query is not None and not self.is_query_open
        names = [mention for mention in mentions if mention.names_row]
        ordinals = [mention for mention in mentions if mention.column == ORDINAL]
        if names:
            rows = self._rows_named(names[-1], wishes)
            self._mean(rows[0] if len(rows) == 1 else None)
            self.namesakes = rows if len(rows) > 1 else []
        elif ordinals and self.shown:
            self._mean(self.row_at(int(ordinals[-1].value)))
        elif self.namesakes and wishes:
            rows = [row for row in self.namesakes if all(row.has(m.column, m.value) for m in wishes)]
            self._mean(rows[0] if len(rows) == 1 else None)

    def _rows_named(self, name: Mention, wishes: Sequence[Mention]) -> list[Row]:
        rows = list(dict.fromkeys(self.rows_with({name.column: name.value})))
        fitting = [
            row for row in rows if all(row.has(m.column, m.value) for m in wishes if m.first != name.first)
        ]
        rows = fitting or rows
        for near in ([self.meant], self.listed, self.shown, self.results):
            if len(rows) > 1:
                rows = [row for row in rows if row in near] or rows
        return rows

    def _act(self, turn: BotTurn, results: Results | None) -> None:
        for cell in self.latest:
            cell.answered_by = cell.answered_by or turn.action
        use = self.inventory.uses.get(turn.action, Use())
        if turn.query is not None or use.queries:
            self._ask(turn, results)
        elif turn.listed or use.list_length:
            self.listed = self.rows_in(turn, use)
            # A row that has since been deleted keeps its place, so that 'the second one' never shifts.
            self._list_places = [self.find_row(turn.table, name) for name in turn.listed] or self.listed
            self._show(self.listed)
            self._mean(self.listed[0] if len(self._list_places) == len(self.listed) == 1 else None)
        elif turn.row is not None or use.acts_on_row:
            rows = self.rows_in(turn, use)
            if rows and rows[0] not in self.shown:
                self._list_places = [*self._list_places, *rows] if self._list_places else ()
            self._show(rows)
            self._mean(rows[0] if rows else None)
        if use.acts_on_row and not use.said_columns:
            # Those words and numbers were about a row, and are no part of the request.
            self.cues = frozenset()
            spent = [cell for cell in self.latest if cell.mention.column == NUMBER and not cell.queried]
            self.request = [cell for cell in self.request if cell not in spent]
        if self.is_query_open and turn.action in self.inventory.closers:
            self.request, self.is_query_open, self.cues = [], False, frozenset()

    def _ask(self, turn: BotTurn, results: Results | None) -> None:
        self.query = turn.query or self.plain_query(turn.table)
        self.is_query_open, self.cues = True, frozenset()
        for cell in self.request:
            cell.queried = True
        self._table = self.kb.table_name(self.query.table)
        is_answered_elsewhere = results is not None or not self.kb.tables
        self._reset_results(None if is_answered_elsewhere else self.kb.search(self.query))
        self._mean(None)

    def _take_results(self, results: Results) -> None:
        self._table = self._table or self.kb.table_name(None)
        self._reset_results(results)
        for values in results.rows:
            if values and not isinstance(values, str):
                row = self.kb.carried_row(self._table, values)
                self._carried.pop(row, None)
                self._carried[row] = row
                column, name = self.reader.name_of(row)
                if not self.kb.readings(key_of(name)) and (column, name) not in self._new_names:
                    self._new_names += ((column, name),)

    def _reset_results(self, found: Results | None) -> None:
        self._found, self._rows, self._status = found, None, None
        self.shown, self.listed, self._list_places = [], [], ()
        self.is_stale = self.has_shown = False

    def _show(self, rows: Sequence[Row]) -> None:
        self.shown, self.has_shown = list(dict.fromkeys([*self.shown, *rows])), True
        if self._found and len(self._found.rows) < self._found.count:
            self._rows = None

    def _mean(self, row: Row | None) -> None:
        if self.meant not in (None, row):
            self.previous = self.meant
        self.meant, self.namesakes = row, []
