"""Plays a test story against a model, one prediction at a time, with the story's own history."""

from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from typing import Any

from rasa.shared.core.events import ActionExecuted, Event, SlotSet, UserUttered

from rasa_kbmem.adapters.player import Answer, Player, values_in
from rasa_kbmem.adapters.stories import Story
from rasa_kbmem.adapters.transcript import user_turn
from rasa_kbmem.dialogue import LISTEN, UserTurn
from rasa_kbmem.schema.query import Query, Results
from rasa_kbmem.story_format import QUERY, RESULTS, STATUS, TEXT, is_own_slot


@dataclass(frozen=True)
class Question:
    """A point in a story at which the bot must act, and what the story has it do."""

    action: str
    slots: Mapping[str, Any]
    # The story's messages and results since the previous question.
    since: Sequence[UserTurn | Results] = ()


class Replay:
    def __init__(self, player: Player, story: Story, sender: str) -> None:
        self.player, self.story, self.tracker = player, story, player.new_tracker(sender)
        # The latest prediction's action, and its events.
        self._predicted: tuple[str, Sequence[Event]] = LISTEN, ()

    def questions(self) -> Iterator[Question]:
        """At each, the tracker lacks the slots which give the answer away."""
        held: dict[str, Any] = {}
        since: list[UserTurn | Results] = []
        has_acted = False
        for event in self.story.events:
            # Events are abstract classes, on which isinstance is slow.
            kind = event.type_name
            if kind == UserUttered.type_name:
                if has_acted:
                    yield Question(LISTEN, {})
                self._hear(event)
                since.append(user_turn(event, self.player.domain))
                held, has_acted = {}, False
            elif kind == ActionExecuted.type_name and event.action_name != LISTEN:
                action = event.action_name or event.action_text
                slots = held | ({TEXT: action} if event.action_text else {})
                query = Query.parse(held[QUERY]) if held.get(QUERY) else None
                if query and any(clause.slot for clause in query.clauses):
                    slots[QUERY] = query.filled_from(values_in(self.tracker)).as_mapping()
                yield Question(action, slots, since)
                self._act(event, held)
                since = [Results.parse(held[RESULTS])] if held.get(RESULTS) is not None else []
                held, has_acted = {}, True
            elif kind == SlotSet.type_name and _gives_away(event.key, held):
                held[event.key] = event.value
            elif kind != ActionExecuted.type_name:
                if kind == SlotSet.type_name and event.key == RESULTS and event.value is not None:
                    since.append(Results.parse(event.value))
                self._note(event)
        if has_acted and not self.story.open_ended:
            yield Question(LISTEN, {})

    def answer(self, is_timed: bool = False) -> Answer:
        """What the bot does at the present question."""
        length = len(self.tracker.events)
        self.tracker.clear_followup_action()
        answer, prediction = self.player.predict(self.tracker, is_timed)
        self._take_back(length)
        self._predicted = answer.turn.action, prediction.events
        return answer

    def _hear(self, message: UserUttered) -> None:
        if message.text and self.player.has_nlu:
            parsed = self.player.parse(message.text)
            message = UserUttered(message.text, parsed["intent"], parsed["entities"], dict(parsed))
        slots = self.player.domain.slots_for_entities(message.entities) if message.entities else ()
        self._log(ActionExecuted(LISTEN), copy(message), *slots)
        self._predicted = LISTEN, ()

    def _act(self, event: ActionExecuted, slots: Mapping[str, Any]) -> None:
        action, events = self._predicted
        is_right = action == (event.action_name or event.action_text)
        kept = (each for each in events if is_right or each.type_name != SlotSet.type_name)
        self._log(*(SlotSet(name, value) for name, value in slots.items()), *kept, copy(event))
        self._predicted = LISTEN, ()

    def _note(self, event: Event) -> None:
        """Takes an event of the story that is neither side's turn."""
        self._log(event)

    def _take_back(self, length: int) -> list[Event]:
        """Removes the events that a prediction has added to the tracker, and returns them."""
        return [self.tracker.events.pop() for _ in range(len(self.tracker.events) - length)][::-1]

    def _log(self, *events: Event) -> None:
        for event in events:
            if event.type_name == SlotSet.type_name and event.key not in self.tracker.slots:
                self.tracker.events.append(event)  # the policy reads its own slots from the events
            else:
                self.tracker.update(event)


def _gives_away(slot: str, held: Mapping[str, Any]) -> bool:
    return is_own_slot(slot) and slot != STATUS and (slot != RESULTS or QUERY in held)
