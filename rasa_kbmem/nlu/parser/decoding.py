"""Turns the network's probabilities for each word into spans and their readings."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from rasa_kbmem.nlu.english import PHRASES, QUANTITIES
from rasa_kbmem.nlu.parser.agreement import agreed
from rasa_kbmem.nlu.parser.amounts import numbers_in
from rasa_kbmem.nlu.parser.linker import Linked
from rasa_kbmem.nlu.parser.links import IN_PROSE, PARTIAL, TYPO
from rasa_kbmem.nlu.parser.network import FIRST_COLUMN_LABEL
from rasa_kbmem.nlu.parser.profiles import Profile
from rasa_kbmem.nlu.parser.values import MOST_NAMED, is_content
from rasa_kbmem.parse import (
    ACTS,
    COLUMN_ROLES,
    NOTHING,
    OTHER_ROLES,
    RANKING_ROLES,
    UNCOVERED_ROLES,
    VALUE_ROLES,
    Parse,
    Reading,
    Span,
)

# A word is part of a span if it is at least this likely to ask for something.
_LEAST_MEANING = 0.3
_LEAST_READING = 0.05
# Roles that are too close to ask a user about. The likelier stands for both.
_ALIKE = {"also": "eq", "near": "eq", "lte": "lt", "gte": "gt", "low": "min", "high": "max"}

Readings = Counter[Reading]


def decode(linked: Linked, profiles: Sequence[Profile], acts: np.ndarray, labels: np.ndarray) -> Parse:
    """`labels` has a row for each word."""
    readings = {
        at: _readings_of(linked, profiles, at, row)
        for at, row in enumerate(labels)
        if 1 - row[0] >= _LEAST_MEANING
    }
    columns = {profile.column.name: at for at, profile in enumerate(profiles)}
    groups: list[tuple[range, list[Readings]]] = []
    for at, each in readings.items():
        best = _best(each)
        link = linked.links.get((at, columns[best.column])) if best.values else None
        words = range(link.first, link.stop) if link else range(at, at + 1)
        if groups and _continues(linked, *groups[-1], words, best):
            groups[-1] = (
                range(groups[-1][0].start, max(words.stop, groups[-1][0].stop)),
                [*groups[-1][1], each],
            )
        else:
            groups.append((words, [each]))
    spans = [_span(linked, words, each) for words, each in groups]
    for at, ((before, _), (words, _)) in enumerate(pairwise(groups), 1):
        spans[at] = replace(spans[at], follows_or=_is_or(linked.words[before.stop : words.start]))
    # Rounded, so that processors that differ in the last digits give one answer.
    return Parse(
        ACTS[acts.argmax()], round(float(acts.max()), 2), tuple(agreed(spans, linked.text, profiles))
    )


def _is_or(between: Sequence[str]) -> bool:
    after = between[between.index("or") + 1 :] if "or" in between[:2] else None
    return after is not None and not (after and after[0] in (*PHRASES["bounds"], "rather"))


def _readings_of(linked: Linked, profiles: Sequence[Profile], at: int, row: np.ndarray) -> Readings:
    readings: Readings = Counter()
    for label in np.flatnonzero(row >= min(_LEAST_READING / 2, row[1:].max())):
        if label < FIRST_COLUMN_LABEL:
            found = [Reading((NOTHING, *OTHER_ROLES)[label])]
        else:
            column, role = divmod(label - FIRST_COLUMN_LABEL, len(COLUMN_ROLES))
            reading = Reading(linked.role_of(COLUMN_ROLES[role], at, column), profiles[column].column.name)
            found = list(_with_values(reading, linked, at, column))
        readings.update(dict.fromkeys(found, float(row[label]) / len(found)))
    return readings


def _with_values(reading: Reading, linked: Linked, at: int, column: int) -> Iterator[Reading]:
    link = linked.links.get((at, column))
    # One tag can be lifted alone, as in 'wifi doesn't matter'.
    if link is None or not (reading.role in VALUE_ROLES or (reading.role == "any" and link.way <= TYPO)):
        yield reading
    elif link.way == PARTIAL and len(link.values) == MOST_NAMED:
        yield replace(reading, values=(" ".join(linked.words[link.first : link.stop]),), is_part=True)
    elif link.way in (PARTIAL, IN_PROSE):
        yield replace(reading, values=link.values, is_part=link.way == IN_PROSE)
    else:
        yield from (replace(reading, values=(value,), until=link.until) for value in link.values)


def _best(readings: Readings) -> Reading:
    return next(reading for reading, _ in readings.most_common() if reading.role != NOTHING)


def _gist(reading: Reading) -> Reading:
    if reading.role in UNCOVERED_ROLES:
        return Reading("wish")
    return replace(reading, role=_ALIKE.get(reading.role, reading.role))


def _continues(
    linked: Linked, before: range, earlier: Sequence[Readings], words: range, best: Reading
) -> bool:
    """Whether a word belongs to the span before it."""
    if words.start < before.stop:
        return True
    last, between = _best(earlier[-1]), linked.words[before.stop : words.start]
    gap = linked.text[linked.spans[before.stop - 1][1] : linked.spans[words.start][0]]
    is_adjacent = len(between) <= 2 and not any(map(is_content, between)) and not {*",.;?!"} & {*gap}
    if last.role in RANKING_ROLES and best.role in RANKING_ROLES:
        # 'Least expensive' ranks once, and so does 'earliest start date'.
        return is_adjacent and (last.column == best.column or (last.role == best.role and not between))
    return is_adjacent and _gist(last) == _gist(best) and not (best.role == "place" and between)


def _span(linked: Linked, words: range, each: Sequence[Readings]) -> Span:
    start, end = linked.spans[words.start][0], linked.spans[words.stop - 1][1]
    text, totals, leaders = linked.text[start:end], Counter[Reading](), dict[Reading, Reading]()
    for reading, share in sum(each, Counter()).most_common():
        totals.update({leaders.setdefault(_gist(reading), reading): share / len(each)})
    # One word that is sure to ask for something is enough.
    least = totals[Reading(NOTHING)] and min(readings[Reading(NOTHING)] for readings in each)
    scale = (1 - least) / (1 - totals[Reading(NOTHING)])
    totals = Counter({r: least if r.role == NOTHING else share * scale for r, share in totals.items()})
    ranked = [
        (r, share) for at, (r, share) in enumerate(totals.most_common()) if at < 2 or share >= _LEAST_READING
    ]
    readings = (replace(_counted(r, text), probability=round(share, 2)) for r, share in ranked)
    return Span(text, start, end, tuple(sorted(readings, key=lambda reading: reading.role == NOTHING)))


def _counted(reading: Reading, text: str) -> Reading:
    """A place in a list, or its size, with its number."""
    if reading.role not in ("place", "size"):
        return reading
    numbers = sorted(numbers_in(text.lower()), key=lambda number: not number.is_ordinal)
    places = [QUANTITIES["places"][word] for word in text.lower().split() if word in QUANTITIES["places"]]
    found = [*places, *(int(each.number) for each in numbers)]
    return replace(reading, values=(str(found[0]),)) if found else reading
