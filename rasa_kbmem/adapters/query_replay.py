"""Plays a test story with the bot's own queries in the place of the story's."""

from collections.abc import Iterator, Mapping
from typing import Any

from rasa.shared.core.events import ActionExecuted

from rasa_kbmem.adapters.replay import Replay
from rasa_kbmem.dialogue import UserTurn
from rasa_kbmem.schema.query import Query
from rasa_kbmem.story_format import QUERY


class QueryReplay(Replay):
    def queries(self) -> Iterator[tuple[int, Query]]:
        """Each that the bot makes, with the number of messages that it has heard by then."""
        heard = 0
        for question in self.questions():
            heard += sum(isinstance(each, UserTurn) for each in question.since)
            for _ in range(self.player.processor.max_number_of_predictions):
                length = len(self.tracker.events)
                self.tracker.clear_followup_action()
                answer, prediction = self.player.predict(self.tracker, is_timed=False)
                if answer.turn.query is None:
                    self._take_back(length)
                    break
                self._log(*prediction.events, ActionExecuted(answer.turn.action))
                yield heard, answer.turn.query

    def _act(self, event: ActionExecuted, slots: Mapping[str, Any]) -> None:
        if slots.get(QUERY) is None:
            super()._act(event, slots)
