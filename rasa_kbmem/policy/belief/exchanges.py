"""Dialogues as a belief tracker sees them, and whether a bot's stories call for one."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from rasa_kbmem.dialogue import OWNING_UP, BotTurn, Dialogue, Step, UserTurn
from rasa_kbmem.ontology import Ontology
from rasa_kbmem.schema.query import ANY, MODIFIERS, Query
from rasa_kbmem.schema.text import key_of
from rasa_kbmem.story_format import render

# The value of a column that does not matter to the user. No message or story has it.
ANY_VALUE = "\0any"
_FEWEST_CHANGES, _FEW_VALUES = 30, 10
_LEAST_UNTYPED, _MOST_DELAYED, _MOST_EXCEPTIONS = 0.1, 0.15, 0.05

# For each table and column that the open queries have, its value.
Belief = Mapping[tuple[str, str], str]


@dataclass(frozen=True)
class Slot:
    table: str
    column: str
    operator: str
    # Those that stories give it, the commonest first.
    values: Sequence[str]
    # Those of them that it may take with no word that spells them.
    constants: Sequence[str]

    @property
    def key(self) -> tuple[str, str]:
        return self.table, self.column


@dataclass(frozen=True)
class Exchange:
    """A message, what the bot had said just before it, and the belief before and after its queries."""

    bot: str
    user: str
    before: Belief
    after: Belief
    latest_table: str


class ExchangeLog:
    """A conversation's exchanges, which grow turn by turn."""

    def __init__(self, ontology: Ontology) -> None:
        self.exchanges: list[Exchange] = []
        self._ontology = ontology
        self._belief: Belief = {}
        self._said: list[str] = []
        self._table = ""

    def add(self, turn: UserTurn | BotTurn) -> None:
        if isinstance(turn, UserTurn):
            said, self._said = " ".join(self._said), []
            self.exchanges.append(Exchange(said, turn.text or "", self._belief, self._belief, self._table))
        elif turn.query:
            self._table = self._ontology.schema.table_name(turn.query.table)
            self._belief = _after(self._belief, self._table, turn.query)
            self.exchanges[-1:] = [replace(each, after=self._belief) for each in self.exchanges[-1:]]
        elif turn.action.startswith(OWNING_UP):
            self._said = [each.bot for each in self.exchanges[-1:]]  # what it had asked still stands
        else:
            self._said.append(turn.text or render(self._ontology.texts.get(turn.action, ""), turn))


def exchanges_in(steps: Sequence[Step], ontology: Ontology) -> list[Exchange]:
    log = ExchangeLog(ontology)
    for step in steps:
        log.add(step.turn)
    return log.exchanges


def slots_to_track(dialogues: Sequence[Dialogue], ontology: Ontology) -> list[Slot]:
    """None, unless the bot queries as soon as a message changes a value, and often one that was not typed."""
    operators = _operators(dialogues, ontology) if ontology.has_text else None
    if operators is None:
        return []
    values: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    untyped: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    kinds: Counter[str] = Counter()
    for dialogue in dialogues:
        earlier = ""
        for exchange in exchanges_in(dialogue.steps, ontology):
            typed, prompt = f" {key_of(exchange.user)} ", f" {key_of(exchange.bot)} "
            for slot, value in sorted(exchange.after.items() - exchange.before.items()):
                values[slot][value] += 1
                words = f" {key_of(value)} "
                untyped[slot][value] += value != ANY_VALUE and words not in typed + earlier + prompt
                kinds["typed" if words in typed else "delayed" if words in earlier else "untyped"] += bool(
                    exchange.user
                )
            earlier += typed
    changes = kinds.total()
    if (
        changes < _FEWEST_CHANGES
        or kinds["delayed"] > _MOST_DELAYED * changes
        or kinds["untyped"] < _LEAST_UNTYPED * changes
    ):
        return []
    return [
        Slot(
            *slot,
            max(operators[slot], key=operators[slot].__getitem__, default="eq"),
            [value for value, _ in counts.most_common() if value != ANY_VALUE],
            [
                v
                for v, count in untyped[slot].most_common()
                if count > 1 or (len(counts) <= _FEW_VALUES and v != ANY_VALUE)
            ],
        )
        for slot, counts in sorted(values.items())
    ]


def _operators(
    dialogues: Sequence[Dialogue], ontology: Ontology
) -> dict[tuple[str, str], Counter[str]] | None:
    """How often each column has each test. None if there is no query, or too many are late or not plain."""
    operators: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    queries = exceptions = 0
    for before, turn in (pair for each in dialogues for pair in pairwise(step.turn for step in each.steps)):
        if isinstance(turn, BotTurn) and (query := turn.query):
            columns = {c.column for c in query.clauses if c.column not in MODIFIERS and not c.slot}
            queries += 1
            exceptions += len(columns) < len(query.clauses) or (
                isinstance(before, BotTurn) and not before.query
            )
            for clause in query.conditions:
                operators[ontology.schema.table_name(query.table), clause.column][clause.operator] += 1
    exceptions += sum(each.total() - max(each.values()) for each in operators.values())
    return operators if queries and exceptions <= _MOST_EXCEPTIONS * queries else None


def _after(belief: Belief, table: str, query: Query) -> Belief:
    own = {
        (table, c.column): ANY_VALUE if c.operator == ANY else c.value
        for c in query.clauses
        if c.column not in MODIFIERS
    }
    return {slot: value for slot, value in belief.items() if slot[0] != table} | own
