"""The base class of every architecture: it trains a network, and holds the result."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, lru_cache
from typing import Any, ClassVar

import numpy as np

from rasa_kbmem.backends.knowledge_base import KnowledgeBase
from rasa_kbmem.caching import per_knowledge_base
from rasa_kbmem.dialogue import START, Dialogue, Step
from rasa_kbmem.errors import KBMemError
from rasa_kbmem.nlu.extractor import MentionExtractor
from rasa_kbmem.nlu.words import Splitter
from rasa_kbmem.ontology import Ontology
from rasa_kbmem.prediction.predictor import Predictor
from rasa_kbmem.training.arrays import Batch
from rasa_kbmem.training.batches import batches_per_epoch, deal
from rasa_kbmem.training.graph import Compiled
from rasa_kbmem.training.loop import Trainer, Weights
from rasa_kbmem.training.network import Network
from rasa_kbmem.training.plan import OpenPlan, Plan
from rasa_kbmem.training.settings import Settings
from rasa_kbmem.training.vocabulary import Vocabulary

# Few stories are gone through several times in an epoch, so that a small `epochs:` still learns them.
_FEWEST_UPDATES_PER_EPOCH = 8

Batcher = Callable[[Sequence[Any]], Batch]


class Model(ABC):
    DEFAULTS: ClassVar[Settings]
    BATCH_SIZE: ClassVar[int] = 16
    # Even when the loss is soon low, so that every story is seen.
    FEWEST_EPOCHS: ClassVar[int] = 3
    READS_VECTORS: ClassVar[bool] = False
    READS_PARSES: ClassVar[bool] = False
    KEEPS_NO_ROWS: ClassVar[bool] = False
    HAS_MATCH_TYPES: ClassVar[bool] = False
    # Between the two directions of a recurrent layer.
    HALVES_WIDTH: ClassVar[bool] = False

    def __init__(
        self,
        settings: Settings,
        ontology: Ontology,
        vocabulary: Vocabulary | None = None,
        weights: Weights | None = None,
        notes: dict[str, Any] | None = None,
    ) -> None:
        """`notes` is whatever else the family keeps of its training data, as JSON."""
        self.settings = settings.with_defaults(self.DEFAULTS)
        self.ontology = ontology
        self.vocabulary = vocabulary or Vocabulary()
        self.weights = weights or {}
        self.notes = notes or {}
        # Each is made anew when the knowledge base changes.
        self.extractor = per_knowledge_base(lambda kb: MentionExtractor(kb, self.ontology))
        self.splitter = lru_cache(maxsize=1)(self._splitter)

    @abstractmethod
    def network(self) -> Network: ...

    @abstractmethod
    def predictor(self, kb: KnowledgeBase) -> Predictor:
        """A new conversation."""

    @abstractmethod
    def examples(
        self, extractor: MentionExtractor, dialogues: Sequence[Dialogue], random: np.random.Generator
    ) -> list[Any]:
        """The training examples. The `len` of each is its length, for batching."""

    @abstractmethod
    def batcher(self, extractor: MentionExtractor, random: np.random.Generator) -> Batcher:
        """A function that makes a training batch of examples, with any augmentation."""

    def prefetch(self, predictors: Sequence[Predictor]) -> None:  # noqa: B027
        """Run the network for many conversations in one batch, to save each from running it alone."""

    def warm_up(self, kb: KnowledgeBase) -> None:
        """Trace the network now, so that the first user does not wait for it."""
        predictor = self.predictor(kb)
        predictor.add(Step(START))
        predictor.attention()

    @cached_property
    def predict(self) -> Compiled:
        return Compiled(self.network().predict, self.weights)

    def fit(
        self, dialogues: Sequence[Dialogue], extractor: MentionExtractor, devices: Sequence[str]
    ) -> list[str]:
        """Train, from any present weights. `extractor` comes from `analyse`.

        Returns where the model leaves its own stories. The comparison models and generators do not check.
        """
        _, trainer, batches = self.prepare(dialogues, extractor, devices)
        self.weights = trainer.fit(batches)
        return []

    def prepare(
        self, dialogues: Sequence[Dialogue], extractor: MentionExtractor, devices: Sequence[str]
    ) -> tuple[list[Any], Trainer, Iterator[list[Batch]]]:
        random = np.random.default_rng(self.settings.random_seed)
        extractor = extractor.with_ontology(self.ontology)
        self.vocabulary.frozen = False
        examples = self.examples(extractor, dialogues, random)
        self.vocabulary.frozen = True
        if not examples:
            raise KBMemError(
                f"`architecture: {self.settings.architecture}` needs a story in which the bot replies."
            )
        network = self.network()
        weights = network.initial_weights(random)
        for name, earlier in self.weights.items():
            # New words and actions come after the old ones.
            weights[name][tuple(map(slice, earlier.shape))] = earlier
        plan = self.plan(batches_per_epoch(len(examples), self.batch_size(examples)))
        batches = self.batches(examples, self.batcher(extractor, random), len(devices), random)
        return examples, Trainer(network, weights, plan, devices), batches

    def batch_size(self, examples: Sequence[Any]) -> int:
        return self.BATCH_SIZE

    def plan(self, batches: int) -> Plan:
        if self.settings.epochs:
            updates = self.settings.epochs * max(batches, _FEWEST_UPDATES_PER_EPOCH)
            return Plan(updates, self.settings.learning_rate)
        return OpenPlan.for_data(batches, self.settings.learning_rate, self.FEWEST_EPOCHS)

    def _splitter(self, extractor: MentionExtractor) -> Splitter:
        return Splitter(extractor.matcher, self.notes.get("values", {}))

    def batches(
        self,
        examples: Sequence[Any],
        batch_of: Batcher,
        parts: int,
        random: np.random.Generator,
        stressed: Sequence[int] = (),
    ) -> Iterator[list[Batch]]:
        """One of the `stressed` examples is added to each batch."""
        for dealt in deal(list(map(len, examples)), self.batch_size(examples), random):
            indices = [*dealt, random.choice(stressed)] if stressed else dealt
            # With fewer examples than devices, some are repeated, since every device needs work.
            yield [
                batch_of([examples[at] for at in indices[part::parts] or indices[:1]])
                for part in range(parts)
            ]
