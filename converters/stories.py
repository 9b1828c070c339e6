"""Writes a transcript as the steps of a story."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

from rasa_kbmem import story_format
from rasa_kbmem.backends.knowledge_base import KnowledgeBase
from rasa_kbmem.backends.sources.facts import SUBJECT
from rasa_kbmem.backends.sources.json_file import table_of_records
from rasa_kbmem.dialogue import QUERY_RESPONSE
from rasa_kbmem.project.layout import StoryStep, bot_steps, slot_steps
from rasa_kbmem.schema.text import key_of
from rasa_kbmem.schema.values import as_number
from rasa_kbmem.story_format import COLUMN_PREFIX
from rasa_kbmem.yaml_files import Inline
from rasa_kbmem_converters.calls import Calls
from rasa_kbmem_converters.corpus import (
    SILENCE,
    Answer,
    Line,
    Listing,
    Record,
    Said,
    Transcript,
    answers_in,
    records_in,
)
from rasa_kbmem_converters.templates import Scene, Templates, Value, ValueFinder


class StoryWriter:
    """Learns its responses from the training transcripts alone."""

    def __init__(self, records: Mapping[str, Record], training: Sequence[Transcript]) -> None:
        self._records = records
        self._training = _Part(records, training, training)
        self.templates = Templates(self._training.replies())
        self._goes_on = self._replies_that_go_on()

    def training_stories(self) -> Iterator[tuple[str, list[StoryStep]]]:
        return ((each.name, self._steps(self._training, each, False)) for each in self._training.transcripts)

    def test_stories(self, transcripts: Sequence[Transcript]) -> Iterator[tuple[str, list[StoryStep]]]:
        records = {**records_in(transcripts), **self._records}
        part = _Part(records, transcripts, [*self._training.transcripts, *transcripts])
        return ((each.name, self._steps(part, each, True)) for each in transcripts)

    def _replies_that_go_on(self) -> set[str]:
        """Where the user is nearly always silent, the bot just goes on. Elsewhere a silence stays a turn."""
        total: Counter[str] = Counter()
        silent: Counter[str] = Counter()
        for transcript in self._training.transcripts:
            for (line, scene), following in zip(
                self._training.walk(transcript), transcript.lines[1:], strict=False
            ):
                if isinstance(line, Answer):
                    action = self._turn(self._training, scene, line.text)[0]
                    total[action] += 1
                    silent[action] += _is_silence(following)
        return {QUERY_RESPONSE, *(action for action in total if silent[action] >= 0.9 * total[action])}

    def _steps(self, part: "_Part", transcript: Transcript, is_test: bool) -> list[StoryStep]:
        steps: list[StoryStep] = []
        action = ""
        for (line, scene), following in zip(
            part.walk(transcript), [*transcript.lines[1:], None], strict=True
        ):
            if isinstance(line, Answer):
                action, slots, key = self._turn(part, scene, line.text)
                if line.is_call and isinstance(following, Listing):
                    slots[story_format.RESULTS] = self._results(following)
                steps += bot_steps(
                    action, slots | (self._test_slots(part, scene, line) if is_test else {}), key
                )
            elif isinstance(line, Listing):
                if action != QUERY_RESPONSE:
                    steps += slot_steps({story_format.RESULTS: self._results(line)})
            elif not (_is_silence(line) and action in self._goes_on):
                steps.append({"user": line.text})
                action = ""
        last = transcript.lines[-1]
        return [*steps, story_format.CUT_OFF] if isinstance(last, Answer) and last.candidates else steps

    def _turn(self, part: "_Part", scene: Scene, text: str) -> tuple[str, dict[str, Any], str]:
        """The action, its slots, and the key of its step. A reply that training lacks stays as text."""
        if Answer(text, "").is_call and (query := part.calls.query(text)):
            return QUERY_RESPONSE, {story_format.QUERY: query.as_mapping()}, "action"
        template, values = self.templates.split(text, part.finder.values(scene, text))
        if template in self.templates.names:
            return self.templates.names[template], {COLUMN_PREFIX + c: v for c, v in values.items()}, "action"
        return text, {story_format.ROW: values[SUBJECT]} if SUBJECT in values else {}, "bot"

    def _test_slots(self, part: "_Part", scene: Scene, answer: Answer) -> dict[str, Any]:
        def entry(text: str, **more: str) -> Inline:
            action, slots, key = self._turn(part, scene, text)
            return Inline({**more, key: action, **slots})

        slots = {
            story_format.ALSO_RIGHT: [entry(text) for text in answer.also_right],
            story_format.CANDIDATES: [entry(text, id=name) for name, text in answer.candidates],
        }
        return {name: entries for name, entries in slots.items() if entries}

    def _results(self, listing: Listing) -> list[Any]:
        """A row that the knowledge base has as listed is given by id. Any other is carried whole."""
        records = listing.records
        if all(self._records.get(name) == record for name, record in records.items()):
            return list(records)
        return list(map(Inline, records.values()))


class _Part:
    """Transcripts, with the rows and calls that are known when they are read."""

    def __init__(
        self, records: Mapping[str, Record], transcripts: Sequence[Transcript], known: Sequence[Transcript]
    ) -> None:
        self.transcripts = transcripts
        self._kb = KnowledgeBase([table_of_records("rows", records.values() or [{SUBJECT: ""}])])
        self._calls = [answer for answer in answers_in(known) if answer.is_call]
        self.calls = Calls(self._calls, self._kb.tables["rows"])

    @cached_property
    def finder(self) -> ValueFinder:
        queries = filter(None, map(self.calls.query, dict.fromkeys(call.text for call in self._calls)))
        asked = {key_of(c.value): [c.column, c.value] for query in queries for c in query.conditions}
        listed = (
            fact
            for t in self.transcripts
            for line in t.lines
            if isinstance(line, Listing)
            for fact in line.facts
        )
        told = {key_of(value): [column, value] for _, column, value in dict.fromkeys(listed) if value}
        values = {key: found for key, found in sorted((told | asked).items()) if as_number(found[1]) is None}
        return ValueFinder(self._kb, values)

    def walk(self, transcript: Transcript) -> Iterator[tuple[Line, Scene]]:
        """Each line, with the scene before it."""
        scene = Scene()
        for line in transcript.lines:
            yield line, scene
            self.finder.note(scene, line)

    def replies(self) -> Iterator[tuple[str, list[Value]]]:
        for transcript in self.transcripts:
            for line, scene in self.walk(transcript):
                if isinstance(line, Answer) and not line.is_call:
                    yield line.text, self.finder.values(scene, line.text)


def _is_silence(line: Line) -> bool:
    return isinstance(line, Said) and line.text.lower() == SILENCE
