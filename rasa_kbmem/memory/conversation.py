"""The state of a conversation: what the user wants, and which row is meant."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from rasa_kbmem.dialogue import BotTurn, Step, UserTurn
from rasa_kbmem.knowledge.query import Condition, Query, Row
from rasa_kbmem.knowledge.values import identity
from rasa_kbmem.memory.findings import MOST_NAMESAKES, Findings
from rasa_kbmem.memory.inventory import Use
from rasa_kbmem.memory.utterance import NUMBER, ORDINAL, Mention, Reader, Utterance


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
        self.findings = Findings(reader)
        self.length = 0
        self.utterance: Utterance | None = None
        self.facts: tuple[str, ...] = ()
        self.cells: list[Cell] = []
        self.request: list[Cell] = []  # the cells since the last request was closed
        self.latest: list[Cell] = []  # those of the latest message
        self.cues: frozenset[str] = frozenset()  # of the messages since the latest query or closer
        self.is_query_open = False
        self.meant: Row | None = None
        self.previous: Row | None = None
        self.namesakes: list[Row] = []  # named by the user, when the name fits several rows

    def add(self, step: Step) -> None:
        if isinstance(step.turn, UserTurn):
            self._hear(step.turn)
        else:
            self._act(step.turn, has_results=step.results is not None)
        if step.collected:
            self._remember(self.reader.read(UserTurn(entities=step.collected)).mentions)
        if step.results is not None:
            self.findings.take(step.results)
        if step.status is not None:
            self.findings.given_status = step.status
        self.facts = step.facts
        self.length += 1

    @property
    def rows_at_hand(self) -> list[Row]:
        """Those found, and those named."""
        return list(dict.fromkeys([*self.findings.rows, *([self.meant] if self.meant else self.namesakes)]))

    @property
    def points_at_row(self) -> bool:
        """Whether the latest message picks a row, by its name or its place."""
        mentions = (cell.mention for cell in self.latest if not cell.queried)
        return any(m.names_row or (m.column == ORDINAL and self.findings.shown) for m in mentions)

    def wishes(self) -> dict[str, Mention]:
        """The latest mention of each column in the open request."""
        return {
            cell.mention.column: cell.mention
            for cell in self.request
            if cell.mention.column not in (NUMBER, ORDINAL)
        }

    def wished_values(self) -> dict[str, str]:
        return {column: mention.value for column, mention in self.wishes().items()}

    def mentioned_at(self, condition: Condition) -> int | None:
        """The latest step at which the user gave the condition's value."""
        wanted = identity(condition.value)
        for cell in reversed(self.cells):
            if cell.mention.column in (condition.column, NUMBER) and identity(cell.mention.value) == wanted:
                return cell.step
        return None

    def plain_query(self, table: str | None) -> Query:
        """The query for the user's latest values."""
        columns = self.inventory.columns_of(table)
        wanted = (m for m in self.wishes().values() if m.column in columns and not m.names_row)
        return Query(tuple(Condition(m.column, "eq", m.value) for m in wanted), table)

    def query_in(self, turn: BotTurn) -> Query:
        """What a turn that queries asks, whether or not its story spells that out."""
        return turn.query or self.plain_query(turn.table)

    def rows_in(self, turn: BotTurn, use: Use) -> list[Row]:
        """The rows that a bot turn is about: those it lists, or the one it speaks of or acts on."""
        return list(filter(None, self._places_in(turn, use)))

    def rows_with(self, values: Mapping[str, str], table: str | None = None) -> Iterator[Row]:
        """The rows that hold all of `values`, those nearest to the conversation first."""

        def candidates() -> Iterator[Row]:
            if self.meant:
                yield self.meant
            yield from self.findings.fresh
            yield from self.findings.shown
            yield from self.findings.carried.values()
            for found in self.kb.tables.values():
                for column in (column for column in values if column in found.naming):
                    yield from found.rows_with(column, values[column], MOST_NAMESAKES)

        for row in candidates():
            if table in (None, row.table) and all(row.has(column, value) for column, value in values.items()):
                yield row

    def read(self, turn: UserTurn) -> Utterance:
        return self.reader.read(turn, self.findings.new_names)

    def _places_in(self, turn: BotTurn, use: Use) -> Sequence[Row | None]:
        """Each row of the turn, or None for one that cannot be found."""
        if turn.listed:
            return [self.findings.find_row(turn.table, name) for name in turn.listed]
        if use.list_length:
            return self.findings.fresh[: use.list_length]
        if turn.row is not None:
            return [self.findings.find_row(turn.table, turn.row)]
        if not use.acts_on_row:
            return []
        values = {column: value for column, value in turn.values.items() if column not in use.said_columns}
        return [next(self.rows_with(values, turn.table), None) if values else self.meant]

    def _remember(self, mentions: Sequence[Mention]) -> list[Cell]:
        cells = [Cell(index, self.length, mention) for index, mention in enumerate(mentions, len(self.cells))]
        self.cells += cells
        self.request += cells
        return cells

    def _hear(self, turn: UserTurn) -> None:
        self.utterance = self.read(turn)
        has_queried = self.findings.query is not None
        # A new intent is a new subject, so what the words before it called for has lapsed.
        is_same_subject = not turn.intent or f"/{turn.intent}" in self.cues or not has_queried
        self.cues = self.utterance.cues | (self.cues if is_same_subject else frozenset())
        mentions = self.utterance.mentions
        self.latest = self._remember(mentions)
        if not mentions:
            return
        wishes = [m for m in mentions if m.is_wish]
        self.findings.is_stale |= bool(wishes) and has_queried and not self.is_query_open
        names = [mention for mention in mentions if mention.names_row]
        ordinals = [mention for mention in mentions if mention.column == ORDINAL]
        if names:
            rows = self._rows_named(names[-1], wishes)
            self._mean_the_only(rows)
            self.namesakes = rows if len(rows) > 1 else []
        elif ordinals and self.findings.shown:
            self._mean(self.findings.row_at(int(ordinals[-1].value)))
        elif self.namesakes and wishes:
            self._mean_the_only([row for row in self.namesakes if fits(row, wishes)])

    def _rows_named(self, name: Mention, wishes: Sequence[Mention]) -> list[Row]:
        rows = list(dict.fromkeys(self.rows_with({name.column: name.value})))
        others = [wish for wish in wishes if wish.first != name.first]
        rows = [row for row in rows if fits(row, others)] or rows
        for near in ([self.meant], self.findings.listed, self.findings.shown, self.findings.rows):
            if len(rows) > 1:
                rows = [row for row in rows if row in near] or rows
        return rows

    def _act(self, turn: BotTurn, has_results: bool) -> None:
        for cell in self.latest:
            cell.answered_by = cell.answered_by or turn.action
        use = self.inventory.use_of(turn.action)
        if turn.query is not None or use.queries:
            self._ask(self.query_in(turn), has_results)
        elif turn.listed or use.list_length:
            places = self._places_in(turn, use)
            self.findings.show_list(places)
            self._mean_the_only(places)
        elif turn.row is not None or use.acts_on_row:
            (row,) = self._places_in(turn, use)
            self.findings.show_row(row)
            self._mean(row)
        if use.acts_on_row and not use.said_columns:
            # Those words and numbers were about a row, and are no part of the request.
            self.cues = frozenset()
            spent = [cell for cell in self.latest if cell.mention.column == NUMBER and not cell.queried]
            self.request = [cell for cell in self.request if cell not in spent]
        if self.is_query_open and turn.action in self.inventory.closers:
            self.request, self.is_query_open, self.cues = [], False, frozenset()

    def _ask(self, query: Query, has_results: bool) -> None:
        self.is_query_open, self.cues = True, frozenset()
        for cell in self.request:
            cell.queried = True
        self.findings.ask(query, has_results)
        self._mean(None)

    def _mean_the_only(self, rows: Sequence[Row | None]) -> None:
        self._mean(rows[0] if len(rows) == 1 else None)

    def _mean(self, row: Row | None) -> None:
        if self.meant not in (None, row):
            self.previous = self.meant
        self.meant, self.namesakes = row, []


def fits(row: Row, mentions: Sequence[Mention]) -> bool:
    return all(row.has(mention.column, mention.value) for mention in mentions)
