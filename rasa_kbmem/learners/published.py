"""memN2N and KB-memN2N: they choose among filled-in replies."""

import math
from collections.abc import Callable, Hashable, Sequence
from functools import cached_property, lru_cache
from typing import ClassVar

import numpy as np

from rasa_kbmem.dialogue import LISTEN, START, BotTurn, Dialogue, Step
from rasa_kbmem.knowledge.base import KnowledgeBase
from rasa_kbmem.knowledge.live import Source
from rasa_kbmem.learners.follower import Attention, Reply
from rasa_kbmem.learners.learner import Batcher
from rasa_kbmem.learners.reading import ReadingFollower, ReadingLearner, must_listen
from rasa_kbmem.learners.settings import Settings
from rasa_kbmem.memory.batch import Batch
from rasa_kbmem.memory.implied import spelled_out
from rasa_kbmem.memory.inventory import Use
from rasa_kbmem.memory.reading.candidates import (
    Candidates,
    as_candidate,
    from_dialogue,
    from_knowledge_base,
    key_of_turn,
    shape_of,
)
from rasa_kbmem.memory.reading.lines import BAGS, Page, page_of
from rasa_kbmem.memory.reading.script import Script
from rasa_kbmem.memory.reading.sheets import Sheet, as_bags, stack
from rasa_kbmem.memory.utterance import Reader
from rasa_kbmem.models.memn2n import KBMemN2N, MemN2N
from rasa_kbmem.story_format import slots_of_turn, turn_from_slots
from rasa_kbmem.training.plan import Plan

_EPOCHS, _FEWEST_UPDATES, _MOST_UPDATES = 40, 1_500, 12_000
_MOST_TRIED = 20


class MemN2NLearner(ReadingLearner):
    NETWORK: ClassVar[type[MemN2N]] = MemN2N
    IS_TYPED: ClassVar[bool] = False
    HAS_MATCH_TYPES = True
    DEFAULTS = Settings(width=30, hops=3, learning_rate=1e-3)

    def network(self) -> MemN2N:
        return self.NETWORK(
            len(self.vocabulary), self.settings.width, self.settings.hops, self.settings.match_type
        )

    def follow(self, source: Source, kb: KnowledgeBase) -> "CandidateFollower":
        return CandidateFollower(self, self.script(self.reader(kb)), source)

    @cached_property
    def said(self) -> list[BotTurn]:
        return [turn_from_slots(action, slots) for action, slots in self.notes["said"]]

    @cached_property
    def shapes(self) -> set[Hashable]:
        return set(map(shape_of, self.said))

    @cached_property
    def candidates(self) -> Callable[[Reader], Candidates]:
        return lru_cache(maxsize=1)(self._candidates)

    def _candidates(self, reader: Reader) -> Candidates:
        empty = Candidates(self.inventory, self.splitter(reader), self.vocabulary, self.IS_TYPED)
        return empty.extended([START, *self.said, *from_knowledge_base(reader, self.said)])

    def examples(
        self, reader: Reader, dialogues: Sequence[Dialogue], random: np.random.Generator
    ) -> list[Sheet]:
        self.survey(reader, dialogues)
        golds = [candidate_in(script, turn) for script, turn in self.moments(reader, dialogues)]
        self.notes["said"] = [
            [turn.action, slots_of_turn(turn)] for turn in {key_of_turn(t): t for t in golds}.values()
        ]
        candidates, sheets = self.candidates(reader), []
        for (script, _), gold in zip(self.moments(reader, dialogues), golds, strict=True):
            sheets.append(page_of(script, self.vocabulary, candidates.values, self.IS_TYPED).sheet)
            sheets[-1].arrays["target"] = np.array([candidates.number_of(gold)], np.int32)
        return sheets

    def batcher(self, reader: Reader, random: np.random.Generator) -> Batcher:
        candidates = self.candidates(reader).arrays()
        return lambda sheets: as_bags(stack(sheets), BAGS) | candidates

    def plan(self, batches: int) -> Plan:
        """Adam at a steady rate, as in the paper."""
        fixed = super().plan(batches).updates
        updates = (
            fixed if self.settings.epochs else min(max(_EPOCHS * batches, _FEWEST_UPDATES), _MOST_UPDATES)
        )
        return Plan(updates, self.settings.learning_rate, steady=updates, gradient_limit=40.0)


class KBMemN2NLearner(MemN2NLearner):
    NETWORK = KBMemN2N
    IS_TYPED = True


class CandidateFollower(ReadingFollower):
    def __init__(self, learner: MemN2NLearner, script: Script, source: Source) -> None:
        super().__init__(script, source)
        self._learner = learner
        self._ranking: list[tuple[BotTurn, float]] | None = None

    def chance_of(self, turn: BotTurn) -> float:
        turn = candidate_in(self.script, turn)
        candidates, _, outputs = self._ask(turn)
        # Against listening, which every list has, so that turns which are scored in different lists compare.
        odds = outputs["log_chances"][0, candidates.number_of(turn)] - outputs["log_chances"][0, 0]
        return 0.5 + math.atan(odds) / math.pi

    def attention(self) -> Attention:
        _, page, outputs = self._ask()
        hops = range(self._learner.settings.hops)
        on_story = [outputs[f"story{hop}"][0] for hop in hops]
        on_entities = [outputs[f"entities{hop}"][0] for hop in hops if page.entities]
        return self._attention_by_step(
            [line.step for line in page.story], on_story, page.entities, on_entities
        )

    def _remember(self, step: Step, hidden: bool) -> None:
        super()._remember(step, hidden)
        self._ranking = None

    def _ask(self, *more: BotTurn) -> tuple[Candidates, Page, Batch]:
        learner = self._learner
        candidates = learner.candidates(self.conversation.reader).extended(
            [*from_dialogue(self.conversation, learner.shapes), *more]
        )
        page = page_of(self.script, learner.vocabulary, candidates.values, learner.IS_TYPED)
        return candidates, page, learner.predict(as_bags(stack([page.sheet]), BAGS) | candidates.arrays())

    def _best(self) -> list[tuple[BotTurn, float]]:
        if self._ranking is None:
            candidates, _, outputs = self._ask()
            scores = outputs["log_chances"][0]
            best = np.argpartition(-scores, min(_MOST_TRIED, len(scores)) - 1)[:_MOST_TRIED]
            self._ranking = [
                (candidates.turns[at], math.exp(scores[at])) for at in best[np.argsort(-scores[best])]
            ]
        return self._ranking

    def _chances(self) -> dict[str, float]:
        if must_listen(self.script):
            return {LISTEN: 1.0}
        best = {turn.action: chance for turn, chance in reversed(self._best())}
        return {action: chance / sum(best.values()) for action, chance in best.items()}

    def _fill(self, action: str, use: Use) -> Reply | None:
        for turn in (
            turn for turn, _ in self._best() if turn.action == action and (turn.values or turn.query)
        ):
            of_row = {column: turn.values.get(column, "") for column in use.row_columns}
            rows = self.conversation.rows_with(of_row) if of_row else self.conversation.rows_in(turn, use)
            if reply := self._reply(action, use, rows, dict(turn.values), turn.query):
                return reply
        return self._fill_plainly(action, use)


def candidate_in(script: Script, turn: BotTurn) -> BotTurn:
    use = script.conversation.inventory.use_of(turn.action)
    return as_candidate(spelled_out(script.conversation, turn), use)
