"""What every family of architectures does alike: fitting, and holding the result."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from rasa_kbmem.dialogue import START, Dialogue, Step
from rasa_kbmem.errors import KBMemError
from rasa_kbmem.knowledge.base import KnowledgeBase
from rasa_kbmem.knowledge.live import Source
from rasa_kbmem.learners.follower import Follower
from rasa_kbmem.learners.settings import Settings
from rasa_kbmem.memory.batch import Batch
from rasa_kbmem.memory.inventory import Inventory
from rasa_kbmem.memory.reading.words import Splitter
from rasa_kbmem.memory.utterance import Reader
from rasa_kbmem.memory.vocabulary import Vocabulary
from rasa_kbmem.models.network import Network
from rasa_kbmem.training.batches import batches_per_epoch, deal
from rasa_kbmem.training.graph import Compiled
from rasa_kbmem.training.loop import Trainer, Weights
from rasa_kbmem.training.plan import OpenPlan, Plan

# Few stories are gone through several times in an epoch, so that a small `epochs:` still learns them.
_FEWEST_UPDATES_PER_EPOCH = 8


class Learner(ABC):
    DEFAULTS: ClassVar[Settings]
    BATCH_SIZE: ClassVar[int] = 16
    READS_VECTORS: ClassVar[bool] = False
    HAS_MATCH_TYPES: ClassVar[bool] = False

    def __init__(
        self,
        settings: Settings,
        inventory: Inventory,
        vocabulary: Vocabulary | None = None,
        weights: Weights | None = None,
        notes: dict[str, Any] | None = None,
    ) -> None:
        """`notes` is whatever else the family keeps of its training data, as JSON."""
        self.settings = settings.with_defaults(self.DEFAULTS)
        self.inventory = inventory
        self.vocabulary = vocabulary or Vocabulary()
        self.weights = weights or {}
        self.notes = notes or {}
        self._reader: Reader | None = None
        self._splitter: tuple[Reader, Splitter] | None = None

    @abstractmethod
    def network(self) -> Network: ...

    @abstractmethod
    def follow(self, source: Source, kb: KnowledgeBase) -> Follower:
        """A new conversation, with `kb` as the present state of `source`."""

    @abstractmethod
    def examples(
        self, reader: Reader, dialogues: Sequence[Dialogue], random: np.random.Generator
    ) -> list[Any]:
        """The training examples. The `len` of each is its length, for batching."""

    @abstractmethod
    def batcher(self, random: np.random.Generator) -> Callable[[Sequence[Any]], Batch]:
        """Makes a training batch of examples, with whatever noise the family wants."""

    def foresee(self, followers: Sequence[Follower]) -> None:  # noqa: B027
        """Do for many conversations at once what each would soon do alone. Only an optimisation."""

    def warm_up(self, source: Source) -> None:
        """Trace the network now, so that the first user does not wait for it."""
        follower = self.follow(source, source.current())
        follower.add(Step(START))
        follower.attention()

    @cached_property
    def predict(self) -> Compiled:
        return Compiled(self.network().predict, self.weights)

    def reader(self, kb: KnowledgeBase) -> Reader:
        if self._reader is None or self._reader.kb is not kb:
            self._reader = Reader(kb, self.inventory)
        return self._reader

    def splitter(self, reader: Reader) -> Splitter:
        if self._splitter is None or self._splitter[0] is not reader:
            self._splitter = reader, Splitter(reader.matcher, self.notes.get("values", {}))
        return self._splitter[1]

    def fit(self, dialogues: Sequence[Dialogue], kb: KnowledgeBase, devices: Sequence[str]) -> None:
        """Train, going on from the present weights if there are any."""
        trainer, batches = self.prepare(dialogues, kb, devices)
        self.weights = trainer.fit(batches)

    def prepare(
        self, dialogues: Sequence[Dialogue], kb: KnowledgeBase, devices: Sequence[str]
    ) -> tuple[Trainer, Iterator[list[Batch]]]:
        random = np.random.default_rng(self.settings.random_seed)
        self.vocabulary.frozen = False
        examples = self.examples(self.reader(kb), dialogues, random)
        self.vocabulary.frozen = True
        if not examples:
            raise KBMemError(
                f"`architecture: {self.settings.architecture}` needs a story in which the bot replies."
            )
        network = self.network()
        weights = {name: weight.initial(random) for name, weight in network.weights().items()}
        for name, earlier in self.weights.items():
            # New words and actions come after the old ones.
            weights[name][tuple(map(slice, earlier.shape))] = earlier
        plan = self.plan(batches_per_epoch(len(examples), self.BATCH_SIZE))
        return Trainer(network, weights, plan, devices), self._batches(examples, len(devices), random)

    def plan(self, batches: int) -> Plan:
        if self.settings.epochs:
            updates = self.settings.epochs * max(batches, _FEWEST_UPDATES_PER_EPOCH)
            return Plan(updates, self.settings.learning_rate)
        return OpenPlan.for_data(batches, self.settings.learning_rate)

    def _batches(
        self, examples: Sequence[Any], parts: int, random: np.random.Generator
    ) -> Iterator[list[Batch]]:
        batch_of = self.batcher(random)
        for indices in deal(list(map(len, examples)), self.BATCH_SIZE, random):
            # With fewer examples than devices, some are repeated, since every device needs work.
            yield [
                batch_of([examples[at] for at in indices[part::parts] or indices[:1]])
                for part in range(parts)
            ]
