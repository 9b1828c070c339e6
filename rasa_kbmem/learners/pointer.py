"""The default model: an action, and a pointer for each thing that the action needs."""

from collections.abc import Sequence
from copy import copy
from dataclasses import asdict, replace
from functools import cached_property
from math import prod

import numpy as np

from rasa_kbmem.dialogue import BotTurn, Dialogue, Step, UserTurn
from rasa_kbmem.knowledge.base import KnowledgeBase
from rasa_kbmem.knowledge.live import Source
from rasa_kbmem.knowledge.query import Query, Row
from rasa_kbmem.learners.follower import Attention, Follower, Reply
from rasa_kbmem.learners.learner import Batcher, Learner
from rasa_kbmem.learners.settings import Settings
from rasa_kbmem.memory.batch import Batch
from rasa_kbmem.memory.features import VALUE, state_features
from rasa_kbmem.memory.inventory import Use
from rasa_kbmem.memory.pointing.choices import FILTER, ROW, SAY, TABLE, Choice, choices_for
from rasa_kbmem.memory.pointing.collating import collate
from rasa_kbmem.memory.pointing.example import Encoder, Example, Memory
from rasa_kbmem.memory.pointing.gold import mark_gold
from rasa_kbmem.memory.pointing.joining import joined_dialogues
from rasa_kbmem.memory.pointing.moments import moments_in, type_of
from rasa_kbmem.memory.pointing.noise import Noise
from rasa_kbmem.memory.pointing.patterns import Patterns, branching_types
from rasa_kbmem.memory.pointing.settling import settle
from rasa_kbmem.memory.pointing.vicinity import Vicinity
from rasa_kbmem.memory.utterance import Reader
from rasa_kbmem.models.kbmem import KBMem

# Larger sets show by themselves what matters, and what follows what.
_FEW_STORIES = 300


class PointerLearner(Learner):
    READS_VECTORS = True
    DEFAULTS = Settings(width=48, hops=2, learning_rate=8e-3)

    def network(self) -> KBMem:
        return KBMem(
            len(self.vocabulary),
            len(self.inventory.actions),
            self.settings.width,
            self.settings.hops,
            self.inventory.vector_width,
        )

    def follow(self, source: Source, kb: KnowledgeBase) -> "PointerFollower":
        return PointerFollower(self, Memory(self.encoder, self.reader(kb)), source)

    def examples(
        self, reader: Reader, dialogues: Sequence[Dialogue], random: np.random.Generator
    ) -> list[Example]:
        if self.inventory.vector_width:
            self.notes["vicinity"] = Vicinity.of(dialogues, random).as_json()
        examples = [self.encoder.encode(reader, dialogue) for dialogue in dialogues]
        self.notes |= {"patterns": {}, "has_few_stories": len(dialogues) <= _FEW_STORIES}
        if self.notes["has_few_stories"]:
            moments = list(moments_in(examples, self.vocabulary.names, self.inventory.actions))
            self.notes["patterns"] = asdict(Patterns.of(moments, self.inventory.uses))
            examples += [
                self.encoder.encode(reader, each) for each in joined_dialogues(reader, dialogues, random)
            ]
            branching = branching_types(moments)
            values = (name for name in self.vocabulary.names if name.startswith(VALUE))
            self.vocabulary.retire({name for name in values if type_of(name) not in branching})
        return examples

    def batcher(self, reader: Reader, random: np.random.Generator) -> Batcher:
        noise = Noise(self.vocabulary, random, self.notes["has_few_stories"])
        return lambda examples: noise(collate(examples, self.inventory.vector_width))

    @cached_property
    def encoder(self) -> Encoder:
        return Encoder(self.vocabulary, self.inventory.actions)

    @cached_property
    def patterns(self) -> Patterns:
        return Patterns(**self.notes["patterns"])

    @cached_property
    def vicinity(self) -> Vicinity | None:
        return Vicinity.from_json(self.notes["vicinity"]) if "vicinity" in self.notes else None


class PointerFollower(Follower):
    def __init__(self, learner: PointerLearner, memory: Memory, source: Source) -> None:
        super().__init__(memory.conversation, source)
        self._learner = learner
        self._memory = memory
        # The memory to ask: this one, or a view of it in which another row is meant.
        self._view = memory
        self._lacking: Row | None = None
        self._message, self._action = UserTurn(), ""  # the latest message, and the latest action since

    def decide(self, ruled_out: str | None = None) -> dict[str, float]:
        self._view, self._lacking = self._memory, None
        return super().decide(ruled_out)

    def chance_of(self, turn: BotTurn) -> float:
        chance = self._chances().get(turn.action, 0.0)
        use = self.inventory.use_of(turn.action)
        if not use or not chance:
            return chance
        choices = choices_for(self.conversation, turn.action, use)
        mark_gold(choices, self.conversation, turn, use, exactly=True)
        offered = {choice.column for choice in choices if choice.kind == FILTER}
        unoffered = sum(c.column not in offered for c in turn.query.conditions) if turn.query else 0
        shares = (
            sum(share * bool(option.gold) for share, option in zip(pointer, choice.options, strict=True))
            for choice, pointer in zip(choices, self._point(choices), strict=True)
        )
        # A floor keeps an order among turns that are all wrong: fewer wrong values first.
        return chance * prod(max(share, 1e-12) for share in shares) * 1e-12**unoffered

    def attention(self) -> Attention:
        outputs, cells = self._ask(), self.conversation.cells
        hops = range(self._learner.settings.hops)
        return Attention(
            [outputs[f"turns{hop}"].ravel().tolist() for hop in hops],
            [outputs[f"cells{hop}"].ravel().tolist()[: len(cells)] for hop in hops],
            list(self.visible),
            [f"{cell.mention.column.lstrip('#')}: {cell.mention.value}" for cell in cells],
        )

    def _remember(self, step: Step, hidden: bool) -> None:
        turn = step.turn
        if isinstance(turn, UserTurn) and not hidden:
            turn = replace(turn, intent=None) if self._is_misclassified(turn) else turn
            step, self._message, self._action = replace(step, turn=turn), turn, ""
        elif isinstance(turn, BotTurn) and not hidden:
            self._action = turn.action
        self._memory.add(step, hidden)
        self._view = self._memory

    def _is_misclassified(self, turn: UserTurn) -> bool:
        """A wish with an intent that never has one in stories. The text then decides."""
        is_wishless = self.inventory.has_text and turn.intent in self._learner.patterns.wishless_intents
        return bool(
            is_wishless and turn.text and any(m.is_wish for m in self.conversation.read(turn).mentions)
        )

    def _is_familiar(self, turn: UserTurn) -> bool:
        vicinity = self._learner.vicinity
        return super()._is_familiar(turn) or bool(
            vicinity and turn.vector is not None and turn.vector in vicinity
        )

    def _ask(self, choices: Sequence[Choice] = ()) -> Batch:
        return self._learner.predict(collate([self._view.question(choices)], self.inventory.vector_width))

    def _chances(self) -> dict[str, float]:
        chances = dict(zip(self.inventory.actions, self._ask()["actions"][0].tolist(), strict=True))
        if not self._learner.notes["patterns"]:
            return chances
        state = state_features(self._view.conversation)
        return self._learner.patterns.correct(
            chances, self._message, self._action, state, self.conversation.points_at_row
        )

    def _point(self, choices: Sequence[Choice]) -> list[list[float]]:
        shares = iter(self._ask(choices)["options"].tolist())
        return [[next(shares) for _ in choice.options] for choice in choices]

    def _fill(self, action: str, use: Use) -> Reply | None:
        if not use:
            return Reply(BotTurn(action))
        choices = choices_for(self._view.conversation, action, use)
        chosen = settle(choices, self._point(choices), use.list_length or 1)
        rows: Sequence[Row] = next((outcome.rows for choice, outcome in chosen if choice.kind == ROW), [])
        said = {choice.column: outcome.value for choice, outcome in chosen if choice.kind == SAY and outcome}
        query = None
        if use.queries:
            table = next((outcome for choice, outcome in chosen if choice.kind == TABLE), None)
            columns = self.inventory.tables[table] if table else self.inventory.kinds
            wanted = (outcome for choice, outcome in chosen if choice.kind == FILTER and outcome)
            query = Query(tuple(condition for condition in wanted if condition.column in columns), table)
        if rows and not all(column in rows[0].values for column in use.row_columns):
            self._lacking = rows[0]
        return self._reply(action, use, rows, said, query)

    def _instead_of(self, action: str, chances: dict[str, float]) -> dict[str, float]:
        if self._lacking is not None:
            # The row is known but has no such value, and stories may have a reply for just that.
            self._view = copy(self._memory)
            self._view.conversation = copy(self.conversation)
            self._view.conversation.meant, self._lacking = self._lacking, None
            chances = {other: chance for other, chance in self._chances().items() if other in chances}
        rest = super()._instead_of(action, chances)
        use, state = self.inventory.use_of(action), state_features(self._view.conversation)
        return self._learner.patterns.pass_on(rest, chances.get(action, 0.0), use, state)
