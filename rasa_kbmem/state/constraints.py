"""Turns a message's readings into edits of the query."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import permutations
from typing import NamedTuple

from rasa_kbmem.parse import LOWER_ROLES, RANKING_ROLES, VALUE_ROLES, Reading
from rasa_kbmem.schema.column import Column, Type
from rasa_kbmem.schema.query import AGGREGATE, COMPARISONS, ORDER, Clause
from rasa_kbmem.schema.tables import Row
from rasa_kbmem.state.dialogue_state import DialogueState
from rasa_kbmem.state.edits import AFRESH, CHANGE, LIFT, REPLACE, WIDEN, Edit, clauses_of, measure_text

TESTING_ROLES = (*VALUE_ROLES, "yes", "no")


class Said(NamedTuple):
    """A reading that has been settled on."""

    span: int  # its place in the parse
    reading: Reading
    follows_or: bool = False


def tests_in(state: DialogueState, said: Sequence[Said]) -> tuple[list[Clause], list[int]]:
    """The clauses of those that give values, and the spans of any that no query can say."""
    testing = [each for each in said if each.reading.role in TESTING_ROLES]
    clauses, unusable = [], []
    for at, each in enumerate(testing):
        before = testing[at - 1] if at and each.follows_or and testing[at - 1].span == each.span - 1 else None
        after = next((other for other in testing[at + 1 : at + 2] if other.follows_or), None)
        is_alternative = any(
            other and other.reading.column == each.reading.column for other in (before, after)
        )
        column = state.schema.columns[each.reading.column]
        found = clauses_of(each.reading, column, is_alternative)
        if before and not _can_be_alternatives(before.reading, each.reading):
            unusable += [before.span, each.span]
        elif found is None:
            unusable.append(each.span)
        clauses += found or []
    return clauses, unusable


def edits_in(
    state: DialogueState, said: Sequence[Said], tests: Sequence[Clause], rows: Sequence[Row], replaces: bool
) -> Iterator[Edit]:
    """'Cheaper' is measured against `rows`. With `replaces`, a tag takes the place of the earlier ones."""
    readings = [each.reading for each in said]
    if any(reading.role == "afresh" for reading in readings):
        yield Edit("", (), AFRESH)
    for reading in (reading for reading in readings if reading.role == "any"):
        is_tag = state.schema.columns[reading.column].type is Type.TAGS
        yield Edit(
            reading.column, tuple(Clause(reading.column, "has", v) for v in reading.values if is_tag), LIFT
        )
    by_column: dict[str, list[Clause]] = defaultdict(list)
    for clause in tests:
        by_column[clause.column].append(clause)
    for name, clauses in by_column.items():
        if any(reading.role == "also" and reading.column == name for reading in readings):
            yield from _widened(state, name, clauses)
        else:
            is_new_tag = replaces and any(clause.operator in ("has", "has_any") for clause in clauses)
            yield Edit(name, tuple(clauses), REPLACE if is_new_tag else CHANGE)
    rankings = [reading for reading in readings if reading.role in RANKING_ROLES]
    # A later edit wins. So does the first order that was said, and 'cheapest' over a vague word.
    for reading in sorted(rankings, key=lambda each: each.role not in ("min", "max"))[::-1]:
        # In 'a cheap one, under 30', the number says what cheap is.
        if reading.role in ("min", "max") or reading.column not in by_column:
            yield from _ranked(state, reading, rows)
    for reading in (reading for reading in readings if reading.role in ("sum", "mean")):
        yield Edit(AGGREGATE, (Clause(AGGREGATE, reading.role, reading.column),))


def reversed_ends(state: DialogueState) -> list[Clause]:
    """For 'the other way round': the open query's two values that each other's column has too, swapped."""
    clauses = [c for c in state.wanted_clauses if c.operator == "eq"]
    swapped = [
        Clause(one.column, "eq", other.value)
        for one, other in permutations(clauses, 2)
        if one.column != other.column
        and (state.kb.has(one.column, other.value) or state.kb.has(other.column, one.value))
    ]
    return swapped if len(swapped) == 2 else []


def _can_be_alternatives(one: Reading, other: Reading) -> bool:
    if {one.role, other.role} <= {"ne", "no"}:
        return True  # 'not this or that' rules out both
    return one.column == other.column and not {one.role, other.role} & {*COMPARISONS}


def _widened(state: DialogueState, name: str, clauses: Sequence[Clause]) -> Iterator[Edit]:
    """A tag that was required becomes one of the alternatives."""
    earlier = [c for c in state.wanted_clauses if (c.column, c.operator) == (name, "has")]
    yield Edit(name, (*(Clause(name, "has_any", clause.value) for clause in earlier[-1:]), *clauses), WIDEN)


def _ranked(state: DialogueState, reading: Reading, rows: Sequence[Row]) -> Iterator[Edit]:
    name, is_lower = reading.column, reading.role in LOWER_ROLES
    column = state.schema.columns[name]
    measures = [m for row in rows if (m := column.measure(row.values.get(name, ""))) is not None]
    if reading.role in ("less", "more") and measures:
        limit = measure_text(min(measures) if is_lower else max(measures), column)
        yield Edit(name, (Clause(name, "lt" if is_lower else "gt", limit),))
        return
    if reading.role not in ("min", "max") and (half := _better_half(state, column, is_lower)):
        yield Edit(name, (half,))
    yield Edit(ORDER, (Clause(ORDER, "asc" if is_lower else "desc", name),))


def _better_half(state: DialogueState, column: Column, is_lower: bool) -> Clause | None:
    tables = (state.kb.tables.get(name) for name in (state.results.table, *state.kb.tables))
    table = next((each for each in tables if each and column.name in each.medians), None)
    if table is None:
        return None
    (low, high), median = table.ranges[column.name], table.medians[column.name]
    if low >= high:
        return None
    operator = ("lt" if median == high else "lte") if is_lower else ("gt" if median == low else "gte")
    return Clause(column.name, operator, measure_text(median, column))
