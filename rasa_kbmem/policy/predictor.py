"""The default policy in one conversation: the network picks an action, and its pointers fill it in."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from math import prod
from typing import TYPE_CHECKING

from rasa_kbmem import story_format
from rasa_kbmem.dialogue import FALLBACK, BotTurn, Step, UserTurn
from rasa_kbmem.limits import MAX_MESSAGE_CHARACTERS
from rasa_kbmem.ontology import ActionSpec
from rasa_kbmem.policy.belief.exchanges import ExchangeLog
from rasa_kbmem.policy.belief.tracker import Reading
from rasa_kbmem.policy.choices import FILTER, ROW, SAY, TABLE, Choice, choices_for
from rasa_kbmem.policy.collating import collate
from rasa_kbmem.policy.decoding import decode
from rasa_kbmem.policy.gold import mark_gold
from rasa_kbmem.policy.guards import Guard, response_to
from rasa_kbmem.policy.mask import passed_on
from rasa_kbmem.policy.memory import Example, Memory
from rasa_kbmem.policy.parsed import narrowed, with_constants
from rasa_kbmem.prediction.predictor import DOUBT, Attention, Decision, Predictor, Probabilities
from rasa_kbmem.schema.query import Query
from rasa_kbmem.schema.tables import Row
from rasa_kbmem.state.dialogue_state import DialogueState
from rasa_kbmem.state.features import ACTION, INTENT, state_features
from rasa_kbmem.state.renewal import renewed
from rasa_kbmem.state.understanding import UNCLEAR
from rasa_kbmem.training.arrays import Batch

if TYPE_CHECKING:
    from rasa_kbmem.policy.model import PolicyModel

_UNSURE, _UNSURE_READING = 0.7, 0.6


@dataclass
class _Found:
    """What has been worked out in one state."""

    state: DialogueState
    network: list[float] | None = None
    ruled_out: list[str] | None = None
    masked: Probabilities | None = None
    pointers: dict[Hashable, list[list[float]]] = field(default_factory=dict)


class PolicyPredictor(Predictor):
    def __init__(self, model: "PolicyModel", memory: Memory) -> None:
        super().__init__(model.ontology)
        self._model, self._memory = model, memory
        # The state to decide in: the real one, or one with the row in focus that a pointer has picked.
        self._view = memory.state
        self._lacking: Row | None = None
        self._cue = ""  # the feature of the latest turn's intent or action
        self._found = _Found(self._view)
        self._log = ExchangeLog(model.ontology)
        # Of the latest message: whether it has text, how the tracker reads it, and the tables asked since.
        self._has_text = False
        self._reading: Reading | None = None
        self._queried: set[str] = set()

    @property
    def state(self) -> DialogueState:
        return self._memory.state

    @property
    def found(self) -> _Found:
        if self._found.state is not self._view:
            self._found = _Found(self._view)
        return self._found

    def question(self, choices: Sequence[Choice] = ()) -> Example:
        return self._memory.question(self._view, choices)

    def decide(self, ruled_out: str | None = None) -> Probabilities:
        self._view, self._lacking = self.state, None
        if self._is_tracked and isinstance(self.steps[-1].turn, UserTurn) and (action := self._owning_up()):
            return {action: DOUBT if action == FALLBACK else 1.0}
        if self._is_tracked and self._due_query():
            probabilities = self._probabilities()
            querying = (a for a in probabilities if self.ontology.spec_of(a).queries and a != ruled_out)
            action = max(querying, key=probabilities.__getitem__, default=None)
            if action and self.fill(action):
                return {action: 1.0}
        return super().decide(ruled_out)

    def renew(self) -> None:
        super().renew()
        self._view = self._memory.state = renewed(self.state)

    def overruling(self, action: str, probabilities: Probabilities) -> str | None:
        if not self.state.parsed or self.state.owned_up:
            return None
        message = next(step.turn for step in reversed(self.steps) if isinstance(step.turn, UserTurn))
        latest = self.steps[-1].turn
        cue = ACTION + latest.action if isinstance(latest, BotTurn) else f"{INTENT}{self.state.parsed.intent}"
        guard = Guard(self.state, self.state.parsed, message, self._model.mask, cue)
        return guard.instead_of(action, probabilities)

    def allows(self, action: str) -> bool:
        return action not in self._ruled_out()

    def probability_of(self, turn: BotTurn) -> float:
        probability = self._probabilities().get(turn.action, 0.0)
        spec = self.ontology.spec_of(turn.action)
        if not spec or not probability:
            return probability
        choices = choices_for(self.state, turn.action, spec)
        mark_gold(choices, self.state, turn, for_training=False)
        offered = {choice.column for choice in choices if choice.kind == FILTER}
        unoffered = sum(clause.column not in offered for clause in turn.query.clauses) if turn.query else 0
        shares = (
            sum(share * bool(option.gold) for share, option in zip(pointer, choice.options, strict=True))
            for choice, pointer in zip(choices, self._point(choices), strict=True)
        )
        # A floor keeps an order among turns that are all wrong: fewer wrong values first.
        return probability * prod(max(share, 1e-12) for share in shares) * 1e-12**unoffered

    def attention(self) -> Attention:
        outputs, heard = self._run(), self.state.history.heard
        hops = range(self._model.settings.hops)
        return Attention(
            [outputs[f"turns{hop}"].ravel().tolist() for hop in hops],
            [outputs[f"cells{hop}"].ravel().tolist()[: len(heard)] for hop in hops],
            list(self.visible),
            [f"{each.mention.column.lstrip('#')}: {each.mention.value}" for each in heard],
        )

    @property
    def _is_tracked(self) -> bool:
        """Whether the belief tracker makes the queries. It leaves wording that stories lack to the parser."""
        is_parsed = self.state.request.is_parsed or self.state.parsed
        return bool(self._model.tracker and self._has_text and not is_parsed)

    def _read(self) -> Reading:
        assert self._model.tracker is not None
        self._reading = self._reading or self._model.tracker.read(self._log.exchanges, self.state.kb)
        return self._reading

    def _due_query(self) -> Query | None:
        """The next of those that the latest message calls for."""
        assert self._model.tracker is not None
        before, after = self._log.exchanges[-1].before, self._read().belief
        return None if self._owning_up() else self._model.tracker.next_query(before, after, self._queried)

    def _owning_up(self) -> str | None:
        """The action for a message that the tracker is unsure of, unless the bot will say back its guess."""
        if self._read().confidence >= _UNSURE_READING:
            return None
        ontology, follows = self.ontology, self._model.mask.follows
        querying = [action for action in ontology.actions if ontology.spec_of(action).queries]
        replies = {reply for action in querying for reply in follows.get(ACTION + action, ())} - {*querying}
        says_back = all(story_format.FILTER in ontology.spec_of(reply).phrases for reply in replies)
        return response_to(UNCLEAR, ontology.texts) or (None if says_back else FALLBACK)

    def _needs_knowledge(self, action: str) -> bool:
        return super()._needs_knowledge(action) or action in self._model.mask.requires

    def _remember(self, step: Step, hidden: bool) -> None:
        if isinstance(step.turn, UserTurn) and self._is_misclassified(step.turn):
            step = replace(step, turn=replace(step.turn, intent=None))
        if isinstance(step.turn, UserTurn):
            self._has_text = 0 < len(step.turn.text or "") <= MAX_MESSAGE_CHARACTERS
            self._reading, self._queried = None, set()
        elif step.turn.query:
            self._queried.add(self.state.schema.table_name(step.turn.query.table))
        if self._model.tracker:
            self._log.add(step.turn)
        self._memory.add(step, hidden)
        self._view = self.state
        if not hidden:
            turn, meant = step.turn, self.state.understanding
            self._cue = (
                ACTION + turn.action if isinstance(turn, BotTurn) else f"{INTENT}{(meant or turn).intent}"
            )

    def _is_misclassified(self, turn: UserTurn) -> bool:
        """Whether an unsure intent comes with a constraint that it never has. The text then decides."""
        is_doubtful = turn.intent in self.ontology.plain_intents and turn.confidence < _UNSURE
        has_text = bool(turn.text) and self.ontology.has_text
        return is_doubtful and has_text and any(m.is_constraint for m in self.state.frame_of(turn).mentions)

    def _is_familiar(self, turn: UserTurn) -> bool:
        known = self._model.known_vectors
        return super()._is_familiar(turn) or bool(known and turn.vector is not None and turn.vector in known)

    def _run(self, choices: Sequence[Choice] = ()) -> Batch:
        return self._model.predict(collate([self.question(choices)], self.ontology.vector_width))

    def _ruled_out(self) -> list[str]:
        if (found := self.found).ruled_out is None:
            features = state_features(self._view)
            found.ruled_out = self._model.mask.ruled_out(features, self._cue, self.state.points_at_row)
        return found.ruled_out

    def _probabilities(self) -> Probabilities:
        if self.found.masked is None:
            self.found.masked = self._masked()
        return dict(self.found.masked)

    def _masked(self) -> Probabilities:
        self._model.prefetch([self])
        probabilities = dict(zip(self.ontology.actions, self.found.network or (), strict=True))
        mask, latest = self._model.mask, self.steps[self.visible[-1]].turn
        if isinstance(latest, UserTurn):
            probabilities = mask.answering(probabilities, self._cue, latest.confidence)
        probabilities = mask.apply(probabilities, self._ruled_out(), self._cue)
        if self._is_tracked and not self._due_query():
            querying = [action for action in probabilities if self.ontology.spec_of(action).queries]
            others = {action: each for action, each in probabilities.items() if action not in querying}
            return passed_on(others, sum(map(probabilities.__getitem__, querying)), others)
        return probabilities

    def _point(self, choices: Sequence[Choice]) -> list[list[float]]:
        if all(len(choice.options) == 1 for choice in choices):
            return [[1.0] for _ in choices]
        key = tuple((*c.features, *((o.prior, *o.features) for o in c.options)) for c in choices)
        if key not in self.found.pointers:
            shares = iter(self._run(choices)["options"].tolist())
            self.found.pointers[key] = [[next(shares) for _ in choice.options] for choice in choices]
        return self.found.pointers[key]

    def _fill(self, action: str, spec: ActionSpec) -> Decision | None:
        if not spec:
            return Decision(BotTurn(action))
        query = self._due_query() if spec.queries and self._is_tracked else None
        pointed = replace(spec, queries=False) if query else spec
        choices = narrowed(choices_for(self._view, action, pointed), self.state)
        chosen = decode(choices, self._point(choices), self._list_length(spec))
        rows: Sequence[Row] = next((outcome.rows for choice, outcome in chosen if choice.kind == ROW), [])
        said = {
            choice.column: outcome[0].value for choice, outcome in chosen if choice.kind == SAY and outcome
        }
        if pointed.queries:
            table = next((outcome for choice, outcome in chosen if choice.kind == TABLE), None)
            columns = {"", *self.state.schema.columns_of(table)}
            clauses = [clause for choice, outcome in chosen if choice.kind == FILTER for clause in outcome]
            if self.state.request.is_parsed:
                clauses = with_constants(self.state, table, clauses)
            query = Query(tuple(clause for clause in clauses if clause.subject in columns), table)
        if rows and not all(column in rows[0].values for column in spec.row_columns):
            self._lacking = rows[0]
        return self._decision(action, spec, rows, said, query)

    def _instead_of(self, action: str, probabilities: Probabilities) -> Probabilities:
        """Pass the probability of an impossible action to the stories' replies for that case."""
        if self._lacking is not None:
            # The row is known but has no such value, and stories may have a reply for just that.
            self._view = replace(self.state, focus=replace(self.state.focus, row=self._lacking))
            self._lacking = None
            probabilities = {other: p for other, p in self._probabilities().items() if other in probabilities}
        stand_ins = self._model.mask.stand_ins(self.ontology.spec_of(action), state_features(self._view))
        return passed_on(
            super()._instead_of(action, probabilities), probabilities.get(action, 0.0), stand_ins
        )
