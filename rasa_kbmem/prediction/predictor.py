"""Serves one conversation: takes its steps, and decides what the bot does next."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

from rasa_kbmem.dialogue import (
    EXHAUSTED,
    FALLBACK,
    FOUND,
    GONE_RESPONSE,
    LISTEN,
    NLU_FALLBACK,
    NONE,
    OWNING_UP,
    QUERY_ACTION,
    BotTurn,
    Step,
    UserTurn,
)
from rasa_kbmem.limits import MAX_MESSAGE_CHARACTERS
from rasa_kbmem.nlu.english import PHRASES
from rasa_kbmem.ontology import ActionSpec, Ontology
from rasa_kbmem.parse import OTHER
from rasa_kbmem.prediction.facts import facts_of
from rasa_kbmem.schema.query import Clause, Query, Results
from rasa_kbmem.schema.tables import Row
from rasa_kbmem.schema.values import identity
from rasa_kbmem.state.dialogue_state import DialogueState
from rasa_kbmem.state.wording import listed, query_in_words
from rasa_kbmem.story_format import CHOICES, FACTS, FILTER, WORDS, wording_of

# Both are below the 0.3 at which RulePolicy falls back, so that a bot's own fallback comes first.
DOUBT, GUESS = 0.2, 0.1
_SURE_INTENT = 0.5
# An intent that stories have after this many different actions may come after any.
_CUES_OF_A_FREE_INTENT = 3
_ALTERNATIVES = 4
_MOST_CHOICES = 5

Probabilities = dict[str, float]


@dataclass(frozen=True)
class Decision:
    """A bot turn with all its values, ready to be carried out."""

    turn: BotTurn
    rows: Sequence[Row] = ()
    results: Results | None = None
    # The turn's query, with the values that it takes from slots.
    query: Query | None = None
    # For a custom action that stories give no row: the one in focus, in case it utters a response.
    focus: Row | None = None


@dataclass(frozen=True)
class Attention:
    """For each hop, the weight of each step that the network sees, and of each entity."""

    turns: list[list[float]] = field(default_factory=list)
    entities: list[list[float]] = field(default_factory=list)
    steps: list[int] = field(default_factory=list)
    entity_names: list[str] = field(default_factory=list)


class Predictor(ABC):
    def __init__(self, ontology: Ontology) -> None:
        self.ontology = ontology
        self.steps: list[Step] = []
        # The places in `steps` of those that the network sees.
        self.visible: list[int] = []
        self._actions_taken: set[str] = set()
        self._is_understood = True
        # Found out while the present decision is made.
        self._decisions: dict[str, Decision | None] = {}
        self._gone: Row | None = None

    @property
    @abstractmethod
    def state(self) -> DialogueState: ...

    @abstractmethod
    def _remember(self, step: Step, hidden: bool) -> None:
        """Update the state with `step` and, unless it is hidden, show it to the network."""

    @abstractmethod
    def _probabilities(self) -> Probabilities:
        """The network's probability for each action."""

    @abstractmethod
    def _fill(self, action: str, spec: ActionSpec) -> Decision | None:
        """The network's values for an action that stories have."""

    @abstractmethod
    def probability_of(self, turn: BotTurn) -> float:
        """The probability of this very turn, values and all."""

    @abstractmethod
    def attention(self) -> Attention: ...

    def add(self, step: Step) -> None:
        """Take the next step. The network sees only the kinds of turn that it was trained on."""
        turn = step.turn
        if isinstance(turn, UserTurn):
            is_answer = self.state.owned_up is not None and turn.parse is not None and turn.parse.act != OTHER
            hidden = not is_answer and not self._is_like_training(turn)
            self._is_understood = is_answer or not (hidden or self._is_out_of_place(turn))
        else:
            hidden, self._is_understood = not self._knows(turn.action), True
            self._actions_taken.add(turn.action)
        self._remember(step, hidden)
        if not hidden:
            self.visible.append(len(self.steps))
        self.steps.append(step)
        self._decisions = {}

    def decide(self, ruled_out: str | None = None) -> Probabilities:
        """A probability for each action. The likeliest one can be carried out."""
        latest, latest_visible = self.steps[-1].turn, self.steps[self.visible[-1]].turn
        if isinstance(latest, BotTurn) and (
            isinstance(latest_visible, UserTurn) or latest.action.startswith((GONE_RESPONSE, *OWNING_UP))
        ):
            return {LISTEN: 1.0}  # the message has been answered
        self._decisions, self._gone = {}, None
        probabilities = self._probabilities()
        probabilities.pop(ruled_out or "", None)
        for _ in range(_ALTERNATIVES if self._is_understood else 0):
            action = max(probabilities, key=probabilities.__getitem__, default=FALLBACK)
            if other := self.overruling(action, probabilities):
                return {other: 1.0} if other != FALLBACK and self.fill(other) else {FALLBACK: DOUBT}
            if action in probabilities and self.fill(action):
                return probabilities
            if self._gone and self.fill(GONE_RESPONSE):
                return {GONE_RESPONSE: probabilities[action]}
            if self.state.kb.is_offline or self._gone:
                break
            probabilities = self._instead_of(action, probabilities)
            if max(probabilities.values(), default=0.0) < GUESS:
                break
        return {action: each * GUESS for action, each in probabilities.items()} | {FALLBACK: DOUBT}

    def fill(self, action: str) -> Decision | None:
        """`action` with its values, whoever chose it, or None if it cannot be carried out now."""
        if self.state.kb.is_offline and self._needs_knowledge(action):
            return None
        if action == GONE_RESPONSE:
            return self._say_gone()
        if action not in self._decisions:
            fill = self._fill if self._is_learned(action) else self._fill_by_default
            self._decisions[action] = fill(action, self.ontology.spec_of(action))
        return self._decisions[action]

    def with_focus(self, decision: Decision) -> Decision:
        """A row that is gone, or that the user has named in vain, has no values."""
        state, row = self.state, self.state.focus.row
        if decision.rows or decision.query or not (row or state.points_at_row):
            return decision
        now = row and not state.kb.is_offline and self._read_again(row)
        return replace(decision, focus=now or Row("", "", {}, is_gone=True))

    def renew(self) -> None:
        """Reads the conversation's rows again, in a new turn of a live knowledge base."""
        self._decisions = {}

    def overruling(self, action: str, probabilities: Probabilities) -> str | None:
        """The action to take instead, where the parsed message speaks against this one."""
        return None

    def allows(self, action: str) -> bool:
        """Whether the action would say nothing false."""
        return True

    def status_after(self, decision: Decision) -> str | None:
        if decision.results is not None:
            return FOUND if decision.results.count else NONE
        results = self.state.results
        is_last = decision.rows and results.status == FOUND and set(results.fresh) <= set(decision.rows)
        return EXHAUSTED if is_last else results.status

    def _needs_knowledge(self, action: str) -> bool:
        """Whether the action says something of the knowledge base, if only that it has no such row."""
        return bool(self.ontology.spec_of(action)) or action.startswith((GONE_RESPONSE, *OWNING_UP))

    def _is_learned(self, action: str) -> bool:
        """Whether the network has a say in the action's values."""
        return action in self.ontology.actions

    def _knows(self, action: str) -> bool:
        return action in self.ontology.actions

    def _instead_of(self, action: str, probabilities: Probabilities) -> Probabilities:
        """The probabilities once `action` has turned out to be impossible."""
        return {other: each for other, each in probabilities.items() if other != action}

    def _is_like_training(self, turn: UserTurn) -> bool:
        ontology = self.ontology
        if len(turn.text or "") > MAX_MESSAGE_CHARACTERS:
            return False
        if turn.intent == NLU_FALLBACK:
            return turn.intent in ontology.intents
        if turn.intent in ontology.intents and (turn.confidence >= _SURE_INTENT or not ontology.has_text):
            return True
        return bool(turn.text) and ontology.has_text and self._is_familiar(turn)

    def _is_familiar(self, turn: UserTurn) -> bool:
        return self.state.frame_of(turn).is_familiar

    def _is_out_of_place(self, turn: UserTurn) -> bool:
        """Whether the intent answers something, as 'yes' does, that the bot has not said."""
        before = self.ontology.intents.get(turn.intent or "", ())
        is_bound = 0 < len(before) < _CUES_OF_A_FREE_INTENT and self._actions_taken.isdisjoint(before)
        return is_bound and not self.state.frame_of(turn).mentions

    def _fill_by_default(self, action: str, spec: ActionSpec) -> Decision | None:
        """Fill an action that only rules have: the latest values, and the row in focus or the first."""
        state, focus = self.state, self.state.focus
        if spec.list_length or not (focus.row or focus.namesakes or state.results.shown):
            rows = state.results.fresh
        else:
            rows = [focus.row] if focus.row else []
        is_row_named = any(heard.mention.names_row for heard in state.request.heard)
        if spec.row_columns and not rows and not is_row_named:
            spec = replace(spec, acts_on_row=False, row_columns=(), said_columns=spec.row_columns)
        query = state.default_query(None) if spec.queries else None
        return self._decision(action, spec, rows, state.constraint_values(), query)

    def _decision(
        self, action: str, spec: ActionSpec, rows: Iterable[Row], said: dict[str, str], query: Query | None
    ) -> Decision | None:
        """Put a turn together from the first of `rows` that still exist."""
        if not all(column in said for column in spec.said_columns):
            return None
        turn, results = BotTurn(action, {column: said[column] for column in spec.said_columns}), None
        if query is not None:
            if (query := self._with_required(query)) is None:
                return None
            turn, query = replace(turn, query=query, table=query.table), query.filled_from(self.state.slots)
            if any(clause.slot for clause in query.clauses):
                return None
            results = None if action == QUERY_ACTION else self.state.kb.search(query)
        if (phrases := self._phrases(spec, query)) is None:
            return None
        turn = replace(turn, phrases=phrases)
        if spec.says_number:
            latest = self.state.results
            asked, summary = (
                (query, results) if query else (latest.query, None if latest.is_stale else latest.summary)
            )
            if (number := summary.number_for(asked) if summary else None) is None:
                return None
            turn = replace(turn, number=number)
        return self._with_rows(turn, spec, rows) if spec.needs_rows else Decision(turn, (), results, query)

    def _with_required(self, query: Query) -> Query | None:
        """With the slots' clauses that every story has. None if the user asks for another value there."""
        state, clauses = self.state, query.clauses
        for required in self.ontology.required.get(state.schema.table_name(query.table), ()):
            clause = Clause(*required)
            others = [
                each for each in clauses if (each.column, each.operator) == (clause.column, clause.operator)
            ]
            if any(
                identity(each.value) != identity(state.slots.get(clause.slot, ""))
                for each in others
                if each != clause
            ):
                return None
            clauses = (*(each for each in clauses if each not in others), clause)
        return Query(clauses, query.table)

    def _phrases(self, spec: ActionSpec, query: Query | None) -> dict[str, str] | None:
        """The slots that word the filter and the doubt. None if there is nothing for one to say."""
        state, meant, query = self.state, self.state.understanding, query or self.state.results.query
        phrases = {}
        if FILTER in spec.phrases:
            phrases[FILTER] = query_in_words(query, state.kb) if query else ""
        if WORDS in spec.phrases:
            phrases[WORDS] = listed([f"“{words}”" for words in meant.doubted_words], "or") if meant else ""
        if CHOICES in spec.phrases:
            labels = [choice.label for choice in meant.doubt.choices] if meant and meant.doubt else []
            more = [PHRASES["another"]] * (len(labels) > _MOST_CHOICES)
            phrases[CHOICES] = listed(labels[:_MOST_CHOICES] + more, "or")
        return phrases if all(phrases.values()) else None

    def _list_length(self, spec: ActionSpec) -> int:
        asked = self.state.understanding.size if self.state.understanding else 0
        return (asked or spec.list_length) if spec.list_length else 1

    def _with_rows(self, turn: BotTurn, spec: ActionSpec, rows: Iterable[Row]) -> Decision | None:
        rows = list(islice(filter(None, map(self._read_again, rows)), self._list_length(spec)))
        if not rows or not all(column in rows[0].values for column in spec.row_columns):
            return None
        schema = self.state.schema
        table = rows[0].table if len(schema.tables) > 1 else None
        turn = replace(turn, table=table, fingerprints=tuple(map(schema.fingerprint, rows)))
        if spec.list_length:
            return Decision(replace(turn, listed=tuple(row.id for row in rows)), rows)
        if spec.says_facts:
            named = self.state.understanding.rows if self.state.understanding else None
            others = filter(None, map(self._read_again, named[:-1] if named and rows[0] in named else ()))
            if (facts := facts_of(self.state, [*others, rows[0]])) is None:
                return None
            turn = replace(turn, phrases={**turn.phrases, FACTS: facts})
        values = {**turn.values, **{column: rows[0].values[column] for column in spec.row_columns}}
        return Decision(replace(turn, values=values, row=rows[0].id), rows)

    def _read_again(self, row: Row) -> Row | None:
        """The row as its source has it now, unless it is gone, or is on offer and no longer fits."""
        schema, results = self.state.schema, self.state.results
        now = None if row.is_gone else row if row.position is None else self.state.kb.read_again(row)
        if now is None or schema.name_of(now) != schema.name_of(row):
            if row in results.shown or row == self.state.focus.row:
                self._gone = row
            return None
        if now.values != row.values and results.query and results.is_fresh(row):
            return now if self.state.kb.fits(now, results.query) else None
        return now

    def _say_gone(self) -> Decision | None:
        text = self.ontology.texts.get(GONE_RESPONSE)
        values = dict([self.state.schema.name_of(self._gone)]) if self._gone else {}
        can_say = text is not None and set(wording_of([{"text": text}]).columns) <= set(values)
        return Decision(BotTurn(GONE_RESPONSE, values)) if can_say else None
