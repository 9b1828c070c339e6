"""Trains the belief tracker, and gives the queries that it asks for."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import asdict
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from rasa_kbmem.backends.knowledge_base import KnowledgeBase
from rasa_kbmem.backends.sql import allows
from rasa_kbmem.caching import per_knowledge_base
from rasa_kbmem.dialogue import Dialogue
from rasa_kbmem.nlu.language import language
from rasa_kbmem.ontology import Ontology
from rasa_kbmem.policy.belief.exchanges import ANY_VALUE, Belief, Exchange, Slot, exchanges_in
from rasa_kbmem.policy.belief.features import BAGS, SPELLING, Featurizer, spelling_of
from rasa_kbmem.policy.belief.linking import ValueLinker
from rasa_kbmem.policy.belief.network import BeliefNetwork
from rasa_kbmem.policy.belief.words import common_words, tokens_in
from rasa_kbmem.schema.column import TEXTUAL
from rasa_kbmem.schema.query import ANY, Clause, Query
from rasa_kbmem.state.features import VALUE
from rasa_kbmem.training.arrays import Arrays, Batch, as_bags, dropout_inputs, stack
from rasa_kbmem.training.batches import deal
from rasa_kbmem.training.graph import Compiled
from rasa_kbmem.training.loop import Trainer, Weights
from rasa_kbmem.training.plan import Plan
from rasa_kbmem.training.settings import Settings
from rasa_kbmem.training.vocabulary import PADDING, UNKNOWN, Vocabulary

_BATCH_SIZE, _LEARNING_RATE = 48, 2.5e-3
# The updates are this many times the square root of the number of exchanges, or enough for these epochs.
_UPDATES, _FEWEST_EPOCHS = 25, 7
# The ensemble has as many members as these updates allow in all.
_MOST_MEMBERS, _UPDATES_IN_ALL = 3, 17_000
# Fewer stories are gone through more often, and need more noise. These rates are for 24 epochs.
_DROPOUT, _FORGET_WORD, _FORGET_VALUE_WORD, _USUAL_EPOCHS = 0.45, 0.12, 0.3, 24
_MOST_NOISE = 0.5
# Past that many epochs, large scores are penalised too.
_PENALTY = 0.003
# The chances that a word with no spelling loses its vector too, and that an option loses its value.
_FORGET_VECTOR, _FORGET_VALUE = 0.5, 0.5
_MOST_VALUES = 5_000


class Reading(NamedTuple):
    belief: Belief
    # The probability of the value that is least sure.
    confidence: float


class BeliefTracker:
    def __init__(
        self,
        ontology: Ontology,
        slots: Sequence[Slot],
        vocabulary: Vocabulary,
        weights: Weights,
        trust: float = 1.0,
    ) -> None:
        """`trust` is how much the options' priors count."""
        self._ontology, self._slots, self._vocabulary, self.weights = ontology, slots, vocabulary, weights
        self._trust = trust
        self._featurizer = per_knowledge_base(self._new_featurizer)

    @classmethod
    def from_json(cls, stored: Mapping[str, Any], ontology: Ontology, weights: Weights) -> "BeliefTracker":
        slots = [Slot(**each) for each in stored["slots"]]
        return cls(ontology, slots, Vocabulary(stored["vocabulary"], frozen=True), weights, stored["trust"])

    def as_json(self) -> dict[str, Any]:
        return {
            "slots": list(map(asdict, self._slots)),
            "vocabulary": self._vocabulary.names,
            "trust": self._trust,
        }

    def fit(
        self, dialogues: Sequence[Dialogue], kb: KnowledgeBase, devices: Sequence[str], settings: Settings
    ) -> None:
        told, random = (
            [exchanges_in(each.steps, self._ontology) for each in dialogues],
            np.random.default_rng(settings.random_seed),
        )
        tokens = Counter(token for each in told for e in each for token in tokens_in(f"{e.bot} {e.user}")[0])
        spellings: Counter[str] = Counter()
        for token, count in tokens.items():
            spellings.update(dict.fromkeys(spelling_of(token), count))
        self._vocabulary.ids(name for name, count in spellings.items() if count > 1)
        featurizer = self._featurizer(kb)
        examples = [
            featurizer.encode(each[: at + 1])[0] for each in told for at in range(len(each)) if each[at].user
        ]
        self._vocabulary.frozen = True
        batches = len(examples) / _BATCH_SIZE
        plan = Plan(round(max(_UPDATES * len(examples) ** 0.5, _FEWEST_EPOCHS * batches)), _LEARNING_RATE)
        repetition = plan.updates / batches / _USUAL_EPOCHS
        # Many stories know better than the priors, and would only have to undo them.
        self._trust = min(1.0, repetition) ** 2
        members = min(_MOST_MEMBERS, max(1, _UPDATES_IN_ALL // plan.updates))
        network = BeliefNetwork(len(self._vocabulary), 2 * settings.width, members)
        self.weights = Trainer(network, network.initial_weights(random), plan, devices[:1]).fit(
            self._batches(examples, featurizer, repetition, random)
        )

    def read(self, exchanges: Sequence[Exchange], kb: KnowledgeBase) -> Reading:
        """The belief after the last one. The options that give one value add up."""
        featurizer = self._featurizer(kb)
        inputs, options = featurizer.encode(exchanges)
        batch = self._finished(stack([inputs]), featurizer, 0.0, np.zeros(2))
        (probabilities,) = self._predict(batch)["probabilities"].tolist()
        totals: list[dict[str, float]] = [defaultdict(float) for _ in self._slots]
        for number, shares in enumerate(probabilities):
            for value, share in zip(featurizer.fixed_values(number, exchanges[-1]), shares, strict=False):
                totals[number][value] += share
        for at, option in enumerate(options, featurizer.width):
            totals[option.slot][option.value] += probabilities[option.slot][at]
        values = [max(each, key=each.__getitem__) for each in totals]
        belief = {slot.key: value for slot, value in zip(self._slots, values, strict=True) if value}
        return Reading(belief, min(max(each.values()) for each in totals))

    def next_query(self, asked: Belief, wanted: Belief, done: Collection[str]) -> Query | None:
        """For the first table, those `done` aside, whose open query is not the wanted one."""
        keys = sorted({key for key, _ in asked.items() ^ wanted.items()})
        table = next((table for table, _ in keys if table not in done), None)
        if table is None:
            return None
        own = (slot for slot in self._slots if slot.table == table and slot.key in wanted)
        clauses = tuple(self._clause(slot, wanted[slot.key]) for slot in own)
        return Query(clauses, table if len(self._ontology.schema.tables) > 1 else None)

    def _clause(self, slot: Slot, value: str) -> Clause:
        if value == ANY_VALUE:
            return Clause(slot.column, ANY, "true")
        clause, column = (
            Clause(slot.column, slot.operator, value),
            self._ontology.schema.columns_of(slot.table).get(slot.column),
        )
        return clause if column is None or allows(column, clause) else Clause(slot.column, "eq", value)

    @cached_property
    def _predict(self) -> Compiled:
        tables = [each for name, each in self.weights.items() if name.endswith("embeddings")]
        return Compiled(
            BeliefNetwork(len(self._vocabulary), tables[0].shape[1], len(tables)).predict, self.weights
        )

    def _new_featurizer(self, kb: KnowledgeBase) -> Featurizer:
        """It also finds the values that the knowledge base has now, and that no story had."""
        values = []
        for slot in self._slots:
            table = kb.tables.get(slot.table)
            column = table and table.schema.columns.get(slot.column)
            is_listed = table and column and column.type in TEXTUAL and slot.column in table.values
            cells = (
                table.distinct(slot.column)
                if table and is_listed and len(table.values[slot.column].hashes) <= _MOST_VALUES
                else ()
            )
            values.append([*slot.values, *cells])
        return Featurizer(
            self._slots, ValueLinker(values, language(self._ontology.lexicon.language)), self._vocabulary
        )

    def _batches(
        self,
        examples: Sequence[Arrays],
        featurizer: Featurizer,
        repetition: float,
        random: np.random.Generator,
    ) -> Iterator[list[Batch]]:
        """Words and values are forgotten at random, so that new ones work too."""
        is_value = np.array([name.startswith(VALUE) for name in self._vocabulary.names])
        strength = repetition**0.5
        rates = _DROPOUT * repetition, _FORGET_WORD * strength, _FORGET_VALUE_WORD * strength
        dropout, of_words, of_values = (min(_MOST_NOISE, rate) for rate in rates)
        for indices in deal(list(map(len, examples)), _BATCH_SIZE, random):
            batch = stack([examples[at] for at in indices])
            tokens, options = batch["tokens"], batch["options"]
            is_linked = tokens[..., SPELLING + 1 :].any(axis=2)
            is_lost = random.random(is_linked.shape) < np.where(is_linked, of_values, of_words)
            tokens[is_lost & tokens[..., SPELLING:].any(axis=2), :SPELLING] = UNKNOWN
            batch["words"][is_lost & (random.random(is_lost.shape) < _FORGET_VECTOR)] = 0
            options[is_value[options] & (random.random(options.shape) < _FORGET_VALUE)] = PADDING
            batch["penalty"] = np.array([_PENALTY * max(0.0, strength - 1)], np.float32)
            yield [self._finished(batch, featurizer, dropout, random.integers(2**30, size=2))]

    def _finished(self, batch: Batch, featurizer: Featurizer, dropout: float, seed: np.ndarray) -> Batch:
        rows, places = np.unique(batch["words"], return_inverse=True)
        given = {
            "fixed": featurizer.fixed,
            "vectors": common_words()[1][rows],
            "words": places.reshape(batch["words"].shape).astype(np.int32),
            "priors": batch["priors"] * np.float32(self._trust),
        }
        return as_bags(batch | given, BAGS) | dropout_inputs(dropout, seed)
