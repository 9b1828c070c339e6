"""One conversation as it goes on, and the decision on what to do next in it."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

from rasa_kbmem.dialogue import (
    EXHAUSTED,
    FALLBACK,
    FOUND,
    LISTEN,
    NONE,
    QUERY_ACTION,
    BotTurn,
    Step,
    UserTurn,
)
from rasa_kbmem.errors import KnowledgeBaseUnavailable
from rasa_kbmem.knowledge.limits import MAX_MESSAGE_CHARACTERS
from rasa_kbmem.knowledge.live import Source
from rasa_kbmem.knowledge.query import Query, Results, Row
from rasa_kbmem.memory.conversation import Conversation
from rasa_kbmem.memory.inventory import Use

# Both are below the 0.3 at which RulePolicy falls back, so that a bot's own fallback comes first.
DOUBT, GUESS = 0.2, 0.1
_SURE_INTENT = 0.5
# An intent that stories have after this many different actions may come after any.
_CUES_OF_A_FREE_INTENT = 3
_ALTERNATIVES = 4


@dataclass(frozen=True)
class Reply:
    """A bot turn with all its values, ready to be carried out."""

    turn: BotTurn
    rows: Sequence[Row] = ()
    results: Results | None = None


@dataclass(frozen=True)
class Attention:
    """For each hop, the weight of each visible step, and of each entity."""

    turns: list[list[float]] = field(default_factory=list)
    entities: list[list[float]] = field(default_factory=list)
    steps: list[int] = field(default_factory=list)
    entity_names: list[str] = field(default_factory=list)


class Follower(ABC):
    def __init__(self, conversation: Conversation, source: Source) -> None:
        self.conversation = conversation
        self.inventory = conversation.inventory
        self.steps: list[Step] = []
        self.visible: list[int] = []
        self._source = source
        self._done: set[str] = set()
        self._is_strange = False
        self._is_unreachable = False
        self._replies: dict[str, Reply | None] = {}

    @abstractmethod
    def _remember(self, step: Step, hidden: bool) -> None:
        """Add `step` to the conversation and, unless it is hidden, to what the network sees."""

    @abstractmethod
    def _chances(self) -> dict[str, float]:
        """The network's probability for each action."""

    @abstractmethod
    def _fill(self, action: str, use: Use) -> Reply | None:
        """The network's values for an action that stories have."""

    @abstractmethod
    def chance_of(self, turn: BotTurn) -> float:
        """The probability of this very turn, values and all."""

    @abstractmethod
    def attention(self) -> Attention: ...

    def add(self, step: Step) -> None:
        """The network sees only the kinds of turn that it was trained on. The others belong to rules."""
        turn = step.turn
        if isinstance(turn, UserTurn):
            hidden = not self._is_understood(turn)
            self._is_strange = hidden or self._is_out_of_place(turn)
        else:
            hidden = not self._knows(turn.action)
            self._is_strange = False
            self._done.add(turn.action)
        self._remember(step, hidden)
        if not hidden:
            self.visible.append(len(self.steps))
        self.steps.append(step)
        self._replies = {}

    def decide(self, ruled_out: str | None = None) -> dict[str, float]:
        """A probability for each action. The likeliest one can be carried out."""
        latest, latest_visible = self.steps[-1].turn, self.steps[self.visible[-1]].turn
        if isinstance(latest, BotTurn) and isinstance(latest_visible, UserTurn):
            return {LISTEN: 1.0}  # a rule has answered the message
        self._replies, self._is_unreachable = {}, False
        chances = self._chances()
        chances.pop(ruled_out or "", None)
        if not self._is_strange:
            for _ in range(_ALTERNATIVES):
                action = max(chances, key=chances.__getitem__, default=FALLBACK)
                if action in chances and self.fill(action):
                    return chances
                if self._is_unreachable:
                    break
                chances = self._instead_of(action, chances)
                if max(chances.values(), default=0.0) < GUESS:
                    break
        return {action: chance * GUESS for action, chance in chances.items()} | {FALLBACK: DOUBT}

    def fill(self, action: str) -> Reply | None:
        """`action` with its values, whoever chose it, or None if it cannot be carried out now."""
        if action not in self._replies:
            use = self.inventory.use_of(action)
            try:
                fill = self._fill if self._is_learned(action) else self._fill_plainly
                self._replies[action] = fill(action, use)
            except KnowledgeBaseUnavailable:
                self._replies[action], self._is_unreachable = None, True
        return self._replies[action]

    def status_after(self, reply: Reply) -> str | None:
        if reply.results is not None:
            return FOUND if reply.results.count else NONE
        status = self.conversation.findings.status
        is_last = reply.rows and status == FOUND and set(self.conversation.findings.fresh) <= set(reply.rows)
        return EXHAUSTED if is_last else status

    def _is_learned(self, action: str) -> bool:
        """Whether the network has a say in the action's values."""
        return action in self.inventory.actions

    def _knows(self, action: str) -> bool:
        return action in self.inventory.actions

    def _instead_of(self, action: str, chances: dict[str, float]) -> dict[str, float]:
        """The chances once `action` has turned out to be impossible."""
        return {other: chance for other, chance in chances.items() if other != action}

    def _is_understood(self, turn: UserTurn) -> bool:
        if len(turn.text or "") > MAX_MESSAGE_CHARACTERS:
            return False
        if turn.intent in self.inventory.intents and (
            turn.confidence >= _SURE_INTENT or not self.inventory.has_text
        ):
            return True
        return bool(turn.text) and self.inventory.has_text and self._is_familiar(turn)

    def _is_familiar(self, turn: UserTurn) -> bool:
        return self.conversation.read(turn).familiar

    def _is_out_of_place(self, turn: UserTurn) -> bool:
        """As a 'yes' is when nothing that it answers in any story has been said."""
        cues = self.inventory.intents.get(turn.intent or "", ())
        is_bound = 0 < len(cues) < _CUES_OF_A_FREE_INTENT and self._done.isdisjoint(cues)
        return is_bound and not self.conversation.read(turn).mentions

    def _fill_plainly(self, action: str, use: Use) -> Reply | None:
        """For an action that only rules have: the latest wishes, and the row meant or else the first."""
        conversation = self.conversation
        wishes = conversation.wished_values()
        findings = conversation.findings
        if use.list_length or not (conversation.meant or findings.has_shown or conversation.namesakes):
            rows = findings.fresh
        else:
            rows = [conversation.meant] if conversation.meant else []
        is_row_named = any(cell.mention.names_row for cell in conversation.request)
        if use.row_columns and not rows and not is_row_named:
            use = Use(said_columns=use.row_columns)
        return self._reply(action, use, rows, wishes, conversation.plain_query(None) if use.queries else None)

    def _reply(
        self, action: str, use: Use, rows: Iterable[Row], said: dict[str, str], query: Query | None
    ) -> Reply | None:
        """Put a reply together from the first of `rows` that still exist."""
        if not all(column in said for column in use.said_columns):
            return None
        turn = BotTurn(action, {column: said[column] for column in use.said_columns})
        if query is not None:
            turn = replace(turn, query=query, table=query.table)
            if action == QUERY_ACTION:
                return Reply(turn)
            self._source.check_reachable()
            return Reply(turn, results=self.conversation.kb.search(query))
        if not use.acts_on_row and not use.list_length:
            return Reply(turn)
        rows = list(islice(filter(None, map(self._read_again, rows)), use.list_length or 1))
        if not rows or not all(column in rows[0].values for column in use.row_columns):
            return None
        turn = replace(turn, table=rows[0].table if len(self.inventory.tables) > 1 else None)
        if use.list_length:
            return Reply(replace(turn, listed=tuple(row.id for row in rows)), rows)
        values = {**turn.values, **{column: rows[0].values[column] for column in use.row_columns}}
        return Reply(replace(turn, values=values, row=rows[0].id), rows)

    def _read_again(self, row: Row) -> Row | None:
        now = row if row.carried else self._source.read_again(row)
        query = self.conversation.findings.query
        if now and query and now.values != row.values and row in self.conversation.findings.fresh:
            return now if all(condition.holds_for(now) for condition in query.conditions) else None
        return now
