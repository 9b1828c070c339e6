"""Plays test stories against a trained Rasa model, one prediction at a time."""

import asyncio
from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from tarfile import TarError
from time import perf_counter
from typing import Any

from rasa.core.agent import Agent
from rasa.core.channels import UserMessage
from rasa.core.policies.policy import PolicyPrediction
from rasa.model import get_latest_model
from rasa.shared.core.events import ActionExecuted, BotUttered, Event, SlotSet, UserUttered
from rasa.shared.core.trackers import DialogueStateTracker
from rasa.shared.exceptions import RasaException

from rasa_kbmem.adapters.consistency import wordings_of
from rasa_kbmem.adapters.delivery import latest_record
from rasa_kbmem.adapters.policy import KBMemPolicy
from rasa_kbmem.adapters.stories import Story
from rasa_kbmem.adapters.transcript import user_turn
from rasa_kbmem.backends.knowledge_base import KnowledgeBase
from rasa_kbmem.dialogue import LISTEN, BotTurn, UserTurn
from rasa_kbmem.errors import KBMemError
from rasa_kbmem.prediction.predictor import Predictor
from rasa_kbmem.schema.query import Query, Results
from rasa_kbmem.schema.values import as_text
from rasa_kbmem.story_format import COLUMN_PREFIX, QUERY, RESULTS, STATUS, TEXT, is_own_slot, turn_from_slots


@dataclass
class Question:
    """A point in a story at which the bot must act."""

    tracker: DialogueStateTracker
    action: str
    slots: Mapping[str, Any]
    # The story's messages and results since the previous question.
    since: Sequence[UserTurn | Results] = ()
    # Events of the prediction that stay in the story, if it was right.
    kept: list[Event] = field(default_factory=list)


@dataclass(frozen=True)
class Answer:
    turn: BotTurn
    probabilities: Mapping[str, float]
    policy: str
    seconds: float


@dataclass(frozen=True)
class Done:
    """An action that the bot took in a live conversation, and the tracker just before it."""

    before: DialogueStateTracker
    action: str
    policy: str
    confidence: float
    texts: list[str] = field(default_factory=list)


class Player:
    def __init__(self, model: Path) -> None:
        archive = get_latest_model(str(model)) if model.is_dir() else str(model)
        if not archive or not Path(archive).is_file():
            raise KBMemError(
                f"There is no model at {model}. Give the .tar.gz of `rasa train`, or its folder."
            )
        started = perf_counter()
        try:
            self.agent = Agent.load(archive)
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
        self._has_nlu = self.processor.model_metadata.training_type.name != "CORE"
        self._parse = lru_cache(maxsize=50_000)(self._parse)  # type: ignore[method-assign]
        self._loop = asyncio.new_event_loop()

    def questions(self, story: Story, sender: str) -> Iterator[Question]:
        """Each point at which the story's bot acts, with a tracker that lacks the slots which give the answer
        away.
        """
        tracker = self.new_tracker(sender)
        held: dict[str, Any] = {}
        since: list[UserTurn | Results] = []
        has_acted = False
        for event in story.events:
            if isinstance(event, UserUttered):
                if has_acted:
                    yield Question(tracker, LISTEN, {})
                self.hear(tracker, event)
                since.append(user_turn(event, self.domain))
                held, has_acted = {}, False
            elif isinstance(event, ActionExecuted) and event.action_name != LISTEN:
                action = event.action_name or event.action_text
                slots = held | ({TEXT: action} if event.action_text else {})
                query = Query.parse(held.get(QUERY) or {})
                if any(clause.slot for clause in query.clauses):
                    slots[QUERY] = query.filled_from(_values_in(tracker)).as_mapping()
                question = Question(tracker, action, slots, since)
                yield question
                for each in (
                    *(SlotSet(name, value) for name, value in held.items()),
                    *question.kept,
                    copy(event),
                ):
                    _update(tracker, each)
                since = [Results.parse(held[RESULTS])] if held.get(RESULTS) is not None else []
                held, has_acted = {}, True
            elif isinstance(event, SlotSet) and _gives_away(event.key, held):
                held[event.key] = event.value
            elif not isinstance(event, ActionExecuted):
                if isinstance(event, SlotSet) and event.key == RESULTS and event.value is not None:
                    since.append(Results.parse(event.value))
                _update(tracker, event)
        if has_acted and not story.open_ended:
            yield Question(tracker, LISTEN, {})

    def new_tracker(self, sender: str) -> DialogueStateTracker:
        return DialogueStateTracker(sender, self.domain.slots)

    def hear(self, tracker: DialogueStateTracker, message: UserUttered) -> None:
        if message.text and self._has_nlu:
            parsed = self._parse(message.text)
            message = UserUttered(message.text, parsed["intent"], parsed["entities"], dict(parsed))
        for event in (
            ActionExecuted(LISTEN),
            copy(message),
            *self.domain.slots_for_entities(message.entities),
        ):
            tracker.update(event)

    def answer(self, question: Question) -> Answer:
        tracker, length = question.tracker, len(question.tracker.events)
        tracker.clear_followup_action()
        started = perf_counter()
        prediction: PolicyPrediction = self.processor._predict_next_with_tracker(tracker)
        seconds = perf_counter() - started
        actions = self.domain.action_names_or_texts
        action = actions[prediction.max_confidence_index]
        record = latest_record(tracker)
        turn = turn_from_slots(action, record["slots"] if record and record["action"] == action else {})
        # What the user would read is in the slots.
        turn = replace(turn, query=turn.query and turn.query.filled_from(_values_in(tracker)))
        turn = replace(turn, values={c: str(tracker.get_slot(COLUMN_PREFIX + c)) for c in turn.values})
        while len(tracker.events) > length:
            tracker.events.pop()
        question.kept = [
            e for e in prediction.events if action == question.action or not isinstance(e, SlotSet)
        ]
        return Answer(
            turn, dict(zip(actions, prediction.probabilities, strict=True)), prediction.policy_name, seconds
        )

    def chat(self, message: str, sender: str = "user") -> list[Done]:
        self._loop.run_until_complete(self.agent.handle_text(message, sender_id=sender))
        events = list(self._loop.run_until_complete(self.processor.get_tracker(sender)).events)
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

    def prefetch(self, questions: Sequence[Question]) -> None:
        if self.policy and self.policy.GENERATES:
            self.policy.model.prefetch(
                [self.policy.sessions.catch_up(q.tracker, self.domain)[0] for q in questions]
            )

    def _parse(self, text: str) -> dict[str, Any]:
        return self._loop.run_until_complete(self.processor.parse_message(UserMessage(text)))


def _values_in(tracker: DialogueStateTracker) -> dict[str, str]:
    return {name: as_text(slot.value) for name, slot in tracker.slots.items() if not is_own_slot(name)}


def _gives_away(slot: str, held: Mapping[str, Any]) -> bool:
    return is_own_slot(slot) and slot != STATUS and (slot != RESULTS or QUERY in held)


def _update(tracker: DialogueStateTracker, event: Event) -> None:
    if isinstance(event, SlotSet) and event.key not in tracker.slots:
        tracker.events.append(event)  # the policy reads its own slots from the events, declared or not
    else:
        tracker.update(event)
