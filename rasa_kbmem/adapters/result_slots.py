"""Writes into stories what the plugin's policy reads from the knowledge base, as slots for other policies.

A bot without the plugin has a custom action that sets such slots.
"""

from dataclasses import replace
from typing import Any

from rasa.shared.core.domain import Domain
from rasa.shared.core.events import Event, SlotSet

from rasa_kbmem.adapters.stories import Story, with_implied_events
from rasa_kbmem.adapters.transcript import Transcript
from rasa_kbmem.dialogue import STATUSES
from rasa_kbmem.nlu.extractor import MentionExtractor
from rasa_kbmem.schema.text import column_name
from rasa_kbmem.state.dialogue_state import DialogueState
from rasa_kbmem.state.features import NO_ROW, row_features
from rasa_kbmem.state.update import update
from rasa_kbmem.story_format import STATUS


class ResultSlots:
    def __init__(self, extractor: MentionExtractor, domain: Domain) -> None:
        self._extractor, self._domain = extractor, domain
        self._used: set[str] = set()

    def added_to(self, story: Story) -> Story:
        """Each slot is set just before the action that is chosen by it."""
        transcript, state = Transcript(self._domain), DialogueState(self._extractor)
        events: list[Event] = []
        known: dict[str, Any] = {}
        for event in story.events:
            if event.type_name in ("action", "user"):
                for step in transcript.steps[state.length :]:
                    state = update(state, step)
                now = _slots_in(state)
                events += [
                    SlotSet(name, now.get(name)) for name in known | now if known.get(name) != now.get(name)
                ]
                self._used.update(known := now)
            transcript.extend(with_implied_events([event], self._domain))
            events.append(event)
        return replace(story, events=events)

    def declarations(self) -> dict[str, dict[str, Any]]:
        """For the domain: the slots that have been added so far."""
        kinds = {
            name: {"type": "categorical", "values": list(STATUSES)} if name == STATUS else {"type": "text"}
            for name in sorted(self._used)
        }
        return {name: {**kind, "mappings": [{"type": "custom"}]} for name, kind in kinds.items()}


def _slots_in(state: DialogueState) -> dict[str, Any]:
    """Whether the query found rows, whether one is in focus, what it lacks, and its yes-or-no columns."""
    features = row_features(state)
    facts = [name for name in features if name != NO_ROW] + ["row"] * (NO_ROW not in features)
    status = None if state.results.is_stale else state.results.status
    return {f"found_{column_name(name)}": True for name in facts} | ({STATUS: status} if status else {})
