"""Dates, times of day and weekdays, as tables and users write them."""

import re
from collections.abc import Iterable
from datetime import date

from rasa_kbmem.schema.english import ENGLISH

MINUTES_IN_A_DAY = 24 * 60


def _abbreviated(names: list[str]) -> dict[str, int]:
    return {name[:end]: at for at, name in enumerate(names) for end in range(3, len(name) + 1)}


_MONTHS = _abbreviated(ENGLISH["months"])
_WEEKDAYS = {
    word: at
    for word, at in _abbreviated(ENGLISH["weekdays"]).items()
    if len(word) <= 5 or word.endswith("day")
}

MONTH_PATTERN = rf"(?:{'|'.join(sorted(_MONTHS, key=len, reverse=True))})\b\.?"
_DAY = r"\d\d?(?!\d)(?:st|nd|rd|th|\.)?"
TIME_PATTERN = (
    rf"\d\d?(?:[:.]\d\d){{0,2}} ?[ap]\.?m\b\.?|\d\d?:\d\d(?::\d\d(?:\.\d+)?)?|{'|'.join(ENGLISH['times'])}"
)
# The year may be missing only where the month is a word.
DATE_PATTERN = (
    r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?/\d\d?/\d\d(?!\d)|\d\d\.\d\d\.\d\d(?!\d)"
    rf"|\d\d?-{MONTH_PATTERN}-\d\d(?:\d\d)?"
    rf"|(?:{_DAY} ?(?:of )?{MONTH_PATTERN}|{MONTH_PATTERN} ?{_DAY})(?:,? \d{{4}})?"
)
_TIME = re.compile(TIME_PATTERN)
_DATE = re.compile(
    rf"(?:[a-z]+,? )??({DATE_PATTERN})(?:(?:t|,? )({TIME_PATTERN})(?:z| ?[+-]\d\d(?::?\d\d)?)?)?"
)
_NUMERIC_DATE = re.compile(r"(\d\d?)[-/.](\d\d?)[-/.]\d\d")


def as_time(text: str) -> float | None:
    """Minutes since midnight."""
    text = text.lower()
    text = ENGLISH["times"].get(text, text)
    if not _TIME.fullmatch(text):
        return None
    hours, minutes, seconds, *_ = (*map(int, re.findall(r"\d+", text)), 0, 0)
    if "m" in text:
        hours = hours % 12 + 12 * ("p" in text) if hours <= 12 else 99
    # Timetables count on past midnight.
    return hours * 60 + minutes + seconds / 60 if hours < 30 and minutes < 60 and seconds < 60 else None


def time_text(minutes: float) -> str:
    seconds = round(minutes * 60)
    return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}".removesuffix(":00")


def as_date(text: str, day_first: bool = True) -> float | None:
    """Days since the year 1. A time of day is the fraction."""
    found = _DATE.fullmatch(text.lower())
    if not found:
        return None
    parts = re.findall(r"\d+", found[1])
    if word := re.search(MONTH_PATTERN, found[1]):
        parts.insert(1, str(as_month(word[0])))
    elif len(parts[0]) == 4:
        parts.reverse()
    elif not day_first:
        parts[:2] = parts[1], parts[0]
    try:
        day, month, year = map(int, parts)
        year += 0 if len(parts[2]) == 4 else 1900 if year >= 69 else 2000
        return date(year, month, day).toordinal() + (as_time(found[2] or "") or 0) / MINUTES_IN_A_DAY
    except ValueError:
        return None


def date_text(days: float) -> str:
    day = date.fromordinal(int(days)).isoformat()
    return f"{day} {time_text(days % 1 * MINUTES_IN_A_DAY)}" if days % 1 else day


def day_orders(cells: Iterable[str]) -> dict[bool | None, str]:
    """An example of a date whose day comes first (True), second (False), and could do either (None)."""
    orders: dict[bool | None, str] = {}
    for cell in cells:
        if (found := _NUMERIC_DATE.match(cell)) and (one := int(found[1])) != (two := int(found[2])):
            orders.setdefault(True if one > 12 else False if two > 12 else None, cell)
    return orders


def as_month(word: str) -> int:
    """For a match of MONTH_PATTERN. January is 1."""
    return _MONTHS[word.rstrip(".")] + 1


def as_weekday(text: str) -> int | None:
    """Monday is 0."""
    word = text.lower().rstrip(".")
    return _WEEKDAYS.get(word, _WEEKDAYS.get(word.removesuffix("s")))
