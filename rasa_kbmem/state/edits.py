"""The changes that a message makes to the open query."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from rasa_kbmem.parse import Reading
from rasa_kbmem.schema.column import Column, Type
from rasa_kbmem.schema.dates import date_text, time_text
from rasa_kbmem.schema.english import ENGLISH
from rasa_kbmem.schema.query import AGGREGATE, COMPARISONS, OFFSET, TAG_TESTS, Clause, Query
from rasa_kbmem.schema.tables import Schema
from rasa_kbmem.schema.values import as_text, identity

# CHANGE replaces the clauses that the new ones contradict or outdate, and REPLACE all of the column's.
CHANGE, REPLACE, WIDEN, LIFT, AFRESH = "change", "replace", "widen", "lift", "afresh"
_UPPER = ("lt", "lte")
# How far 'about' reaches: a share of a number, or years, days and minutes.
_NEAR, _NEAR_YEARS, _NEAR_DAYS, _NEAR_MINUTES = 0.15, 2, 3, 45


class Edit(NamedTuple):
    column: str
    clauses: tuple[Clause, ...] = ()
    mode: str = CHANGE


def edited(query: Query, edits: Iterable[Edit], schema: Schema) -> Query:
    """A count, an offset and a row's name are for one query only. The latest clause comes last."""
    names = (
        schema.tables[table].identifying if (table := schema.table_name(query.table)) in schema.tables else ()
    )
    clauses = [c for c in query.clauses if c.column not in (AGGREGATE, OFFSET) and not _names_row(c, names)]
    for edit in edits:
        column = schema.columns.get(edit.column)
        clauses = [clause for clause in clauses if not _removes(edit, clause, column)]
        clauses += edit.clauses if edit.mode != LIFT else ()
    # Of two upper or two lower bounds in one message, the later holds.
    unique = {(c.column, c.operator in _UPPER) if c.operator in COMPARISONS else c: c for c in clauses}
    return Query(tuple(unique.values()), query.table)


def clauses_of(reading: Reading, column: Column, is_alternative: bool = False) -> list[Clause] | None:
    """The tests that a reading with a value stands for. None if no query can say it: 'not in June'."""
    role = "eq" if reading.role == "also" else reading.role
    tests: Sequence[tuple[str, str]]
    if role in ("yes", "no") and column.type is Type.YES_OR_NO:
        tests = [("eq", as_text(role == "yes"))]
    elif role in ("yes", "no"):
        tests = [("gt" if role == "yes" else "eq", "0")]
    elif column.type is Type.TAGS or reading.is_part:
        is_any = is_alternative or reading.role == "also" or len(reading.values) > 1
        tests = [
            ("lacks" if role == "ne" else "has_any" if is_any else "has", value) for value in reading.values
        ]
    elif role in COMPARISONS:
        tests = [(role, reading.until if reading.until and role in ("lte", "gt") else reading.value)]
    elif reading.until and column.type is Type.WEEKDAY:
        days = [day.title() for day in ENGLISH["weekdays"]]
        tests = [
            ("ne" if role == "ne" else "eq", d)
            for d in days[days.index(reading.value) : days.index(reading.until) + 1]
        ]
    elif reading.until or (role == "near" and column.type is not Type.WEEKDAY):
        if role == "ne" or is_alternative:
            return None
        tests = list(
            zip(
                ("gte", "lte"),
                (reading.value, reading.until) if reading.until else _around(reading.value, column),
                strict=True,
            )
        )
    else:
        tests = [("ne" if role == "ne" else "eq", value) for value in reading.values]
    return [Clause(column.name, operator, value) for operator, value in tests]


def measure_text(measure: float, column: Column) -> str:
    """A measure as a query's value."""
    if column.type is Type.WEEKDAY:
        return ENGLISH["weekdays"][int(measure)].title()
    text = {Type.DATE: date_text, Type.TIME: time_text}.get(column.type)
    return text(measure) if text else as_text(round(float(measure), 6))


def _around(value: str, column: Column) -> list[str]:
    middle = (column.bounds(value) or (0.0,))[0]
    is_year = value.isdigit() and 1500 <= middle <= 2100 and not column.unit and "price" not in column.name
    reach = {Type.DATE: _NEAR_DAYS, Type.TIME: _NEAR_MINUTES}.get(
        column.type, _NEAR_YEARS if is_year else abs(middle) * _NEAR
    )
    ends = [middle - reach, middle + reach]
    return [
        measure_text(min(max(end, 0), 24 * 60 - 1) if column.type is Type.TIME else end, column)
        for end in ends
    ]


def _names_row(clause: Clause, names: Sequence[str]) -> bool:
    return clause.column in names and clause.operator == "eq"


def _removes(edit: Edit, old: Clause, column: Column | None) -> bool:
    if edit.mode == AFRESH:
        return True
    if edit.mode == LIFT:
        return old.subject == edit.column and (not edit.clauses or _has_value_of(old, edit.clauses))
    if old.column != edit.column:
        return False
    return (
        edit.mode == REPLACE
        or not column
        or any(_outdates(new, old, column, edit.mode) for new in edit.clauses)
    )


def _has_value_of(old: Clause, clauses: Sequence[Clause]) -> bool:
    return any(identity(old.value) == identity(clause.value) for clause in clauses)


def _outdates(new: Clause, old: Clause, column: Column, mode: str) -> bool:
    if new.operator in (*TAG_TESTS, "ne") or (mode == WIDEN and old.operator == "eq"):
        return _has_value_of(old, [new]) or (new.operator == old.operator == "has_any" and mode != WIDEN)
    if new.operator not in COMPARISONS or old.operator not in COMPARISONS:
        return new.operator == "eq" or old.operator != "ne"
    if (new.operator in _UPPER) == (old.operator in _UPPER):
        return True
    upper, lower = (
        column.bounds(each.value) for each in ((new, old) if new.operator in _UPPER else (old, new))
    )
    return not (upper and lower and lower[0] < upper[0])
