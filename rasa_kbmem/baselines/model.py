"""memN2N and KB-memN2N: they choose among filled-in replies."""

import math
from collections.abc import Callable, Hashable, Sequence
from functools import cached_property, lru_cache
from typing import ClassVar

import numpy as np

from rasa_kbmem.backends.knowledge_base import KnowledgeBase
from rasa_kbmem.baselines.candidates import (
    Candidates,
    as_candidate,
    from_dialogue,
    from_knowledge_base,
    key_of_turn,
    shape_of,
)
from rasa_kbmem.baselines.features import BAGS, Page, page_of
from rasa_kbmem.baselines.network import KBMemN2N, MemN2N
from rasa_kbmem.dialogue import LISTEN, START, BotTurn, Dialogue, Step
from rasa_kbmem.nlu.extractor import MentionExtractor
from rasa_kbmem.ontology import ActionSpec
from rasa_kbmem.prediction.model import Batcher
from rasa_kbmem.prediction.predictor import Attention, Decision
from rasa_kbmem.prediction.word_model import WordModel, WordPredictor, must_listen
from rasa_kbmem.state.implied import spelled_out
from rasa_kbmem.state.rows import rows_in, rows_with
from rasa_kbmem.state.script import Script
from rasa_kbmem.story_format import slots_of_turn, turn_from_slots
from rasa_kbmem.training.arrays import Arrays, Batch, as_bags, stack
from rasa_kbmem.training.plan import Plan
from rasa_kbmem.training.settings import Settings

_EPOCHS, _FEWEST_UPDATES, _MOST_UPDATES = 40, 1_500, 12_000
_MOST_TRIED = 20


class MemN2NModel(WordModel):
    NETWORK: ClassVar[type[MemN2N]] = MemN2N
    IS_TYPED: ClassVar[bool] = False
    HAS_MATCH_TYPES = True
    DEFAULTS = Settings(width=30, hops=3, learning_rate=1e-3)

    def network(self) -> MemN2N:
        return self.NETWORK(
            len(self.vocabulary), self.settings.width, self.settings.hops, self.settings.match_type
        )

    def predictor(self, kb: KnowledgeBase) -> "CandidatePredictor":
        return CandidatePredictor(self, self.script(self.extractor(kb)))

    @cached_property
    def said(self) -> list[BotTurn]:
        return [turn_from_slots(action, slots) for action, slots in self.notes["said"]]

    @cached_property
    def shapes(self) -> set[Hashable]:
        return set(map(shape_of, self.said))

    @cached_property
    def candidates(self) -> Callable[[MentionExtractor], Candidates]:
        return lru_cache(maxsize=1)(self._candidates)

    def _candidates(self, extractor: MentionExtractor) -> Candidates:
        empty = Candidates(self.ontology, self.splitter(extractor), self.vocabulary, self.IS_TYPED)
        return empty.extended([START, *self.said, *from_knowledge_base(extractor, self.said)])

    def examples(
        self, extractor: MentionExtractor, dialogues: Sequence[Dialogue], random: np.random.Generator
    ) -> list[Arrays]:
        self.analyse(extractor, dialogues)
        golds = [candidate_in(script, turn) for script, turn in self.moments(extractor, dialogues)]
        self.notes["said"] = [
            [turn.action, slots_of_turn(turn)] for turn in {key_of_turn(t): t for t in golds}.values()
        ]
        candidates, examples = self.candidates(extractor), []
        for (script, _), gold in zip(self.moments(extractor, dialogues), golds, strict=True):
            examples.append(page_of(script, self.vocabulary, candidates.values, self.IS_TYPED).inputs)
            examples[-1].arrays["target"] = np.array([candidates.number_of(gold)], np.int32)
        return examples

    def batcher(self, extractor: MentionExtractor, random: np.random.Generator) -> Batcher:
        candidates = self.candidates(extractor).arrays()
        return lambda examples: as_bags(stack(examples), BAGS) | candidates

    def plan(self, batches: int) -> Plan:
        """Adam at a steady rate, as in the paper."""
        fixed = super().plan(batches).updates
        updates = (
            fixed if self.settings.epochs else min(max(_EPOCHS * batches, _FEWEST_UPDATES), _MOST_UPDATES)
        )
        return Plan(updates, self.settings.learning_rate, steady=updates, gradient_limit=40.0)


class KBMemN2NModel(MemN2NModel):
    NETWORK = KBMemN2N
    IS_TYPED = True


class CandidatePredictor(WordPredictor):
    def __init__(self, model: MemN2NModel, script: Script) -> None:
        super().__init__(script)
        self._model = model
        self._ranking: list[tuple[BotTurn, float]] | None = None

    def probability_of(self, turn: BotTurn) -> float:
        turn = candidate_in(self.script, turn)
        candidates, _, outputs = self._ask(turn)
        # Against listening, which every list has, so that turns which are scored in different lists compare.
        odds = outputs["log_chances"][0, candidates.number_of(turn)] - outputs["log_chances"][0, 0]
        return 0.5 + math.atan(odds) / math.pi

    def attention(self) -> Attention:
        _, page, outputs = self._ask()
        hops = range(self._model.settings.hops)
        on_story = [outputs[f"story{hop}"][0] for hop in hops]
        on_entities = [outputs[f"entities{hop}"][0] for hop in hops if page.entities]
        return self._attention_by_step(
            [line.step for line in page.story], on_story, page.entities, on_entities
        )

    def _remember(self, step: Step, hidden: bool) -> None:
        super()._remember(step, hidden)
        self._ranking = None

    def _ask(self, *more: BotTurn) -> tuple[Candidates, Page, Batch]:
        model = self._model
        candidates = model.candidates(self.state.extractor).extended(
            [*from_dialogue(self.state, model.shapes), *more]
        )
        page = page_of(self.script, model.vocabulary, candidates.values, model.IS_TYPED)
        return candidates, page, model.predict(as_bags(stack([page.inputs]), BAGS) | candidates.arrays())

    def _best(self) -> list[tuple[BotTurn, float]]:
        if self._ranking is None:
            candidates, _, outputs = self._ask()
            scores = outputs["log_chances"][0]
            best = np.argpartition(-scores, min(_MOST_TRIED, len(scores)) - 1)[:_MOST_TRIED]
            self._ranking = [
                (candidates.turns[at], math.exp(scores[at])) for at in best[np.argsort(-scores[best])]
            ]
        return self._ranking

    def _probabilities(self) -> dict[str, float]:
        if must_listen(self.script):
            return {LISTEN: 1.0}
        best = {turn.action: probability for turn, probability in reversed(self._best())}
        return {action: probability / sum(best.values()) for action, probability in best.items()}

    def _fill(self, action: str, spec: ActionSpec) -> Decision | None:
        for turn in (
            turn for turn, _ in self._best() if turn.action == action and (turn.values or turn.query)
        ):
            of_row = {column: turn.values.get(column, "") for column in spec.row_columns}
            rows = rows_with(self.state, of_row) if of_row else rows_in(self.state, turn)
            if reply := self._decision(action, spec, rows, dict(turn.values), turn.query):
                return reply
        return self._fill_by_default(action, spec)


def candidate_in(script: Script, turn: BotTurn) -> BotTurn:
    spec = script.state.ontology.spec_of(turn.action)
    return as_candidate(spelled_out(script.state, turn), spec)
