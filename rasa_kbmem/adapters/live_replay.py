"""Plays a test story's messages against the whole bot, which goes on from its own replies."""

import json
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from rasa.core.actions.action import RemoteAction, action_for_name_or_text
from rasa.core.channels import CollectingOutputChannel, UserMessage
from rasa.core.policies.policy import PolicyPrediction
from rasa.shared.core.events import ActionExecuted, Event, SlotSet, UserUttered
from rasa.utils.endpoints import EndpointConfig, read_endpoint_config

from rasa_kbmem.adapters.player import Answer, Player
from rasa_kbmem.adapters.replay import Replay
from rasa_kbmem.adapters.stories import Story
from rasa_kbmem.dialogue import LISTEN, BotTurn
from rasa_kbmem.errors import KBMemError
from rasa_kbmem.schema.query import Results
from rasa_kbmem.story_format import RESULTS


class _NoActionServer(EndpointConfig):
    """Under it a custom action does nothing, so that a test books no table."""

    async def request(self, *arguments: Any, **options: Any) -> dict[str, list[Any]]:
        return {"events": [], "responses": []}


def action_server_in(endpoints: Path | None) -> EndpointConfig:
    """Nothing else in the file is used, so that no test is written to the bot's tracker store."""
    if endpoints is None:
        return _NoActionServer()
    if not endpoints.is_file() or not (server := read_endpoint_config(str(endpoints), "action_endpoint")):
        raise KBMemError(f"{endpoints} has no `action_endpoint:`. Add one, or leave out --endpoints.")
    return server


class LiveReplay(Replay):
    def __init__(self, player: Player, story: Story, sender: str) -> None:
        super().__init__(player, story, sender)
        self._log(ActionExecuted(LISTEN))
        self._processor, self._channel = player.processor, CollectingOutputChannel()
        # The bot's next action, once it has been predicted, and the events that hold its values.
        self._next: tuple[Answer, PolicyPrediction, list[Event]] | None = None
        # Stands for all that the story still has the bot do, once it has stopped to listen.
        self._last_word: Answer | None = None
        # Whether the story's slots stand for what only the world outside the bot could have set.
        self._takes_slots = True

    def answer(self, is_timed: bool = True) -> Answer:
        if self._last_word:
            return self._last_word
        if self._next is None:
            length = len(self.tracker.events)
            answer, prediction = self.player.predict(self.tracker, is_timed=True)
            self._next = answer, prediction, self._take_back(length)
        return self._next[0]

    def _hear(self, message: UserUttered) -> None:
        for _ in range(self._processor.max_number_of_predictions):
            if self.tracker.latest_action_name != LISTEN:
                self._run_next()
        if self.tracker.latest_action_name != LISTEN:
            self._log(ActionExecuted(LISTEN))
        self._next = self._last_word = None
        self._takes_slots = False
        typed = UserMessage(_typed(message, self.player.has_nlu), self._channel, self.tracker.sender_id)
        self.player.wait_for(self._processor._handle_message_with_tracker(typed, self.tracker))
        self.player.wait_for(self._processor.run_action_extract_slots(self._channel, self.tracker))

    def _act(self, event: ActionExecuted, slots: Mapping[str, Any]) -> None:
        is_as_told = not self._last_word and self.answer().turn.action == event.action_name
        self._takes_slots = not self._last_word and self._run_next() and is_as_told
        # Rows that a story gives whole are those of another knowledge base, and stand in for the bot's.
        if is_as_told and slots.get(RESULTS) and Results.parse(slots[RESULTS]).whole_rows:
            self._log(SlotSet(RESULTS, slots[RESULTS]))

    def _note(self, event: Event) -> None:
        if self._takes_slots and isinstance(event, SlotSet):
            self._log(event)

    def _run_next(self) -> bool:
        """Returns whether it was a custom action that no server ran."""
        self.answer()
        assert self._next is not None
        (answer, prediction, delivered), self._next = self._next, None
        self.tracker.events.extend(delivered)
        server = self._processor.action_endpoint
        action = action_for_name_or_text(answer.turn.action, self.player.domain, server)
        arguments = action, self.tracker, self._channel, self._processor.nlg, prediction
        self.player.wait_for(self._processor._run_action(*arguments))
        if self.tracker.latest_action_name == LISTEN:
            self._last_word = replace(answer, turn=BotTurn(LISTEN), seconds=None)
        return isinstance(action, RemoteAction) and isinstance(server, _NoActionServer)


def _typed(message: UserUttered, has_nlu: bool) -> str:
    if message.text and has_nlu:
        return message.text
    entities: dict[str, list[Any]] = {}
    for entity in message.entities:
        entities.setdefault(entity["entity"], []).append(entity.get("value"))
    return (
        f"/{message.intent_name}{json.dumps(entities) if entities else ''}"
        if message.intent_name
        else message.text
    )
