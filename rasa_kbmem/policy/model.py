"""Trains the default policy, and holds the result."""

from collections.abc import Sequence
from dataclasses import asdict
from functools import cached_property
from statistics import fmean

import numpy as np

from rasa_kbmem.backends.knowledge_base import KnowledgeBase
from rasa_kbmem.dialogue import Dialogue
from rasa_kbmem.nlu.extractor import MentionExtractor
from rasa_kbmem.policy.augmentation import Augmentation
from rasa_kbmem.policy.belief.exchanges import Exchange, slots_to_track
from rasa_kbmem.policy.belief.tracker import BeliefTracker
from rasa_kbmem.policy.collating import collate
from rasa_kbmem.policy.joining import joined_dialogues
from rasa_kbmem.policy.known_vectors import KnownVectors
from rasa_kbmem.policy.mask import ActionMask
from rasa_kbmem.policy.memory import Encoder, Example, Memory
from rasa_kbmem.policy.network import KBMem
from rasa_kbmem.policy.predictor import PolicyPredictor
from rasa_kbmem.policy.self_test import MOST_FAILURES, failed_stories
from rasa_kbmem.policy.value_features import telling_types, type_of
from rasa_kbmem.prediction.model import Batcher, Model
from rasa_kbmem.prediction.predictor import Predictor
from rasa_kbmem.state.features import VALUE
from rasa_kbmem.training.batches import batches_per_epoch
from rasa_kbmem.training.loop import Trainer, Weights
from rasa_kbmem.training.plan import Plan
from rasa_kbmem.training.settings import Settings
from rasa_kbmem.training.vocabulary import Vocabulary

# Larger sets show by themselves what matters, and what follows what.
_FEW_STORIES = 300
# The turns in a batch, for each action. With far fewer, each comes up so seldom that the loss never falls.
_TURNS_PER_ACTION = 0.4
# Begins the names of the belief tracker's weights.
_TRACKER = "tracker/"
_RARE, _FEWEST_MORE_UPDATES = 0.05, 80


class PolicyModel(Model):
    READS_VECTORS = READS_PARSES = KEEPS_NO_ROWS = True
    FEWEST_EPOCHS = 0
    DEFAULTS = Settings(width=48, hops=2, learning_rate=8e-3)

    def network(self) -> KBMem:
        ontology, settings = self.ontology, self.settings
        return KBMem(
            len(self.vocabulary), len(ontology.actions), settings.width, settings.hops, ontology.vector_width
        )

    def predictor(self, kb: KnowledgeBase) -> PolicyPredictor:
        return PolicyPredictor(self, Memory(self.encoder, self.extractor(kb)))

    def examples(
        self, extractor: MentionExtractor, dialogues: Sequence[Dialogue], random: np.random.Generator
    ) -> list[Example]:
        if self.ontology.vector_width:
            self.notes["known_vectors"] = KnownVectors.of(dialogues, random).as_json()
        self.notes["has_few_stories"] = len(dialogues) <= _FEW_STORIES
        # With a belief tracker, the pointers make only the queries of the parser's messages, and these are
        # few where stories are many.
        learns_queries = self.notes["has_few_stories"] or "tracker" not in self.notes
        examples = [self.encoder.encode(extractor, dialogue, learns_queries) for dialogue in dialogues]
        self.notes["mask"] = asdict(ActionMask.of(examples, self.vocabulary.names, self.ontology))
        if self.notes["has_few_stories"]:
            telling = telling_types(examples, self.vocabulary.names)
            examples += [
                self.encoder.encode(extractor, each)
                for each in joined_dialogues(extractor, dialogues, random)
            ]
            values = (name for name in self.vocabulary.names if name.startswith(VALUE))
            self.vocabulary.retire({name for name in values if type_of(name) not in telling})
        return examples

    def batch_size(self, examples: Sequence[Example]) -> int:
        turns = _TURNS_PER_ACTION * len(self.ontology.actions)
        return max(self.BATCH_SIZE, round(turns / fmean(map(len, examples))))

    def batcher(self, extractor: MentionExtractor, random: np.random.Generator) -> Batcher:
        augment = Augmentation(self.vocabulary, random, self.notes["has_few_stories"])
        return lambda examples: augment(collate(examples, self.ontology.vector_width))

    def prefetch(self, predictors: Sequence[Predictor]) -> None:
        if waiting := [p for p in predictors if isinstance(p, PolicyPredictor) and p.found.network is None]:
            outputs = self.predict(collate([each.question() for each in waiting], self.ontology.vector_width))
            for predictor, probabilities in zip(waiting, outputs["actions"].tolist(), strict=True):
                predictor.found.network = probabilities

    def fit(
        self, dialogues: Sequence[Dialogue], extractor: MentionExtractor, devices: Sequence[str]
    ) -> list[str]:
        """A large set is left as soon as the loss is low. Training goes on if some story is then wrong."""
        tracker = self._fit_tracker(dialogues, extractor.kb, devices)
        self.weights = {name: each for name, each in self.weights.items() if not name.startswith(_TRACKER)}
        examples, trainer, batches = self.prepare(dialogues, extractor, devices)
        self.weights = trainer.fit(batches) | tracker
        failed = failed_stories(self, extractor.kb, dialogues, examples)
        may_go_on = not (self.settings.epochs or self.notes["has_few_stories"] or tracker)
        if failed and may_go_on and self._go_on(trainer, examples, list(failed), extractor, len(devices)):
            failed = failed_stories(self, extractor.kb, dialogues, examples)
        return list(failed.values())

    def _go_on(
        self,
        trainer: Trainer,
        examples: Sequence[Example],
        failed: list[int],
        extractor: MentionExtractor,
        parts: int,
    ) -> bool:
        """Trains on, to the usual fewest epochs, stressing the `failed`. Returns whether it has."""
        # Where many stories fail, people's replies vary, and none is worth more than another.
        stressed = failed if len(failed) < min(MOST_FAILURES, _RARE * len(examples)) else []
        usual = Model.FEWEST_EPOCHS * batches_per_epoch(len(examples), self.batch_size(examples))
        if not stressed and trainer.updates_made >= usual:
            return False
        random = np.random.default_rng(self.settings.random_seed + 1)
        trainer.plan = Plan(
            max(usual - trainer.updates_made, _FEWEST_MORE_UPDATES), self.settings.learning_rate / 2
        )
        self.weights = trainer.fit(
            self.batches(examples, self.batcher(extractor, random), parts, random, stressed)
        )
        del self.predict  # it holds the earlier weights
        return True

    def _fit_tracker(
        self, dialogues: Sequence[Dialogue], kb: KnowledgeBase, devices: Sequence[str]
    ) -> Weights:
        """Its weights, if stories call for one. Finetuning on stories that do not keeps the earlier one."""
        if not (slots := slots_to_track(dialogues, self.ontology)):
            return {name: each for name, each in self.weights.items() if name.startswith(_TRACKER)}
        tracker = BeliefTracker(self.ontology, slots, Vocabulary(), {})
        tracker.fit(dialogues, kb, devices, self.settings)
        self.notes["tracker"] = tracker.as_json()
        return {_TRACKER + name: each for name, each in tracker.weights.items()}

    @cached_property
    def tracker(self) -> BeliefTracker | None:
        weights = {
            n.removeprefix(_TRACKER): each for n, each in self.weights.items() if n.startswith(_TRACKER)
        }
        return BeliefTracker.from_json(self.notes["tracker"], self.ontology, weights) if weights else None

    def warm_up(self, kb: KnowledgeBase) -> None:
        super().warm_up(kb)
        if self.tracker:
            self.tracker.read([Exchange("", "", {}, {}, "")], kb)

    @cached_property
    def encoder(self) -> Encoder:
        return Encoder(self.vocabulary, self.ontology.actions)

    @cached_property
    def mask(self) -> ActionMask:
        return ActionMask(**self.notes["mask"])

    @cached_property
    def known_vectors(self) -> KnownVectors | None:
        return KnownVectors.from_json(self.notes["known_vectors"]) if "known_vectors" in self.notes else None
