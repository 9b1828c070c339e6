"""Weighs each span's readings by how well they go with those of the other spans.

The network labels each word alone. It can take both ends of 'York to Leeds' for the destination.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from math import prod

from rasa_kbmem.nlu.english import split_words
from rasa_kbmem.nlu.parser.profiles import Profile
from rasa_kbmem.parse import LOWER_ROLES, NOTHING, RANKING_ROLES, Reading, Span
from rasa_kbmem.schema.column import Column, Type
from rasa_kbmem.schema.english import ENGLISH

_AGREES, _IS_ODD, _CONTRADICTS = 4.0, 0.15, 0.03
_UPPER, _LOWER = ("lt", "lte"), ("gt", "gte")


def agreed(spans: Sequence[Span], text: str, profiles: Sequence[Profile]) -> Iterator[Span]:
    """One pass of belief propagation."""
    columns = {profile.column.name: profile.column for profile in profiles}
    for span in spans:
        weights = [
            reading.probability
            * prod(_support(span, reading, other, text, columns) for other in spans if other is not span)
            for reading in span.readings
        ]
        scale = sum(reading.probability for reading in span.readings) / (sum(weights) or 1)
        readings = (
            replace(r, probability=round(w * scale, 2)) for r, w in zip(span.readings, weights, strict=True)
        )
        yield replace(
            span, readings=tuple(sorted(readings, key=lambda r: (r.role == NOTHING, -r.probability)))
        )


def _support(span: Span, reading: Reading, other: Span, text: str, columns: Mapping[str, Column]) -> float:
    """Above 1 where the other span speaks for the reading, and below where it speaks against it."""
    rivals = [each for each in other.readings if each.column == reading.column != ""]
    if not rivals:
        return 1.0
    gap = text[min(span.end, other.end) : max(span.start, other.start)]
    has_choice = any(each.column not in ("", reading.column) and each.values for each in span.readings)
    weights = (_weight(reading, each, gap, columns[reading.column], has_choice) for each in rivals)
    return 1 + sum(each.probability * (weight - 1) for each, weight in zip(rivals, weights, strict=True))


def _weight(one: Reading, other: Reading, gap: str, column: Column, has_choice: bool) -> float:
    if one.role in RANKING_ROLES and other.role in RANKING_ROLES:
        return _AGREES if (one.role in LOWER_ROLES) == (other.role in LOWER_ROLES) else _CONTRADICTS
    if not (one.values and other.values):
        return 1.0
    words = [word for word in split_words(gap)[0] if word not in ENGLISH["articles"]]
    if words == ["or"] or words == ["nor"]:
        return _AGREES if one.role == other.role else 1.0
    has_one_value = has_choice and column.type is not Type.TAGS
    if has_one_value and one.role == other.role == "eq":
        is_list = not words or {*words} & {*ENGLISH["conjunctions"]}
        return 1.0 if is_list and ("," in gap or words) else _IS_ODD
    if has_one_value and {one.role, other.role} == {"eq", "ne"}:
        return _IS_ODD  # beside a value, ruling out another would say nothing
    upper, lower = (one, other) if one.role in _UPPER else (other, one)
    if upper.role in _UPPER and lower.role in _LOWER and "or" not in words:
        ends = column.bounds(upper.until or upper.value), column.bounds(lower.value)
        return _CONTRADICTS if ends[0] and ends[1] and ends[0][1] < ends[1][0] else 1.0
    return 1.0
