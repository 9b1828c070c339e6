"""The NLU component that marks the knowledge base's values as entities and as features."""

import logging
from collections.abc import Callable
from dataclasses import asdict, replace
from datetime import date
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse
from rasa.core.policies.policy import Policy
from rasa.engine.graph import ExecutionContext, GraphComponent
from rasa.engine.recipes.default_recipe import DefaultV1Recipe
from rasa.engine.storage.resource import Resource
from rasa.engine.storage.storage import ModelStorage
from rasa.nlu.constants import TOKENS_NAMES
from rasa.nlu.extractors.extractor import EntityExtractorMixin
from rasa.nlu.featurizers.sparse_featurizer.sparse_featurizer import SparseFeaturizer
from rasa.shared.core.trackers import DialogueStateTracker
from rasa.shared.nlu.constants import ENTITIES, INTENT, TEXT
from rasa.shared.nlu.training_data.message import Message
from rasa.shared.nlu.training_data.training_data import TrainingData

from rasa_kbmem.adapters.fingerprint import knowledge_fingerprint
from rasa_kbmem.adapters.knowledge import open_for_training, reopen_knowledge, store_knowledge, stored_schema
from rasa_kbmem.adapters.options import (
    FeaturizerOptions,
    KnowledgeOptions,
    clear_errors,
    configs_in,
    is_training,
    language_of,
    parse_options,
)
from rasa_kbmem.adapters.parsing import PARSE, Parsing, encoder_for, intent_of, record_of, with_roles
from rasa_kbmem.adapters.scope import user_of
from rasa_kbmem.backends.knowledge_base import KnowledgeBase
from rasa_kbmem.backends.source import Source
from rasa_kbmem.caching import per_knowledge_base
from rasa_kbmem.errors import KBMemError, KnowledgeBaseUnavailable
from rasa_kbmem.files import read_stored, write_stored
from rasa_kbmem.limits import MAX_MESSAGE_CHARACTERS
from rasa_kbmem.nlu.matcher import Matcher, learn_lexicon
from rasa_kbmem.nlu.overruling import without_known_wishes
from rasa_kbmem.nlu.parser.parser import load_networks, store_encoder
from rasa_kbmem.ontology import Lexicon
from rasa_kbmem.parse import ACTS, Parse
from rasa_kbmem.schema.tables import Schema
from rasa_kbmem.schema.text import key_of

logger = logging.getLogger(__name__)

_STORED = "featurizer.json"
_INEXACT_CONFIDENCE = 0.7


class Entities(list):
    """A list of entities that merges duplicates when one of Rasa's extractors adds its own with `+`."""

    def __add__(self, others: list) -> "Entities":
        merged = Entities(self)
        for other in others:
            same = next((entity for entity in self if _is_same(entity, other)), None)
            if same is None:
                merged.append(other)
            else:
                same.update({label: other[label] for label in ("role", "group") if label in other})
        return merged


@DefaultV1Recipe.register(
    [DefaultV1Recipe.ComponentType.MESSAGE_FEATURIZER, DefaultV1Recipe.ComponentType.ENTITY_EXTRACTOR],
    is_trainable=True,
)
class KBEntityFeaturizer(SparseFeaturizer, GraphComponent, EntityExtractorMixin):
    """Marks each value with its column, as an entity and as one feature per column on its tokens."""

    @staticmethod
    def get_default_config() -> dict[str, Any]:
        return {**SparseFeaturizer.get_default_config(), **asdict(FeaturizerOptions())}

    @classmethod
    def fingerprint_addon(cls, config: dict[str, Any]) -> str:
        return knowledge_fingerprint(config)

    @classmethod
    def validate_config(cls, config: dict[str, Any]) -> None:
        with clear_errors():
            if _options(config).knowledge_base is None:
                raise KBMemError(
                    "config.yml: KBEntityFeaturizer needs `knowledge_base:`. Give it the policy's."
                )

    def __init__(
        self,
        config: dict[str, Any],
        model_storage: ModelStorage,
        resource: Resource,
        execution_context: ExecutionContext,
    ) -> None:
        super().__init__(execution_context.node_name, config)
        self._options = _options(config)
        self._storage, self._resource, self._context = model_storage, resource, execution_context
        self._source: Source
        self._matcher_of: Callable[[KnowledgeBase], Matcher]
        self._parsing: Parsing | None = None
        self._columns: list[str] = []
        # The intent of each example in the NLU data, by its pattern.
        self._examples: dict[str, str] = {}

    @classmethod
    def create(
        cls,
        config: dict[str, Any],
        model_storage: ModelStorage,
        resource: Resource,
        execution_context: ExecutionContext,
    ) -> "KBEntityFeaturizer":
        return cls(config, model_storage, resource, execution_context)

    @classmethod
    def load(
        cls,
        config: dict[str, Any],
        model_storage: ModelStorage,
        resource: Resource,
        execution_context: ExecutionContext,
        **kwargs: Any,
    ) -> "KBEntityFeaturizer":
        featurizer = cls(config, model_storage, resource, execution_context)
        with clear_errors(), model_storage.read_from(resource) as folder:
            stored = read_stored(folder / _STORED)
            featurizer._source = reopen_knowledge(
                featurizer._options, configs_in(execution_context), folder, featurizer._schema(folder)
            )
            networks = None if is_training(execution_context) else load_networks(folder)
        featurizer._columns, featurizer._examples = stored["columns"], stored.get("examples", {})
        lexicon = Lexicon(**stored["lexicon"])
        featurizer._matcher_of = per_knowledge_base(lambda kb: Matcher(kb, lexicon))
        if networks:
            featurizer._parsing = Parsing(networks, featurizer._matcher_of)
            featurizer._parsing.warm_up(featurizer._source.current())
        return featurizer

    def train(self, training_data: TrainingData) -> Resource:
        with clear_errors():
            kb = open_for_training(self._options, configs_in(self._context))
        synonyms = {
            key_of(str(phrase)): str(value) for phrase, value in training_data.entity_synonyms.items()
        }
        texts = filter(None, (message.get(TEXT) for message in training_data.training_examples))
        lexicon = learn_lexicon(kb, Lexicon(language_of(self._context), synonyms), texts)
        # When finetuning, the features must keep their number and order.
        columns = self._columns or sorted({name for table in kb.tables.values() for name in table.values})
        encoder, matcher = encoder_for(self._options, self._context), Matcher(kb, lexicon)
        examples = {
            _pattern_of(matcher, message.get(TEXT)): message.get(INTENT)
            for message in (training_data.intent_examples if self._options.intents else ())
            if message.get(TEXT)
        }
        with clear_errors(), self._storage.write_to(self._resource) as folder:
            if self._options.intents and not encoder:
                raise KBMemError(
                    "config.yml: `intents: true` needs the parser, which needs `encoder:` and English."
                )
            if encoder:
                store_encoder(encoder, folder)
            write_stored(
                folder / _STORED, {"columns": columns, "lexicon": asdict(lexicon), "examples": examples}
            )
            store_knowledge(self._options, kb.schema, folder)
        return self._resource

    def process_training_data(self, training_data: TrainingData) -> TrainingData:
        with clear_errors():
            matcher = self._matcher_of(self._source.unscoped())
            for message in training_data.training_examples:
                self._add_features(message, self._entities_in(matcher, message.get(TEXT) or ""))
        return training_data

    def process(self, messages: list[Message], tracker: DialogueStateTracker = None) -> list[Message]:
        """`tracker` says whose rows count. Outside a conversation there is none, and nobody's do."""
        try:
            kb = self._source.current(user_of(tracker, self._source.schema))
            self._process(messages, kb)
            kb.begun_for = messages[-1].get("message_id") if messages else None
        except KnowledgeBaseUnavailable:
            self._process(messages, self._source.offline())
        return messages

    def _process(self, messages: list[Message], kb: KnowledgeBase) -> None:
        texts, today = [message.get(TEXT) or "" for message in messages], date.today()
        matched = [self._entities_in(self._matcher_of(kb), text) for text in texts]
        parses = self._parsing.parse(kb, texts, today) if self._parsing else None
        for at, (message, plain) in enumerate(zip(messages, matched, strict=True)):
            found = with_roles(plain, self._record(message, parses[at], kb, today)) if parses else plain
            self._add_features(message, plain)
            if found:
                entities = Entities(self.add_extractor_name(found)) + message.get(ENTITIES, [])
                message.set(ENTITIES, entities, add_to_output=True)

    def _record(self, message: Message, parse: Parse, kb: KnowledgeBase, today: date) -> Parse:
        """Gives the message its intent and its parse, as the bot's own examples amend them."""
        text, matcher = message.get(TEXT) or "", self._matcher_of(kb)
        if self._options.intents:
            intent, confidence = intent_of(parse)
            if taught := self._examples.get(_pattern_of(matcher, text)):
                intent, confidence = taught, 1.0
                parse = replace(parse, act=taught, confidence=1.0) if taught in ACTS else parse
            message.set(INTENT, {"name": intent, "confidence": confidence}, add_to_output=True)
        parse = without_known_wishes(parse, text, matcher.lexicon)
        if not kb.is_offline:  # or the policy, which may reach the database, would trust it
            message.set(PARSE, record_of(parse, today), add_to_output=True)
        return parse

    def _schema(self, own_folder: Path) -> Schema:
        """The schema of the policy with the same knowledge base, so that both read the same tables."""
        for node in () if self._context.is_finetuning else self._context.graph_schema.nodes.values():
            options = KnowledgeOptions(node.config.get("knowledge_base"), node.config.get("tables"))
            is_same = options.knowledge_base == self._options.knowledge_base
            if is_same and node.resource and issubclass(node.uses, Policy):
                with self._storage.read_from(node.resource) as folder:
                    return stored_schema(options, folder)
        return stored_schema(self._options, own_folder)

    def _entities_in(self, matcher: Matcher, text: str) -> list[dict[str, Any]]:
        if len(text) > MAX_MESSAGE_CHARACTERS:
            logger.warning("A message of more than %d characters is not searched.", MAX_MESSAGE_CHARACTERS)
        matched = matcher.match(text)
        return [
            {
                "entity": link.column,
                "value": link.value,
                "start": matched.span_of(match)[0],
                "end": matched.span_of(match)[1],
                "confidence_entity": 1.0 if match.exact else _INEXACT_CONFIDENCE,
                "exact": match.exact,
            }
            for match in matched.matches
            for link in match.links
        ]

    def _add_features(self, message: Message, entities: list[dict[str, Any]]) -> None:
        tokens = message.get(TOKENS_NAMES[TEXT])
        if not tokens or not self._columns:
            return
        marks = np.zeros((len(tokens), len(self._columns)), np.float32)
        for entity in (entity for entity in entities if entity["entity"] in self._columns):
            inside = [
                at for at, t in enumerate(tokens) if t.start < entity["end"] and entity["start"] < t.end
            ]
            marks[inside, self._columns.index(entity["entity"])] = 1.0
        sentence = marks.max(axis=0, keepdims=True)
        self.add_features_to_message(
            scipy.sparse.coo_matrix(marks), scipy.sparse.coo_matrix(sentence), TEXT, message
        )


def _options(config: dict[str, Any]) -> FeaturizerOptions:
    return parse_options(
        FeaturizerOptions, "KBEntityFeaturizer", config, SparseFeaturizer.get_default_config()
    )


def _pattern_of(matcher: Matcher, text: str) -> str:
    return " ".join(matcher.match(text).pattern())


def _is_same(one: dict[str, Any], other: dict[str, Any]) -> bool:
    overlap = one["start"] < other.get("end", 0) and other.get("start", 0) < one["end"]
    return overlap and one["entity"] == other["entity"]
