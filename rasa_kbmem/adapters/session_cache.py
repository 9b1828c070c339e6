"""Keeps each conversation's memory between predictions, so that only its new events are read.

What is kept is used only while the tracker still begins with the same events, so any replica can take
any turn, and a kept memory gives what a fresh one would.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from operator import is_
from typing import Any

from cachetools import LRUCache
from rasa.shared.core.domain import Domain
from rasa.shared.core.events import Event
from rasa.shared.core.trackers import DialogueStateTracker

from rasa_kbmem.adapters.transcript import ParseOf, Transcript, applied, revises
from rasa_kbmem.backends.live import Source
from rasa_kbmem.dialogue import Step
from rasa_kbmem.prediction.model import Model
from rasa_kbmem.prediction.predictor import Predictor

# Over all conversations, so that memory stays flat however long they are.
_MOST_EVENTS = 20_000


@dataclass
class _Kept:
    transcript: Transcript
    predictor: Predictor | None = None
    events: list[Event] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)


class SessionCache:
    def __init__(
        self, model: Model, source: Source, enrich: Callable[[Step], Step], parse_of: ParseOf | None = None
    ) -> None:
        self._model, self.source, self._enrich, self._parse_of = model, source, enrich, parse_of
        self._kb = source.current()
        self._kept: LRUCache[str, _Kept] = LRUCache(
            _MOST_EVENTS, lambda kept: min(len(kept.events) + 1, _MOST_EVENTS)
        )

    def catch_up(self, tracker: DialogueStateTracker, domain: Domain) -> tuple[Predictor, Transcript]:
        events, kb = list(tracker.events), self.source.current()
        if kb is not self._kb:
            self._kept.clear()  # or each conversation would keep its own outdated copy alive
            self._kb = kb
        # Taken out while it changes, so that a failure leaves nothing half done.
        kept = self._kept.pop(tracker.sender_id, None)
        new = events[len(kept.events) :] if kept else events
        if kept is None or not _begins_with(events, kept.events) or kept.transcript.loop or revises(new):
            kept = _Kept(Transcript(domain, applied(events), self._parse_of))
        else:
            kept.transcript.extend(new)
        steps, predictor = kept.transcript.steps, kept.predictor
        if predictor is None or not _same_start(steps, kept.steps):
            predictor = self._model.predictor(self.source, kb)
        for step in steps[len(predictor.steps) :]:
            predictor.add(self._enrich(step))
        self._kept[tracker.sender_id] = _Kept(kept.transcript, predictor, events, list(steps))
        return predictor, kept.transcript


def _begins_with(events: list[Event], start: list[Event]) -> bool:
    """Rasa's own equality of events leaves out metadata and confidence, which count here."""
    events = events[: len(start)]
    return len(events) == len(start) and (all(map(is_, events, start)) or _content(events) == _content(start))


def _content(events: list[Event]) -> tuple[list[type], list[dict[str, Any]]]:
    return list(map(type, events)), list(map(vars, events))


def _same_start(steps: list[Step], start: list[Step]) -> bool:
    return len(steps) >= len(start) and all(map(is_, steps, start))
