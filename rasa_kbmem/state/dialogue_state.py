"""Where a conversation stands. It is a value: `update.update` gives the state after one more step."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import takewhile

from rasa_kbmem.backends.knowledge_base import KnowledgeBase
from rasa_kbmem.dialogue import BotTurn, UserTurn
from rasa_kbmem.nlu.extractor import MentionExtractor, Names
from rasa_kbmem.nlu.frame import NUMBER, ORDINAL, UNWANTED, Frame, Mention
from rasa_kbmem.ontology import Ontology
from rasa_kbmem.schema.column import Type
from rasa_kbmem.schema.query import ANY, Clause, Query
from rasa_kbmem.schema.tables import Row, Schema
from rasa_kbmem.state.edits import Edit, edited
from rasa_kbmem.state.result_set import ResultSet
from rasa_kbmem.state.understanding import Understanding


@dataclass(frozen=True)
class Heard:
    """A mention, and its place in the conversation."""

    index: int  # among all the conversation's mentions
    step: int
    mention: Mention
    # The bot's first action after it.
    answered_by: str = field(default="", compare=False)


@dataclass(frozen=True)
class Request:
    """What the user is asking for. It lasts until an action such as a booking ends it."""

    heard: tuple[Heard, ...] = ()
    # The cues and pairs of the messages since the latest query.
    cues: frozenset[str] = frozenset()
    # The open query of each table.
    queries: Mapping[str, Query] = field(default_factory=dict)
    # What the parsed messages since the latest query ask to change in it.
    edits: tuple[Edit, ...] = ()
    # Whether any of its messages had a wording that stories lack. The next query then follows the edits.
    is_parsed: bool = False

    @cached_property
    def constraints(self) -> Mapping[str, Mention]:
        """Its latest mention of each column."""
        mentions = (heard.mention for heard in self.heard)
        return {mention.column: mention for mention in mentions if mention.column not in (NUMBER, ORDINAL)}


@dataclass(frozen=True)
class Focus:
    """The row under discussion, and the one before it."""

    row: Row | None = None
    previous: Row | None = None
    # In the place of `row`, when the user gave a name that several rows have.
    namesakes: tuple[Row, ...] = ()


@dataclass(frozen=True)
class History:
    """What outlasts a request."""

    heard: tuple[Heard, ...] = ()
    # The step of the latest query.
    queried_at: int = 0
    # Rows that stories or actions gave whole, and the names among them that the knowledge base lacks.
    rows: Mapping[Row, Row] = field(default_factory=dict)
    names: Names = ()


@dataclass(frozen=True)
class DialogueState:
    # It holds the knowledge base and the ontology, and never changes.
    extractor: MentionExtractor = field(compare=False, repr=False)
    length: int = 0  # in steps
    # The latest message and its mentions.
    frame: Frame = field(default_factory=Frame)
    latest: tuple[Heard, ...] = ()
    # What that message means, if it was parsed. It is also `owned_up` once the bot has voiced its doubt.
    understanding: Understanding | None = None
    owned_up: Understanding | None = None
    # The bot's own slots and its active form, as features.
    facts: tuple[str, ...] = ()
    slots: Mapping[str, str] = field(default_factory=dict)
    request: Request = field(default_factory=Request)
    results: ResultSet = field(default_factory=ResultSet)
    focus: Focus = field(default_factory=Focus)
    history: History = field(default_factory=History)

    @property
    def kb(self) -> KnowledgeBase:
        return self.extractor.kb

    @property
    def ontology(self) -> Ontology:
        return self.extractor.ontology

    @property
    def schema(self) -> Schema:
        return self.extractor.schema

    @property
    def parsed(self) -> Understanding | None:
        """The latest message's meaning, where the parser has the say and not the stories."""
        return None if self.frame.is_taught else self.understanding

    @property
    def points_at_row(self) -> bool:
        """Whether the latest message picks a row, by its name or its place."""
        if self.parsed and self.parsed.rows is not None:
            return True
        mentions = (heard.mention for heard in self.latest if not self.is_queried(heard))
        return any(m.names_row or (m.column == ORDINAL and self.results.shown) for m in mentions)

    def frame_of(self, turn: UserTurn) -> Frame:
        return self.extractor.extract(turn, self.history.names)

    def is_queried(self, heard: Heard) -> bool:
        """Whether a query has been made since."""
        return heard.step < self.history.queried_at

    def heard_since_query(self) -> Iterator[Heard]:
        """The request's mentions that no query has used yet, the latest first."""
        return takewhile(lambda heard: not self.is_queried(heard), reversed(self.request.heard))

    def source_of(self, clause: Clause) -> Heard | None:
        """The latest mention that gives the clause's value."""
        column = self.schema.columns.get(clause.column)
        if column is None or clause.operator == ANY or clause.slot:
            return None
        near = (
            heard for heard in reversed(self.history.heard) if heard.mention.column in (column.name, NUMBER)
        )
        values = ((heard, column.value_of(heard.mention.value, heard.mention.unit)) for heard in near)
        return next((heard for heard, value in values if value and column.holds(value, clause.value)), None)

    def constraint_values(self) -> dict[str, str]:
        return {column: m.value for column, m in self.request.constraints.items() if UNWANTED not in m.labels}

    def wanted(self, table: str | None) -> Query:
        """The table's open query, with the edits that have been asked for since."""
        earlier = self.request.queries.get(self.schema.table_name(table), Query())
        return self.schema.canonical(edited(Query(earlier.clauses, table), self.request.edits, self.schema))

    @property
    def wanted_clauses(self) -> tuple[Clause, ...]:
        """Those of `wanted`, for the table under discussion."""
        return self.wanted(self.results.table or None).clauses

    def default_query(self, table: str | None) -> Query:
        """The query for the user's latest values."""
        if self.request.is_parsed:
            return self.wanted(table)
        columns = self.schema.columns_of(table)
        clauses = (
            Clause(name, "has" if columns[name].type is Type.TAGS else "eq", mention.value)
            for name, mention in self.request.constraints.items()
            if name in columns and not mention.names_row
        )
        return self.schema.canonical(Query(tuple(clauses), table))

    def query_in(self, turn: BotTurn) -> Query:
        """What a turn that queries asks, whether or not its story spells that out."""
        return self.schema.canonical(turn.query) if turn.query else self.default_query(turn.table)
