"""The policies, as Rasa graph components."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any, ClassVar

from rasa.core.constants import RULE_POLICY_PRIORITY
from rasa.core.policies.policy import Policy, PolicyPrediction
from rasa.engine.graph import ExecutionContext
from rasa.engine.recipes.default_recipe import DefaultV1Recipe
from rasa.engine.storage.resource import Resource
from rasa.engine.storage.storage import ModelStorage
from rasa.graph_components.providers.responses_provider import Responses
from rasa.shared.core.domain import Domain
from rasa.shared.core.events import ActionExecuted, ActionExecutionRejected, SlotSet
from rasa.shared.core.trackers import DialogueStateTracker
from rasa.shared.core.training_data.structures import StoryGraph, StoryStep

from rasa_kbmem import storage
from rasa_kbmem.adapters import fingerprint
from rasa_kbmem.adapters.delivery import deliver
from rasa_kbmem.adapters.dense import DenseFeatures, dense_pipeline, with_vector
from rasa_kbmem.adapters.ensemble import Ensemble, check_ensemble
from rasa_kbmem.adapters.knowledge import open_for_training, reopen_knowledge, store_knowledge, stored_schema
from rasa_kbmem.adapters.options import PolicyOptions, clear_errors, configs_in, language_of, parse_options
from rasa_kbmem.adapters.parsing import Parsing, encoder_for, featurizer_with_parser
from rasa_kbmem.adapters.session_cache import SessionCache
from rasa_kbmem.adapters.ted_options import TED_ONLY
from rasa_kbmem.adapters.training_data import TrainingData
from rasa_kbmem.adapters.transcript import RECORD, Transcript
from rasa_kbmem.analysis.contradictions import contradictions
from rasa_kbmem.architectures import model_class
from rasa_kbmem.dialogue import FALLBACK, LISTEN, UserTurn
from rasa_kbmem.errors import KnowledgeBaseUnavailable
from rasa_kbmem.limits import MAX_REPORTED
from rasa_kbmem.nlu.parser.parser import load_networks, store_encoder
from rasa_kbmem.ontology import Ontology
from rasa_kbmem.prediction.model import Model
from rasa_kbmem.prediction.predictor import Decision, Predictor
from rasa_kbmem.story_format import STATUS
from rasa_kbmem.training.loop import training_devices
from rasa_kbmem.yaml_files import collector_paused

logger = logging.getLogger(__name__)

_NO_CONTRADICTION = (
    "No two stories contradict each other. Add stories like these, or give the policy more `epochs:`."
)

# What RulePolicy does for these intents, for bots that have no RulePolicy.
_COMMANDS = {
    name.removeprefix("action_"): name for name in ("action_restart", "action_back", "action_session_start")
}
# Both read text, but see `dense` for why they do not ask for Rasa's end-to-end features.
register = DefaultV1Recipe.register(
    DefaultV1Recipe.ComponentType.POLICY_WITHOUT_END_TO_END_SUPPORT, is_trainable=True
)


@register
class KBMemPolicy(Policy):
    """Predicts the next action, and the query, row or values that go with it."""

    GENERATES: ClassVar[bool] = False

    @staticmethod
    def get_default_config() -> dict[str, Any]:
        return asdict(PolicyOptions())

    @classmethod
    def fingerprint_addon(cls, config: dict[str, Any]) -> str:
        return fingerprint.knowledge_fingerprint(config) + fingerprint.stories_fingerprint(config)

    def __init__(
        self,
        config: dict[str, Any],
        model_storage: ModelStorage,
        resource: Resource,
        execution_context: ExecutionContext,
    ) -> None:
        # Rasa's tracker featurizer is not used, so it is not built from TEDPolicy's `featurizer:`.
        super().__init__({**config, "featurizer": None}, model_storage, resource, execution_context)
        self.config = config
        self._context = execution_context
        with clear_errors():
            self.options = parse_options(PolicyOptions, type(self).__name__, config, TED_ONLY)
            self._settings = self.options.settings(self.GENERATES)
            self._family = model_class(self._settings)
        self._earlier: Model | None = None
        self._ensemble: Ensemble | None = None
        self.model: Model
        self.sessions: SessionCache

    @classmethod
    def load(
        cls,
        config: dict[str, Any],
        model_storage: ModelStorage,
        resource: Resource,
        execution_context: ExecutionContext,
        **kwargs: Any,
    ) -> "KBMemPolicy":
        policy = cls(config, model_storage, resource, execution_context)
        with clear_errors(), model_storage.read_from(resource) as folder:
            model, stored = storage.load(folder)
            if execution_context.is_finetuning:
                policy._earlier = model
                return policy
            source = reopen_knowledge(
                policy.options, configs_in(execution_context), folder, stored_schema(policy.options, folder)
            )
            networks = load_networks(folder)
        if name := stored.get("featurizer"):
            with clear_errors(), model_storage.read_from(Resource(name)) as folder:
                networks = load_networks(folder)
        parsing = Parsing(networks, lambda kb: model.extractor(kb).matcher) if networks else None
        if parsing and not name:
            parsing.warm_up(source.current())
        dense = DenseFeatures(stored["dense_pipeline"], model_storage, execution_context)
        policy.model, policy.sessions = (
            model,
            SessionCache(model, source, dense.enrich, parsing.of_event if parsing else None),
        )
        model.warm_up(source.current())
        if model.ontology.specs or cls.GENERATES:
            policy._ensemble = Ensemble(execution_context)
        return policy

    def train(self, story_graph: StoryGraph, domain: Domain, responses: Responses, **kwargs: Any) -> Resource:
        if unused := sorted(TED_ONLY.intersection(self.config) - {"finetuning_epoch_fraction"}):
            logger.info("%s does not need TEDPolicy's %s.", type(self).__name__, ", ".join(unused))
        with clear_errors(), collector_paused():
            self._train(story_graph.story_steps, domain, responses)
        fingerprint.remember_story_files(
            block.source_name for block in story_graph.story_steps if block.source_name
        )
        return self._resource

    def predict_action_probabilities(
        self,
        tracker: DialogueStateTracker,
        domain: Domain,
        rule_only_data: dict[str, Any] | None = None,
        **kwargs: Any,
    ) -> PolicyPrediction:
        with clear_errors():
            try:
                return self._predict(*self.sessions.catch_up(tracker, domain), tracker, domain, kwargs)
            except KnowledgeBaseUnavailable:
                return self._predict(*self.sessions.offline(tracker, domain), tracker, domain, kwargs)

    def _predict(
        self,
        predictor: Predictor,
        transcript: Transcript,
        tracker: DialogueStateTracker,
        domain: Domain,
        inputs: Mapping[str, Any],
    ) -> PolicyPrediction:
        probabilities = _decide(predictor, transcript, _rejected_action(tracker))
        own = self._prediction([probabilities.get(action, 0.0) for action in domain.action_names_or_texts])
        if self._ensemble is None:
            return own
        winner = self._ensemble.winner(own, inputs, tracker, domain)
        action = domain.action_names_or_texts[winner.max_confidence_index]
        if action == transcript.loop:
            return own  # a running form keeps the row that it began with
        # A rule is the developer's word. Memoization only repeats a story, whose results may have differed.
        is_allowed = winner.policy_priority >= RULE_POLICY_PRIORITY or predictor.allows(action)
        is_allowed &= predictor.overruling(action, probabilities) in (None, action)
        decision = predictor.fill(action) if is_allowed else None
        if decision is None:
            # Better our own choice, or the fallback, than a reply that says 'None'.
            best = max(probabilities, key=probabilities.__getitem__)
            decision = predictor.fill(predictor.overruling(best, probabilities) or best) or predictor.fill(
                FALLBACK
            )
            assert decision is not None
            own = PolicyPrediction.for_action_name(domain, decision.turn.action, own.policy_name)
            own.policy_priority = max(RULE_POLICY_PRIORITY, winner.policy_priority) + 1
            own.is_end_to_end_prediction = winner.is_end_to_end_prediction
            own.is_no_user_prediction = winner.is_no_user_prediction
        if decision.turn.action in domain.user_actions and decision.turn.action not in domain.responses:
            decision = predictor.with_focus(decision)
        own.events = _status_events(predictor, decision, tracker)
        deliver(decision, predictor.state.schema, tracker, domain)
        return own

    def _train(self, blocks: Sequence[StoryStep], domain: Domain, responses: Responses) -> None:
        self.options.refuse_idle(self._family)
        kb = open_for_training(self.options, configs_in(self._context))
        self.options.refuse_scope(self._family, kb.schema)
        encoder = encoder_for(self.options, self._context) if self._family.READS_PARSES else None
        featurizer = featurizer_with_parser(self.options, self._context) if encoder else None
        data = TrainingData.gather(self.options, blocks, domain, responses.data, kb)
        pipeline = self._add_dense_features(data)
        extractor = data.extractor(language_of(self._context), self.GENERATES)
        if extractor.ontology.specs or self.GENERATES:
            check_ensemble(self._context, KBMemPolicy)
        model = self._model(extractor.ontology)
        logger.info("Learning from %d dialogues.", len(data.dialogues))
        failures = model.fit(data.dialogues, extractor, training_devices(self.options.use_gpu))
        if failed := failures[:MAX_REPORTED]:
            causes = contradictions(extractor, data.dialogues) or [_NO_CONTRADICTION]
            lines = "\n".join(f"- {line}" for line in failed), "\n".join(f"- {line}" for line in causes)
            logger.warning("The policy gets stories wrong, among them:\n%s\nWhy:\n%s", *lines)
        with self._model_storage.write_to(self._resource) as folder:
            storage.save(model, folder, {"dense_pipeline": pipeline, "featurizer": featurizer})
            if encoder and not featurizer:
                store_encoder(encoder, folder)
            store_knowledge(self.options, kb.schema, folder)

    def _add_dense_features(self, data: TrainingData) -> dict[str, Any]:
        texts = dict.fromkeys(t.text for dialogue in data.dialogues for t in dialogue.user_turns if t.text)
        pipeline = (
            dense_pipeline(self._context.graph_schema)
            if texts and self._family.READS_VECTORS
            else {"nodes": {}}
        )
        if vectors := DenseFeatures(pipeline, self._model_storage, self._context).vectors_of(texts):
            data.dialogues = [
                replace(dialogue, steps=tuple(with_vector(step, vectors) for step in dialogue.steps))
                for dialogue in data.dialogues
            ]
        return pipeline

    def _model(self, ontology: Ontology) -> Model:
        if self._earlier is None:
            return self._family(self._settings, ontology)
        earlier = self._earlier
        actions = list(dict.fromkeys([*earlier.ontology.actions, *ontology.actions]))
        settings = replace(self._settings, learning_rate=earlier.settings.learning_rate / 2)
        ontology = replace(ontology, actions=actions, vector_width=earlier.ontology.vector_width)
        return self._family(settings, ontology, earlier.vocabulary, earlier.weights, earlier.notes)


@register
class HMNPolicy(KBMemPolicy):
    """Writes each reply word by word."""

    GENERATES = True


def _decide(predictor: Predictor, transcript: Transcript, rejected: str | None) -> dict[str, float]:
    latest = transcript.steps[-1].turn
    if transcript.is_listening:
        return {LISTEN: 1.0}
    if isinstance(latest, UserTurn) and latest.intent in _COMMANDS:
        return {_COMMANDS[latest.intent or ""]: 1.0}
    return predictor.decide(rejected)


def _rejected_action(tracker: DialogueStateTracker) -> str | None:
    for event in reversed(tracker.events):
        if event.type_name in (ActionExecuted.type_name, ActionExecutionRejected.type_name):
            return event.action_name if event.type_name == ActionExecutionRejected.type_name else None
    return None


def _status_events(predictor: Predictor, decision: Decision, tracker: DialogueStateTracker) -> list[SlotSet]:
    """The event that sets kbmem_status, if that changes. It is applied with the action, whoever wins."""
    if STATUS not in tracker.slots or predictor.state.kb.is_offline:
        return []
    status = predictor.status_after(decision)
    return [] if status == tracker.get_slot(STATUS) else [SlotSet(STATUS, status, metadata={RECORD: None})]
