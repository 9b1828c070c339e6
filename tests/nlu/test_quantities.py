"""Numbers, days and times in English messages, with no network."""

from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rasa_kbmem.nlu.parser.amounts import numbers_in
from rasa_kbmem.nlu.parser.periods import periods_in
from rasa_kbmem.schema.column import Type
from rasa_kbmem.schema.dates import date_text, time_text

WEDNESDAY = date(2031, 3, 5)
WORDS = ["3", "31st", "2031", "99999", "0", "-", "/", ":", "of", "february", "next", "last", "week", "years"]
WORDS += [
    "ago",
    "in",
    "half",
    "past",
    "a",
    "hundred",
    "k",
    "£",
    "pm",
    "to",
    "century",
    "90s",
    "friday",
    "end",
]


@pytest.mark.parametrize(
    ("text", "amounts"),
    [
        ("under £1.2k", [(1200, "gbp")]),
        ("half an hour", [(0.5, "hour")]),
        ("1 hour 30 minutes", [(1.5, "hour")]),
        ("two thousand five hundred", [(2500, "")]),
        ("10 m2", [(10, "m2")]),
        ("2-3kg", [(2, "kg"), (3, "kg")]),
        ("£20-£30", [(20, "gbp"), (30, "gbp")]),
        ("twenty-five", [(25, "")]),
    ],
)
def test_amounts(text, amounts):
    assert [(each.number, each.unit) for each in numbers_in(text)] == amounts


@pytest.mark.parametrize(
    ("text", "first", "last"),
    [
        ("tomorrow", "2031-03-06", "2031-03-06"),
        ("next week", "2031-03-10", "2031-03-16"),
        ("on friday", "2031-03-07", "2031-03-07"),
        ("on 3 april", "2031-04-03", "2031-04-03"),
        ("last month", "2031-02-01", "2031-02-28"),
        ("in the last 3 days", "2031-03-02", "2031-03-05"),
        ("the 1990s", "1990-01-01", "1999-12-31"),
    ],
)
def test_days(text, first, last):
    (period,) = (each for each in periods_in(text, WEDNESDAY) if each.type is Type.DATE)
    assert tuple(map(date_text, period.bounds[0])) == (first, last)


@pytest.mark.parametrize(
    ("text", "times"),
    [("at 7pm", ["19:00"]), ("half past six", ["18:30", "06:30"]), ("8 in the morning", ["08:00"])],
)
def test_times(text, times):
    (period,) = (each for each in periods_in(text, WEDNESDAY) if each.type is Type.TIME)
    assert [time_text(first) for first, _ in period.bounds] == times


@settings(max_examples=400, derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from(WORDS), max_size=6),
    st.sampled_from([" ", ""]),
    st.dates(date(1990, 1, 1), date(2090, 1, 1)),
)
def test_whatever_is_found_lies_in_the_text_and_runs_forward(words, gap, today):
    text = gap.join(words)
    periods = list(periods_in(text, today))
    assert all(0 <= each.start < each.end <= len(text) for each in (*numbers_in(text), *periods))
    assert all(first <= last for each in periods for first, last in each.bounds)
