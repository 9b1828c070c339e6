"""Finds the days and times in an English message: '3 March', 'next week', 'the 90s', 'half past six'."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import date, timedelta
from typing import NamedTuple

from dateutil.relativedelta import relativedelta

from rasa_kbmem.nlu.english import QUANTITIES, alternatives
from rasa_kbmem.nlu.parser.amounts import NUMBER_WORD, as_count
from rasa_kbmem.schema.column import Type
from rasa_kbmem.schema.dates import MONTH_PATTERN, TIME_PATTERN, as_date, as_month, as_time, as_weekday
from rasa_kbmem.schema.english import ENGLISH

_DAY = timedelta(1)
_LENGTHS = {
    "day": relativedelta(days=1),
    "week": relativedelta(weeks=1),
    "fortnight": relativedelta(weeks=2),
    "month": relativedelta(months=1),
    "quarter": relativedelta(months=3),
    "year": relativedelta(years=1),
    "decade": relativedelta(years=10),
    "century": relativedelta(years=100),
}
_YEARS_AROUND = range(-30, 6)

Bounds = tuple[float, float]


class Period(NamedTuple):
    start: int  # in characters
    end: int
    type: Type
    # The first and last measure of each thing that it could mean, the likeliest first: 'June' has many years.
    bounds: Sequence[Bounds]


def periods_in(text: str, today: date) -> Iterator[Period]:
    """`text` is in lower case. Of those that overlap and have one type, the first pattern's is kept."""
    found: list[Period] = []
    for kind, pattern, read in _PATTERNS:
        for match in pattern.finditer(text):
            if not any(p.type is kind and p.start < match.end() and match.start() < p.end for p in found):
                try:
                    bounds = list(read(match, today))
                except (ValueError, OverflowError):  # such as the 31st of February
                    continue
                found += [Period(*match.span(), kind, bounds)] if bounds else []
    return iter(found)


def _days(first: date, length: relativedelta | timedelta = _DAY) -> Bounds:
    return first.toordinal(), (first + length).toordinal() - 1


def _years(match: re.Match[str], today: date, month: int, day: int, length: relativedelta) -> list[Bounds]:
    """The period in the year that is said, or else in each year, the coming one first."""
    parts = match.groupdict()
    years = [int(parts["year"])] if parts.get("year") else [today.year + each for each in _YEARS_AROUND]
    if parts.get("which_year"):
        years = [today.year + QUANTITIES["offsets"][parts["which_year"]]]
    every = [
        _days(date(year, month, day), length) for year in years if (month, day) != (2, 29) or year % 4 == 0
    ]
    now = today.toordinal()
    past, coming = [b for b in reversed(every) if b[1] < now], [b for b in every if b[1] >= now]
    offset = QUANTITIES["offsets"].get(parts.get("which") or "")
    if offset is None or len(every) == 1:
        return coming[:1] + past + coming[1:]
    return past[:1] if offset < 0 else [b for b in coming if offset == 0 or b[0] > now][:1]


def _numeric_date(match: re.Match[str], today: date) -> Iterable[Bounds]:
    days = (as_date(match[0], day_first) for day_first in (True, False))
    return [(day, day) for day in dict.fromkeys(days) if day]


def _day_of_month(match: re.Match[str], today: date) -> list[Bounds]:
    return _years(match, today, as_month(match["month"]), int(match["day"]), _LENGTHS["day"])


def _month(match: re.Match[str], today: date) -> list[Bounds]:
    return _part(match, _years(match, today, as_month(match["month"]), 1, _LENGTHS["month"]))


def _season(match: re.Match[str], today: date) -> list[Bounds]:
    month, months = QUANTITIES["seasons"][match["season"]]
    return _part(match, _years(match, today, month, 1, relativedelta(months=months)))


def _holiday(match: re.Match[str], today: date) -> list[Bounds]:
    month, day = QUANTITIES["holidays"][match["holiday"]]
    return _years(match, today, month, day, _LENGTHS["day"])


def _part(match: re.Match[str], bounds: list[Bounds]) -> list[Bounds]:
    """'The end of June' is its last day, and 'the start' its first."""
    at = {"end": 1, None: None}.get(match["part"], 0)
    return bounds if at is None else [(each[at], each[at]) for each in bounds]


def _calendar_period(match: re.Match[str], today: date) -> list[Bounds]:
    unit, offset = match["unit"], QUANTITIES["offsets"][match["which"]]
    if match["which"] == "the" and not match["part"] and unit != "weekend":
        return []
    monday = today - timedelta(today.weekday())
    if unit == "weekend":
        return [_days(monday + timedelta(5 + 7 * offset), timedelta(2))]
    length = _LENGTHS[unit]
    first = today.replace(day=1, month=today.month - (today.month - 1) % (length.months or 12))
    first = monday if unit == "week" else first.replace(year=first.year - first.year % (length.years or 1))
    return _part(match, [_days(first + length * offset, length)])


def _distance(match: re.Match[str], today: date) -> list[Bounds]:
    """'In the last 3 days' runs to today. '3 days ago' and 'in 3 days' are one day."""
    length, way = _LENGTHS[match["unit"]] * int(as_count(match["count"] or "")), match["way"]
    other = (today - length if way in (*QUANTITIES["back"], "ago") else today + length).toordinal()
    first, last = sorted([other, today.toordinal()])
    return [(other, other) if way in ("ago", "in") else (first, last)]


def _weekday_date(match: re.Match[str], today: date) -> list[Bounds]:
    weekday = as_weekday(match["weekday"])
    if weekday is None:
        return []
    if match["week"]:
        return [
            _days(today + timedelta(weekday - today.weekday() + 7 * QUANTITIES["offsets"][match["week"]]))
        ]
    ahead, offset = (weekday - today.weekday()) % 7, QUANTITIES["offsets"].get(match["which"] or "")
    days = [ahead, ahead - 7] if offset is None else [ahead - 7 if offset < 0 else ahead or 7 * offset]
    return [_days(today + timedelta(each)) for each in days]


def _nth(match: re.Match[str], today: date) -> list[Bounds]:
    offset = QUANTITIES["offsets"].get(match["which"] or "")
    ahead = int(int(match["day"]) < today.day)
    months = [ahead, ahead - 1] if offset is None else [offset]
    return [_days((today + relativedelta(months=each)).replace(day=int(match["day"]))) for each in months]


def _decade(match: re.Match[str], today: date) -> list[Bounds]:
    year = QUANTITIES["decades"][match["word"]] if match["word"] else int(match["digits"])
    years = [year] if year > 100 else [y for y in (2000 + year, 1900 + year) if y <= today.year]
    return [
        _days(date(y, 1, 1), _LENGTHS["century" if y % 100 == 0 and y < 2000 else "decade"]) for y in years
    ]


def _century(match: re.Match[str], today: date) -> list[Bounds]:
    return [_days(date(int(match["number"]) * 100 - 100, 1, 1), _LENGTHS["century"])]


def _weekdays(match: re.Match[str], today: date) -> list[Bounds]:
    if match[0] in QUANTITIES["weekdays"]:
        return [tuple(QUANTITIES["weekdays"][match[0]])]
    is_near = match[0] in QUANTITIES["days"]
    day = (today.weekday() + QUANTITIES["days"][match[0]]) % 7 if is_near else as_weekday(match[0])
    return [] if day is None else [(day, day)]


def _clock(match: re.Match[str], today: date) -> list[Bounds]:
    """An hour with no 'am' or 'pm' takes that of the words after it. Without any, it could be either."""
    hour = as_count(match["hour"])
    minutes = int(match["minutes"] or 0) + QUANTITIES["clock"].get(match["before"] or "", 0)
    if hour > 24 or minutes > 59 or hour % 1:
        return []
    later = _HALF_OF_DAY.match(match.string, max(match.end("hour"), match.end("minutes")))
    if not 1 <= hour <= 12 or match["hour"][0] == "0":
        hours = [hour]
    elif later:
        is_afternoon = not later["half"].startswith(("a.", "am", "morning"))
        is_before_noon = later["other"] and hour % 12 > int(later["other"]) % 12  # as in '11 to 1pm'
        hours = [hour % 12 + 12 * (is_afternoon and not is_before_noon)]
    else:
        hours = [hour % 12 + 12, hour % 12] if hour < 7 or hour == 12 else [hour, hour + 12]
    return [(each * 60 + minutes,) * 2 for each in hours]


def _time(match: re.Match[str], today: date) -> list[Bounds]:
    minutes = as_time(QUANTITIES["times"].get(match[0], match[0]))
    return [] if minutes is None else [(minutes, minutes)]


def _part_of_day(match: re.Match[str], today: date) -> list[Bounds]:
    first, last = (as_time(each) or 0.0 for each in QUANTITIES["parts_of_day"][match["part"]])
    return [(first, last)]


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w:/.£$€])(?:{text})(?![\w:/])")


_OFFSET = alternatives(set(QUANTITIES["offsets"]) - {"the"})
_WHICH = rf"(?:(?P<which>{_OFFSET}) )?"
_PART = r"(?:(?P<part>end|start|beginning) of )?"
_YEAR = rf"(?:,? (?:of )?(?:(?P<year>[12]\d{{3}})|(?P<which_year>{_OFFSET}) year))?"
_NTH = r"(?P<day>\d\d?)(?:st|nd|rd|th)"
_MONTH = rf"(?P<month>{MONTH_PATTERN})"
_WEEKDAY = rf"(?:{'|'.join(day[:3] for day in ENGLISH['weekdays'])})[a-z]*"
_COUNT = rf"(?P<count>\d{{1,3}}|{NUMBER_WORD}|an?)"
_UNIT = rf"(?P<unit>{'|'.join(_LENGTHS)})s?"
_HALF_OF_DAY = re.compile(
    rf"(?: ?o'? ?clock)?(?: ?(?:{alternatives(QUANTITIES['range_words'])}) ?(?P<other>\d\d?)(?:[:.]\d\d)?)?"
    r" ?(?:in the |at |this )?(?P<half>[ap]\.?m\b|morning|afternoon|evening|(?:to)?night)"
)
_READERS: list[tuple[Type, str, Callable[[re.Match[str], date], Iterable[Bounds]]]] = [
    (Type.DATE, r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?/\d\d?/\d\d", _numeric_date),
    (Type.DATE, rf"{_NTH}? ?(?:of )?{_MONTH}{_YEAR}", _day_of_month),
    (Type.DATE, rf"{_MONTH} (?:the )?{_NTH}?{_YEAR}", _day_of_month),
    (Type.DATE, rf"{_PART}{_WHICH}{_MONTH}{_YEAR}", _month),
    (Type.DATE, rf"{_PART}{_WHICH}(?P<season>{alternatives(QUANTITIES['seasons'])}){_YEAR}", _season),
    (Type.DATE, rf"{_WHICH}(?P<holiday>{alternatives(QUANTITIES['holidays'])}){_YEAR}", _holiday),
    (Type.DATE, r"(?P<number>\d\d)(?:st|nd|rd|th)[ -]century", _century),
    (Type.DATE, rf"{_NTH}(?: of (?P<which>{_OFFSET}) month)?", _nth),
    (Type.DATE, rf"{_WHICH}(?P<weekday>{_WEEKDAY})(?: (?P<week>{_OFFSET}) week)?", _weekday_date),
    (Type.DATE, rf"{_COUNT} {_UNIT} (?P<way>ago)", _distance),
    (
        Type.DATE,
        rf"(?P<way>{'|'.join([*QUANTITIES['back'], *QUANTITIES['forward'], 'in'])}) {_COUNT} {_UNIT}",
        _distance,
    ),
    (Type.DATE, rf"(?:(?<=in the )|(?<=over the ))(?P<way>{_OFFSET}) (?P<count>){_UNIT}", _distance),
    (
        Type.DATE,
        rf"{_PART}(?P<which>{_OFFSET}|the) (?P<unit>weekend|week|month|quarter|year|decade|century)",
        _calendar_period,
    ),
    (
        Type.DATE,
        alternatives(QUANTITIES["days"]),
        lambda m, today: [_days(today + _DAY * QUANTITIES["days"][m[0]])],
    ),
    (Type.DATE, rf"(?P<digits>(?:[12]\d)?\d0)'?s|(?P<word>{alternatives(QUANTITIES['decades'])})", _decade),
    (Type.DATE, r"1\d{3}|20\d\d", lambda m, _: [_days(date(int(m[0]), 1, 1), _LENGTHS["year"])]),
    (Type.WEEKDAY, rf"{alternatives([*QUANTITIES['weekdays'], *QUANTITIES['days']])}|{_WEEKDAY}", _weekdays),
    (
        Type.TIME,
        rf"(?=[a-z]|[\d:.]+ ?[ap]\.?m\b)(?:{TIME_PATTERN})|{alternatives(QUANTITIES['times'])}",
        _time,
    ),
    (
        Type.TIME,
        rf"(?:(?P<before>{alternatives(QUANTITIES['clock'])}) )?"
        rf"(?P<hour>\d\d?|{NUMBER_WORD})(?:[:.h]?(?P<minutes>\d\d))?"
        r"(?: ?o'? ?clock|ish)?(?: ?(?:in the |at )(?:morning|afternoon|evening|night))?",
        _clock,
    ),
    (Type.TIME, rf"(?P<part>{alternatives(QUANTITIES['parts_of_day'])})s?", _part_of_day),
]
_PATTERNS = [(kind, _pattern(text), read) for kind, text, read in _READERS]
