"""The policies, as Rasa graph components."""

import logging
from collections.abc import Sequence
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

from rasa_kbmem.adapters import fingerprint
from rasa_kbmem.adapters.delivery import deliver
from rasa_kbmem.adapters.dense import DenseFeatures, dense_pipeline, with_vector
from rasa_kbmem.adapters.following import Following
from rasa_kbmem.adapters.knowledge import location_of, reopen_knowledge, store_knowledge
from rasa_kbmem.adapters.lessons import Lessons
from rasa_kbmem.adapters.options import PolicyOptions, clear_errors, language_of, parse_options
from rasa_kbmem.adapters.rivals import Rivals, check_rivals
from rasa_kbmem.adapters.ted_options import TED_ONLY
from rasa_kbmem.adapters.transcript import RECORD, Transcript
from rasa_kbmem.dialogue import FALLBACK, LISTEN, UserTurn
from rasa_kbmem.knowledge.live import open_source
from rasa_kbmem.learners import storage
from rasa_kbmem.learners.families import learner_for
from rasa_kbmem.learners.follower import Follower, Reply
from rasa_kbmem.learners.learner import Learner
from rasa_kbmem.memory.inventory import Inventory
from rasa_kbmem.story_format import STATUS
from rasa_kbmem.training.loop import training_devices
from rasa_kbmem.yaml_files import collector_paused

logger = logging.getLogger(__name__)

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
            self._family = learner_for(self._settings)
        self._earlier: Learner | None = None
        self._rivals: Rivals | None = None
        self.learner: Learner
        self.following: Following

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
            learner, stored = storage.load(folder)
            if execution_context.is_finetuning:
                policy._earlier = learner
                return policy
            source = reopen_knowledge(policy.options, folder)
        dense = DenseFeatures(stored["dense_pipeline"], model_storage, execution_context)
        policy.learner, policy.following = learner, Following(learner, source, dense.enrich)
        learner.warm_up(source)
        if learner.inventory.uses or cls.GENERATES:
            policy._rivals = Rivals(model_storage, execution_context)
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
            follower, transcript = self.following.catch_up(tracker, domain)
        chances = _decide(follower, transcript, _rejected_action(tracker))
        own = self._prediction([chances.get(action, 0.0) for action in domain.action_names_or_texts])
        if self._rivals is None:
            return own
        winner = self._rivals.winner(own, tracker, domain, rule_only_data)
        action = domain.action_names_or_texts[winner.max_confidence_index]
        if action == transcript.loop:
            return own  # a running form keeps the row that it began with
        reply = follower.fill(action)
        if reply is None:
            # Better our own choice, or the fallback, than a reply that says 'None'.
            reply = follower.fill(max(chances, key=chances.__getitem__)) or follower.fill(FALLBACK)
            assert reply is not None
            own = PolicyPrediction.for_action_name(domain, reply.turn.action, own.policy_name)
            own.policy_priority = max(RULE_POLICY_PRIORITY, winner.policy_priority) + 1
            own.is_end_to_end_prediction = winner.is_end_to_end_prediction
            own.is_no_user_prediction = winner.is_no_user_prediction
        deliver(reply, follower.conversation.reader, tracker, domain)
        own.events = _status_events(follower, reply, tracker)
        return own

    def _train(self, blocks: Sequence[StoryStep], domain: Domain, responses: Responses) -> None:
        self.options.refuse_idle(self._family)
        kb = open_source(location_of(self.options)).current()
        lessons = Lessons.gather(self.options, blocks, domain, responses.data, kb)
        pipeline = self._add_dense_features(lessons)
        reader = lessons.reader(language_of(self._context), self.GENERATES)
        if reader.inventory.uses or self.GENERATES:
            check_rivals(self._context, KBMemPolicy)
        learner = self._learner(reader.inventory)
        logger.info("Learning from %d dialogues.", len(lessons.dialogues))
        learner.fit(lessons.dialogues, reader, training_devices(self.options.use_gpu))
        with self._model_storage.write_to(self._resource) as folder:
            storage.save(learner, folder, {"dense_pipeline": pipeline})
            store_knowledge(self.options, kb, folder)

    def _add_dense_features(self, lessons: Lessons) -> dict[str, Any]:
        texts = dict.fromkeys(t.text for dialogue in lessons.dialogues for t in dialogue.user_turns if t.text)
        pipeline = (
            dense_pipeline(self._context.graph_schema)
            if texts and self._family.READS_VECTORS
            else {"nodes": {}}
        )
        if vectors := DenseFeatures(pipeline, self._model_storage, self._context).vectors_of(texts):
            lessons.dialogues = [
                replace(dialogue, steps=tuple(with_vector(step, vectors) for step in dialogue.steps))
                for dialogue in lessons.dialogues
            ]
        return pipeline

    def _learner(self, inventory: Inventory) -> Learner:
        if self._earlier is None:
            return self._family(self._settings, inventory)
        earlier = self._earlier
        actions = list(dict.fromkeys([*earlier.inventory.actions, *inventory.actions]))
        settings = replace(self._settings, learning_rate=earlier.settings.learning_rate / 2)
        inventory = replace(inventory, actions=actions, vector_width=earlier.inventory.vector_width)
        return self._family(settings, inventory, earlier.vocabulary, earlier.weights, earlier.notes)


@register
class HMNPolicy(KBMemPolicy):
    """Writes each reply word by word."""

    GENERATES = True


def _decide(follower: Follower, transcript: Transcript, rejected: str | None) -> dict[str, float]:
    latest = transcript.steps[-1].turn
    if transcript.is_listening:
        return {LISTEN: 1.0}
    if isinstance(latest, UserTurn) and latest.intent in _COMMANDS:
        return {_COMMANDS[latest.intent or ""]: 1.0}
    return follower.decide(rejected)


def _rejected_action(tracker: DialogueStateTracker) -> str | None:
    for event in reversed(tracker.events):
        if event.type_name in (ActionExecuted.type_name, ActionExecutionRejected.type_name):
            return event.action_name if event.type_name == ActionExecutionRejected.type_name else None
    return None


def _status_events(follower: Follower, reply: Reply, tracker: DialogueStateTracker) -> list[SlotSet]:
    """Plain events apply whoever wins. They come with the action, so that rules see them at the next one."""
    if STATUS not in tracker.slots or (status := follower.status_after(reply)) == tracker.get_slot(STATUS):
        return []
    return [SlotSet(STATUS, status, metadata={RECORD: None})]
