"""Turns Rasa's events into steps, for stories and live trackers alike."""

from collections.abc import Callable, Iterable, Sequence
from copy import copy
from dataclasses import replace
from typing import Any

from rasa.shared.core.constants import ACTION_UNLIKELY_INTENT_NAME
from rasa.shared.core.domain import USED_ENTITIES_KEY, Domain
from rasa.shared.core.events import (
    ActionExecuted,
    ActionReverted,
    ActiveLoop,
    AllSlotsReset,
    EntitiesAdded,
    Event,
    Restarted,
    SessionStarted,
    SlotSet,
    UserUtteranceReverted,
    UserUttered,
)
from rasa.shared.core.slots import FloatSlot, Slot
from rasa.shared.core.trackers import DialogueStateTracker

from rasa_kbmem import story_format
from rasa_kbmem.dialogue import LISTEN, START, STATUSES, BotTurn, Entity, Step, UserTurn
from rasa_kbmem.errors import KBMemError, suggest
from rasa_kbmem.parse import Parse
from rasa_kbmem.schema.query import Results
from rasa_kbmem.schema.values import as_text
from rasa_kbmem.state.features import FORM
from rasa_kbmem.story_format import QUERY, RESULTS, STATUS, TEXT, is_own_slot, turn_from_slots

# The metadata key that marks the slots that the policy set. The first of a turn holds the whole turn.
RECORD = "kbmem"
# After one of these, what came before reads differently.
_REVISING = frozenset(
    {ActionReverted, ActiveLoop, EntitiesAdded, Restarted, SessionStarted, UserUtteranceReverted}
)
_FLOAT_LEVELS = 10
# Marks an entity that only the request parser found.
PARSED = "parsed"

ParseOf = Callable[[UserUttered], Parse]


def revises(events: Iterable[Event]) -> bool:
    return not _REVISING.isdisjoint(map(type, events))


def applied(events: Sequence[Event]) -> Sequence[Event]:
    """The events without those that were undone, and without the turns inside a form."""
    if not revises(events):
        return events
    tracker = DialogueStateTracker("", None)
    tracker.events.extend(events)
    return tracker.applied_events()


class Transcript:
    def __init__(self, domain: Domain, events: Iterable[Event] = (), parse_of: ParseOf | None = None) -> None:
        self._domain, self._parse_of = domain, parse_of
        self._slots = {
            s.name: s for s in domain.slots if s.influence_conversation and not is_own_slot(s.name)
        }
        self._facts: dict[str, tuple[str, ...]] = {}
        self._given: dict[str, Any] = {}  # by the story, for the next action
        self._record: dict[str, Any] = {}  # by the policy, for the next action
        self.loop: str | None = None
        self.is_listening = False
        self.steps = [Step(START)]
        self._reset_slots()
        self.extend(events)

    @property
    def is_parsed(self) -> bool:
        return self._parse_of is not None

    def extend(self, events: Iterable[Event]) -> None:
        for event in events:
            # Events are abstract classes, on which isinstance is slow.
            kind = event.type_name
            if kind == SlotSet.type_name:
                self._set_slot(event)
            elif kind == ActionExecuted.type_name:
                self._act(event.action_name or event.action_text, event.action_text)
            elif kind == UserUttered.type_name:
                self._begin(user_turn(event, self._domain, self._parse_of))
            elif kind == ActiveLoop.type_name:
                self.loop = event.name
                self._set_facts("", (FORM + event.name,) if event.name else ())
            elif kind == AllSlotsReset.type_name:
                self._reset_slots()

    def _begin(self, turn: UserTurn | BotTurn, results: Results | None = None) -> None:
        self.steps.append(Step(turn, results, None, self.steps[-1].facts, (), self.steps[-1].slots))
        self._given, self._record, self.is_listening = {}, {}, False

    def _amend(self, **changes: Any) -> None:
        self.steps[-1] = replace(self.steps[-1], **changes)

    def _act(self, action: str, text: str | None) -> None:
        if action == LISTEN:
            self._given, self._record, self.is_listening = {}, {}, True
        elif action != ACTION_UNLIKELY_INTENT_NAME:
            slots = self._given or (self._record["slots"] if self._record.get("action") == action else {})
            # The policy's own results are not read back, since the knowledge base may have changed.
            results = None if self._given.get(RESULTS) is None else Results.parse(self._given[RESULTS])
            self._begin(turn_from_slots(action, {**slots, TEXT: text} if text else slots), results)

    def _set_slot(self, event: SlotSet) -> None:
        name, value = event.key, event.value
        if not is_own_slot(name):
            self._set_value(name, value)
            if name in self._slots:
                self._set_facts(name, _slot_facts(self._slots[name], value))
            if self.loop and value is not None:
                self._amend(collected=(*self.steps[-1].collected, Entity(name, as_text(value))))
        elif RECORD in event.metadata:
            self._record = event.metadata[RECORD] or self._record
        elif name == STATUS:
            if value is not None and value not in STATUSES:
                raise KBMemError(f"'{value}' is not a {STATUS}. {suggest(str(value), STATUSES)}")
            if not self._record:  # else it is carried over from an earlier session
                self._amend(status=value)
        elif name == RESULTS and QUERY not in self._given and not self._record:
            self._amend(results=None if value is None else Results.parse(value))
        elif name.startswith(story_format.COLUMN_PREFIX) or name in story_format.OWN_SLOTS:
            self._given[name] = value
        else:
            raise KBMemError(
                f"'{name}' is not one of the plugin's slots. {suggest(name, story_format.OWN_SLOTS)}"
            )

    def _set_value(self, name: str, value: Any) -> None:
        slots, text = self.steps[-1].slots, as_text(value) if isinstance(value, str | int | float) else ""
        if slots.get(name, "") != text:
            self._amend(slots={key: each for key, each in {**slots, name: text}.items() if each})

    def _reset_slots(self) -> None:
        for name in self.steps[-1].slots:
            self._set_value(name, None)
        for slot in self._domain.slots:
            if slot.initial_value is not None and not is_own_slot(slot.name):
                self._set_value(slot.name, slot.initial_value)
        for name, slot in self._slots.items():
            self._set_facts(name, _slot_facts(slot, slot.initial_value))

    def _set_facts(self, name: str, facts: tuple[str, ...]) -> None:
        if self._facts.get(name, ()) != facts:
            self._facts[name] = facts
            self._amend(facts=tuple(sorted(fact for each in self._facts.values() for fact in each)))


def user_turn(event: UserUttered, domain: Domain, parse_of: ParseOf | None = None) -> UserTurn:
    intent, text = event.intent.get("name"), event.text
    is_payload = bool(text and intent and text.startswith(f"/{intent}"))
    parse = parse_of(event) if parse_of and text and not is_payload else None
    used = domain.intent_config(intent).get(USED_ENTITIES_KEY) if event.entities else None
    entities = tuple(
        Entity(
            entity["entity"],
            as_text(entity.get("value")),
            tuple(str(entity[label]) for label in ("role", "group") if entity.get(label)),
            used is None or entity["entity"] in used,
            (entity["start"], entity["end"]) if entity.get("end") and not is_payload else None,
        )
        for entity in event.entities
        if not entity.get(PARSED)  # the policy has the parse itself
    )
    confidence = 1.0 if event.intent.get("confidence") is None else event.intent["confidence"]
    if parse and parse.act == intent:
        confidence = 1.0  # two have agreed, or the intent is the parser's own, whose doubts are in the parse
    return UserTurn(None if is_payload else text, intent, entities, confidence, parse=parse)


def _slot_facts(slot: Slot, value: Any) -> tuple[str, ...]:
    slot = copy(slot)
    slot.value = value
    features = slot.as_feature()
    if isinstance(slot, FloatSlot):
        # One feature for each level that the number reaches, so that near numbers look alike.
        levels = range(int(features[1] * _FLOAT_LEVELS) + 1) if features[0] else ()
        return tuple(f"slot:{slot.name}>={level}" for level in levels)
    return tuple(f"slot:{slot.name}:{at}={feature:g}" for at, feature in enumerate(features) if feature)
