"""Links a message's numbers, days and times to each column that could hold them."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from datetime import date

from rasa_kbmem.nlu.english import QUANTITIES
from rasa_kbmem.nlu.parser.amounts import Number, numbers_in
from rasa_kbmem.nlu.parser.links import QUANTITY, Link
from rasa_kbmem.nlu.parser.periods import Period, periods_in
from rasa_kbmem.nlu.parser.profiles import Profile
from rasa_kbmem.schema.column import Type
from rasa_kbmem.schema.dates import date_text, time_text
from rasa_kbmem.schema.english import ENGLISH
from rasa_kbmem.schema.numbers import Amount, convert, is_currency, is_unit
from rasa_kbmem.schema.values import as_text

FIT = (
    "in range",
    "nearness",
    "below",
    "unit agrees",
    "unit is unknown",
    "is a period",
    "is ordinal",
    "is bare",
)
_TEXTS = {
    Type.DATE: date_text,
    Type.TIME: time_text,
    Type.WEEKDAY: lambda day: ENGLISH["weekdays"][int(day)].title(),
}


def quantity_links(
    text: str, spans: Sequence[tuple[int, int]], profiles: Sequence[Profile], today: date
) -> Iterator[Link]:
    """`text` is in lower case, and `spans` are those of its words."""
    starts, ends = [span[0] for span in spans], [span[1] for span in spans]
    numbers = numbers_in(text)
    has_periods = any(profile.column.type in _TEXTS or profile.is_year for profile in profiles)
    periods = list(periods_in(text, today)) if has_periods else []
    found: list[Number | Period] = [*numbers, *periods]
    for each in found:
        first, stop = bisect_right(ends, each.start), bisect_left(starts, each.end)
        # The 3 of '3 March' is no time of day, and nor is that of '3 kg'.
        is_inside = any(_covers(other, each) for other in found)
        is_bare = text[each.start : each.end].isdigit()
        if is_inside and isinstance(each, Period) and each.type is Type.TIME and is_bare:
            continue
        for at, profile in enumerate(profiles):
            read = _number_for(each, profile) if isinstance(each, Number) else _period_for(each, profile)
            if read and first < stop:
                value, until, fit = read
                yield Link(first, stop, at, QUANTITY, (value,), until, 1.0 - is_inside, (*fit, is_bare))


def _covers(one: Number | Period, other: Number | Period) -> bool:
    return one.start <= other.start and other.end <= one.end and one[:2] != other[:2]


def _number_for(found: Number, profile: Profile) -> tuple[str, str, tuple[float, ...]] | None:
    if profile.column.type is not Type.NUMBER:
        return None
    number, unit, own = found.number, found.unit, profile.unit
    converted = convert(Amount(number, unit), own) if unit and own else None
    scale = found.scale
    if unit == "m" and (converted is None or (profile.scale > 1 and number < 1000 < profile.high)):
        scale = QUANTITIES["scales"]["m"]
        number, unit, converted = number * scale, "", None
    if is_currency(unit) and converted is None and (is_currency(own) or "price" in profile.kinds):
        converted = number  # people are loose about currencies, and no rate of exchange is known
    if scale > 1 and profile.scale > 1 and not (unit and converted is not None and not is_currency(unit)):
        number = number / profile.scale
    elif converted is not None:
        # A terabyte is 1,024 GB in a table that counts that way.
        is_binary = unit != own and converted == 1000 * number and profile.high % 128 == 0 == profile.low % 16
        number = 1024 * number if is_binary else converted
    elif unit and is_unit(own) and profile.column.unit:
        return None
    fit = (*_place_in_range(number, number, profile), converted is not None, bool(unit) and converted is None)
    return as_text(round(float(number), 6)), "", (*fit, False, found.is_ordinal)


def _period_for(found: Period, profile: Profile) -> tuple[str, str, tuple[float, ...]] | None:
    bounds = found.bounds
    if profile.is_year and found.type is Type.DATE:
        bounds = [(date.fromordinal(int(a)).year, date.fromordinal(int(b)).year) for a, b in bounds[:2]]
    elif profile.column.type is not found.type:
        return None
    elif profile.column.day_first is False and len(bounds) == 2 and abs(bounds[0][0] - bounds[1][0]) > 7:
        bounds = bounds[::-1]  # 03/04/2025, as the table would write it
    first, last = bounds[0]
    if profile.low <= profile.high:
        first, last = min(bounds, key=lambda each: max(int(profile.low) - each[1], each[0] - profile.high, 0))
    text = _TEXTS.get(profile.column.type, as_text)
    fit = (*_place_in_range(first, last, profile), True, False, first < last, False)
    return text(first), text(last) if first < last else "", fit


def _place_in_range(first: float, last: float, profile: Profile) -> tuple[float, float, float]:
    low, high = profile.low, profile.high
    if low > high:  # it has no cells
        return 0.5, 0.5, 0.0
    gap = max(low - last, first - high, 0.0)
    if profile.column.type is Type.NUMBER and not profile.is_year and low > 0 and last > 0:
        distance = math.log(low / last) if last < low else math.log(max(first / high, 1.0))
    else:
        distance = gap / max(high - low, 1.0)
    return gap == 0, math.exp(-distance), last < low
