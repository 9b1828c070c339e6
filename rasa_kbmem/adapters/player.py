"""Loads a trained Rasa model, and asks it for parses, predictions and replies."""

import asyncio
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from tarfile import TarError
from time import perf_counter
from typing import Any

from rasa.core.agent import Agent
from rasa.core.channels import UserMessage
from rasa.core.policies.policy import PolicyPrediction
from rasa.engine.constants import PLACEHOLDER_MESSAGE, PLACEHOLDER_TRACKER
from rasa.model import get_latest_model
from rasa.shared.core.events import ActionExecuted, BotUttered, UserUttered
from rasa.shared.core.trackers import DialogueStateTracker
from rasa.shared.exceptions import RasaException
from rasa.utils.endpoints import EndpointConfig

from rasa_kbmem.adapters.consistency import wordings_of
from rasa_kbmem.adapters.delivery import latest_record
from rasa_kbmem.adapters.graph_runner import NodeSequence
from rasa_kbmem.adapters.policy import KBMemPolicy
from rasa_kbmem.backends.knowledge_base import KnowledgeBase
from rasa_kbmem.dialogue import LISTEN, QUERY_ACTION, BotTurn
from rasa_kbmem.errors import KBMemError
from rasa_kbmem.prediction.predictor import Predictor
from rasa_kbmem.schema.values import as_text
from rasa_kbmem.story_format import COLUMN_PREFIX, is_own_slot, turn_from_slots

_MESSAGES_AT_ONCE = 512


@dataclass(frozen=True)
class Answer:
    turn: BotTurn
    probabilities: Mapping[str, float]
    policy: str
    # None where the prediction was made in a batch.
    seconds: float | None = None


@dataclass(frozen=True)
class Done:
    """An action that the bot took in a live conversation, and the tracker just before it."""

    before: DialogueStateTracker
    action: str
    policy: str
    confidence: float
    texts: list[str] = field(default_factory=list)


class Player:
    def __init__(self, model: Path, action_server: EndpointConfig | None = None) -> None:
        archive = get_latest_model(str(model)) if model.is_dir() else str(model)
        if not archive or not Path(archive).is_file():
            raise KBMemError(
                f"There is no model at {model}. Give the .tar.gz of `rasa train`, or its folder."
            )
        started = perf_counter()
        try:
            self.agent = Agent.load(archive, action_endpoint=action_server)
        except (RasaException, TarError, EOFError) as error:
            raise KBMemError(f"{archive} cannot be loaded: {error}") from None
        self.load_seconds = perf_counter() - started
        self.processor, self.domain = self.agent.processor, self.agent.domain
        if not self.processor.model_metadata.core_target:
            raise KBMemError(f"{archive} has no policy. Train it with `rasa train`, not `rasa train nlu`.")
        self.wordings = wordings_of(self.domain.responses, self.domain)
        components = [node._component for node in self.processor.graph_runner._instantiated_nodes.values()]
        self.policy = next((each for each in components if isinstance(each, KBMemPolicy)), None)
        self.kb = self.policy.sessions.source.unscoped() if self.policy else KnowledgeBase()
        own_actions = {*self.domain.user_actions, *self.domain.form_names}
        self.custom_actions = own_actions - {*self.domain.responses, QUERY_ACTION}
        metadata, runner = self.processor.model_metadata, self.processor.graph_runner
        self.has_nlu = metadata.training_type.name != "CORE"
        self._nlu, self._core = (
            NodeSequence(runner, each) for each in (metadata.nlu_target, metadata.core_target)
        )
        self._parses: dict[str, dict[str, Any]] = {}
        self.wait_for = asyncio.new_event_loop().run_until_complete

    def new_tracker(self, sender: str) -> DialogueStateTracker:
        return DialogueStateTracker(sender, self.domain.slots)

    def parse(self, text: str) -> dict[str, Any]:
        self.parse_ahead([text])
        return self._parses[text]

    def parse_ahead(self, texts: Iterable[str]) -> None:
        """Many messages go through the pipeline together, and are then known to `parse`."""
        new = sorted({text: None for text in texts if text not in self._parses}, key=len)
        for start in range(0, len(new), _MESSAGES_AT_ONCE):
            part = new[start : start + _MESSAGES_AT_ONCE]
            inputs = {
                PLACEHOLDER_MESSAGE: list(map(UserMessage, part)),
                PLACEHOLDER_TRACKER: self.new_tracker(""),
            }
            for text, message in zip(part, self._nlu.run(inputs), strict=True):
                parsed = {"intent": {"name": None, "confidence": 0.0}, "entities": []}
                self._parses[text] = parsed | message.as_dict(only_output_properties=True)
                self.processor._update_full_retrieval_intent(self._parses[text])

    def predict_ahead(self, trackers: Sequence[DialogueStateTracker]) -> None:
        """The network runs once for all of these, and not again when each is asked about."""
        if self.policy and trackers:
            self.policy.model.prefetch([self.policy.sessions.catch_up(t, self.domain)[0] for t in trackers])

    def predict(self, tracker: DialogueStateTracker, is_timed: bool) -> tuple[Answer, PolicyPrediction]:
        """A timed prediction goes through Rasa's own scheduler, as it does in serving."""
        started = perf_counter()
        if is_timed:
            prediction = self.processor._predict_next_with_tracker(tracker)
        else:
            prediction = self._core.run({PLACEHOLDER_TRACKER: tracker})
        seconds = perf_counter() - started if is_timed else None
        actions = self.domain.action_names_or_texts
        action, record = actions[prediction.max_confidence_index], latest_record(tracker)
        turn = turn_from_slots(action, record["slots"] if record and record["action"] == action else {})
        if turn.query or turn.values:  # what the user would read is in the slots
            values = {column: str(tracker.get_slot(COLUMN_PREFIX + column)) for column in turn.values}
            turn = replace(
                turn, query=turn.query and turn.query.filled_from(values_in(tracker)), values=values
            )
        probabilities = dict(zip(actions, prediction.probabilities, strict=True))
        return Answer(turn, probabilities, prediction.policy_name, seconds), prediction

    def chat(self, message: str, sender: str = "user") -> list[Done]:
        self.wait_for(self.agent.handle_text(message, sender_id=sender))
        events = list(self.wait_for(self.processor.get_tracker(sender)).events)
        start = max(at for at, event in enumerate(events) if isinstance(event, UserUttered))
        done: list[Done] = []
        for at, event in enumerate(events[start:], start):
            if isinstance(event, ActionExecuted) and event.action_name != LISTEN:
                before = DialogueStateTracker.from_events(sender, events[:at], self.domain.slots)
                done.append(Done(before, str(event), event.policy or "", event.confidence or 0.0))
            elif isinstance(event, BotUttered) and event.text and done:
                done[-1].texts.append(event.text)
        return done

    def predictor(self, tracker: DialogueStateTracker) -> Predictor | None:
        return self.policy.sessions.catch_up(tracker, self.domain)[0] if self.policy else None


def values_in(tracker: DialogueStateTracker) -> dict[str, str]:
    """Those of the bot's own slots."""
    return {name: as_text(slot.value) for name, slot in tracker.slots.items() if not is_own_slot(name)}
