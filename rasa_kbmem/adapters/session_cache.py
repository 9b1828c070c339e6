"""Keeps each conversation's memory between predictions, so that only its new events are read.

What is kept is used only while the tracker still begins with the same events, so any replica can take
any turn, and a kept memory gives what a fresh one would.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from operator import is_
from typing import Any

from cachetools import LRUCache
from rasa.shared.core.domain import Domain
from rasa.shared.core.events import ActionExecuted, Event, UserUttered
from rasa.shared.core.trackers import DialogueStateTracker

from rasa_kbmem.adapters.parsing import PARSE
from rasa_kbmem.adapters.scope import user_of
from rasa_kbmem.adapters.transcript import Transcript, applied, revises
from rasa_kbmem.backends.knowledge_base import KnowledgeBase
from rasa_kbmem.backends.source import Source
from rasa_kbmem.dialogue import Step
from rasa_kbmem.parse import Parse
from rasa_kbmem.prediction.model import Model
from rasa_kbmem.prediction.predictor import Predictor

# Steps and events, over all conversations, so that memory stays flat however many there are.
_MOST_KEPT = 20_000
# A tracker that has the same latest events in the same places, timestamps and all, has the same earlier ones.
_MOST_COMPARED = 100


@dataclass(frozen=True)
class _Seen:
    """The events that a tracker had."""

    length: int = 0
    latest: list[Event] = field(default_factory=list)

    def is_start_of(self, events: list[Event]) -> bool:
        """Rasa's own equality of events leaves out metadata and confidence, which count here."""
        latest = events[self.length - len(self.latest) : self.length]
        is_same = all(map(is_, latest, self.latest)) or _content(latest) == _content(self.latest)
        return len(events) >= self.length and is_same


@dataclass
class _Kept:
    transcript: Transcript
    predictor: Predictor | None = None
    seen: _Seen = field(default_factory=_Seen)
    steps: list[Step] = field(default_factory=list)


class SessionCache:
    def __init__(
        self,
        model: Model,
        source: Source,
        enrich: Callable[[Step], Step],
        parse_of: Callable[[KnowledgeBase, UserUttered], Parse] | None = None,
    ) -> None:
        self._model, self.source, self._enrich, self._parse_of = model, source, enrich, parse_of
        self._version: object = None
        self._kept: LRUCache[str, _Kept] = LRUCache(
            _MOST_KEPT, lambda kept: min(len(kept.steps) + len(kept.seen.latest), _MOST_KEPT)
        )

    def catch_up(self, tracker: DialogueStateTracker, domain: Domain) -> tuple[Predictor, Transcript]:
        """May raise KnowledgeBaseUnavailable, and so may the predictor."""
        events = list(tracker.events)
        # Taken out while it changes, so that a failure leaves nothing half done.
        kept = self._kept.pop(tracker.sender_id, None)
        new = events[kept.seen.length :] if kept else events
        is_new_turn = kept is None or not _only_spoke(new)
        kb = self._knowledge_base(tracker, is_new_turn)
        if kb.version is not self._version:
            self._kept.clear()  # or each conversation would keep its own outdated copy alive
            self._version = kb.version
        is_usable = kept and kept.predictor and kept.predictor.state.kb is kb and not kept.transcript.loop
        is_usable = is_usable and kept and (kept.transcript.is_parsed or not self._needs_parses(kb, new))
        if kept and is_usable and kept.seen.is_start_of(events) and not revises(new):
            kept.transcript.extend(new)
        else:
            kept = _Kept(self._transcript(kb, domain, events))
        steps, predictor = kept.transcript.steps, kept.predictor
        if predictor is None or not _same_start(steps, kept.steps):
            predictor = self._model.predictor(kb)
        elif is_new_turn and kb.is_live:
            predictor.renew()
        self._add(predictor, steps)
        seen = _Seen(len(events), events[-_MOST_COMPARED:])
        self._kept[tracker.sender_id] = _Kept(kept.transcript, predictor, seen, list(steps))
        return predictor, kept.transcript

    def offline(self, tracker: DialogueStateTracker, domain: Domain) -> tuple[Predictor, Transcript]:
        """The conversation with no rows, for a turn in which the database cannot be reached."""
        self._kept.pop(tracker.sender_id, None)
        kb = self.source.offline()
        predictor, transcript = self._model.predictor(kb), self._transcript(kb, domain, list(tracker.events))
        self._add(predictor, transcript.steps)
        return predictor, transcript

    def _knowledge_base(self, tracker: DialogueStateTracker, is_new_turn: bool) -> KnowledgeBase:
        user, message = user_of(tracker, self.source.schema), tracker.latest_message
        kb = self.source.current(user, is_new_turn=False)
        is_begun, kb.begun_for = kb.begun_for and message and kb.begun_for == message.message_id, None
        return self.source.current(user) if is_new_turn and not is_begun else kb

    def _transcript(self, kb: KnowledgeBase, domain: Domain, events: list[Event]) -> Transcript:
        parse_of = self._parse_of if self._needs_parses(kb, events) else None
        return Transcript(domain, applied(events), parse_of and partial(parse_of, kb))

    def _needs_parses(self, kb: KnowledgeBase, events: list[Event]) -> bool:
        """From the first message that needs one, all are parsed, since it may build on what they asked."""
        messages = (event for event in events if event.type_name == UserUttered.type_name and event.text)
        return self._parse_of is not None and any(
            PARSE in each.parse_data or self._model.extractor(kb).needs_parse(each.text) for each in messages
        )

    def _add(self, predictor: Predictor, steps: list[Step]) -> None:
        for step in steps[len(predictor.steps) :]:
            predictor.add(self._enrich(step))


def _only_spoke(events: list[Event]) -> bool:
    """Whether the bot is still answering one message, and has run no action that could change a row."""
    actions = [event.action_name or "" for event in events if event.type_name == ActionExecuted.type_name]
    has_message = any(event.type_name == UserUttered.type_name for event in events)
    return bool(actions) and not has_message and all(action.startswith("utter_") for action in actions)


def _content(events: list[Event]) -> tuple[list[type], list[dict[str, Any]]]:
    return list(map(type, events)), list(map(vars, events))


def _same_start(steps: list[Step], start: list[Step]) -> bool:
    return len(steps) >= len(start) and all(map(is_, steps, start))
