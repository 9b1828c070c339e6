"""Turns replies into responses with placeholders."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from rasa_kbmem.backends.knowledge_base import KnowledgeBase
from rasa_kbmem.backends.sources.facts import SUBJECT
from rasa_kbmem.nlu.matcher import Matcher
from rasa_kbmem.ontology import Lexicon
from rasa_kbmem.schema.text import key_of
from rasa_kbmem.schema.values import as_number
from rasa_kbmem.story_format import COLUMN_PREFIX
from rasa_kbmem_converters.corpus import Answer, Line, Listing, Record

_NUMBER = re.compile(r"(?<![\w.-])[$€£¥]?\d+(?:\.\d+)?%?(?![\w-]|\.\d)")
_NAME_WORDS = 7


class Value(NamedTuple):
    start: int
    end: int
    column: str
    text: str
    # Whether the dialogue so far gives a reason to say it.
    is_grounded: bool


class Skeleton(NamedTuple):
    """A reply without its values."""

    words: tuple[str, ...]
    columns: tuple[str, ...]


@dataclass
class Scene:
    """What a dialogue has brought up so far."""

    keys: set[str] = field(default_factory=set)
    records: dict[str, Record] = field(default_factory=dict)
    subject: str | None = None


class ValueFinder:
    def __init__(self, kb: KnowledgeBase, extra_values: dict[str, list[str]]) -> None:
        self._table = next(iter(kb.tables.values()))
        # With no language, no value is passed over as a plain word. The data decides that.
        self._matcher = Matcher(kb, Lexicon("", values=extra_values))
        self._matches = cache(self._find_matches)

    def note(self, scene: Scene, line: Line) -> None:
        if isinstance(line, Listing):
            scene.records |= line.records
            scene.keys.update(key_of(value) for record in line.records.values() for value in record.values())
        elif isinstance(line, Answer) and not line.is_call:
            values = self.values(scene, line.text)
            names = (v.text for v in values if v.column == SUBJECT and (v.is_grounded or len(values) > 1))
            scene.subject = next(names, scene.subject)
        else:
            for _, _, links in self._matches(line.text):
                scene.keys.update(map(key_of, links.values()))
                scene.subject = links.get(SUBJECT, scene.subject)

    def values(self, scene: Scene, text: str) -> list[Value]:
        matches = self._matches(text)
        subject = next((links[SUBJECT] for *_, links in matches if SUBJECT in links), scene.subject) or ""
        row = self._table.row(subject)
        record = scene.records.get(subject) or (row.values if row else {})
        found = []
        for start, end, links in matches:
            column = next((c for c, value in links.items() if record.get(c) == value), next(iter(links)))
            value = links[column]
            is_grounded = key_of(value) in scene.keys or (column != SUBJECT and record.get(column) == value)
            if is_grounded or self._table.rows_with(column, value, 1):
                found.append(Value(start, end, column, value, is_grounded))
        for number in _NUMBER.finditer(text) if record or scene.records else ():
            columns = [
                c for c, value in record.items() if value == number[0] and as_number(value) is not None
            ]
            columns += [SUBJECT] if number[0] in scene.records else []
            if columns and not any(
                value.start < number.end() and number.start() < value.end for value in found
            ):
                found.append(Value(*number.span(), columns[-1], number[0], True))
        return sorted(found)

    def _find_matches(self, text: str) -> list[tuple[int, int, dict[str, str]]]:
        matched = self._matcher.match(text, typos=False)
        found = []
        for match in matched.matches:
            start, end = matched.span_of(match)
            links = {reading.column: reading.value for reading in match.links}
            # Punctuation is no part of a key, but may be part of the value: '(01) 234', 'Yo!'.
            for value in links.values():
                at = text.find(value, max(0, end - len(value)), start + len(value))
                start, end = (at, at + len(value)) if at >= 0 else (start, end)
            if not re.search(r"[\w-]", text[max(0, start - 1) : start] + text[end : end + 1]):
                found.append((start, end, links))
        return found


class Templates:
    def __init__(self, replies: Iterable[tuple[str, Sequence[Value]]]) -> None:
        replies = list(replies)
        uses: dict[Skeleton, list[Sequence[Value]]] = defaultdict(list)
        for text, values in replies:
            uses[_skeleton(text, values)].append(values)
        self._fixed = {skeleton: set(_fixed_places(each)) for skeleton, each in uses.items()}
        counts = Counter(self.split(text, values)[0] for text, values in replies)
        self.names: dict[str, str] = {}
        taken: Counter[str] = Counter()
        for template, _ in counts.most_common():
            words = re.findall(
                r"[^\W_]+", template.lower().replace("'", "").replace(f"{{{COLUMN_PREFIX}", "")
            )
            name = "_".join(["utter", *(words[:_NAME_WORDS] or ["reply"])]).replace(
                "utter_kb", "utter_say_kb"
            )
            taken[name] += 1
            self.names[template] = name if taken[name] == 1 else f"{name}__{taken[name]}"

    def split(self, text: str, values: Sequence[Value]) -> tuple[str, dict[str, str]]:
        """The template, and the value of each of its placeholders."""
        fixed = self._fixed.get(_skeleton(text, values), ())
        filled: dict[str, str] = {}
        template, at = "", 0
        for place, value in enumerate(values):
            # A response has one slot for each column.
            if place not in fixed and filled.setdefault(value.column, value.text) == value.text:
                template += f"{_escaped(text[at : value.start])}{{{COLUMN_PREFIX}{value.column}}}"
                at = value.end
        return template + _escaped(text[at:]), filled


def _skeleton(text: str, values: Sequence[Value]) -> Skeleton:
    ends, starts = [0, *(value.end for value in values)], [*(value.start for value in values), len(text)]
    words = tuple(text[end:start] for end, start in zip(ends, starts, strict=True))
    return Skeleton(words, tuple(value.column for value in values))


def _fixed_places(uses: Sequence[Sequence[Value]]) -> Iterator[int]:
    """A value that never varies, and that is often said without a reason, is just wording."""
    for place, values in enumerate(zip(*uses, strict=True)):
        is_constant = len({value.text for value in values}) == 1
        is_rare_name = values[0].column == SUBJECT and len(values) < 3
        if (
            is_constant
            and not is_rare_name
            and sum(value.is_grounded for value in values) < 0.8 * len(values)
        ):
            yield place


def _escaped(text: str) -> str:
    return text.replace("{", "{{").replace("}", "}}")
