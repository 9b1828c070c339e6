"""Compiles a Query's conditions to SQL. No other code decides whether a row fits one."""

import operator
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import Any

from sqlalchemy import false, or_
from sqlalchemy.sql import ColumnElement

from rasa_kbmem.schema.column import ORDERED, TEXTUAL, Column
from rasa_kbmem.schema.query import ALTERNATIVES, COMPARISONS, TAG_TESTS, Clause, Query

# Each comparison, and which of a value's two bounds it is made with.
_COMPARE = {"gte": (operator.ge, 0), "gt": (operator.gt, 1), "lte": (operator.le, 1), "lt": (operator.lt, 0)}

# Takes a measure and tells whether it passes. Given an SQL expression, it returns one.
MeasureTest = Callable[[Any], Any]


class Cells(ABC):
    """A column as one kind of storage has it."""

    def __init__(self, column: Column) -> None:
        self.column = column

    @abstractmethod
    def is_filled(self) -> ColumnElement: ...

    @abstractmethod
    def equals(self, text: str) -> ColumnElement:
        """Whether the cell is this text, in any spelling."""

    @abstractmethod
    def has(self, words: str) -> ColumnElement:
        """Whether the cell has this tag or, if it is no list of tags, these words."""

    @abstractmethod
    def passes(self, test: MeasureTest) -> ColumnElement:
        """Whether the cell has a measure, and that passes the test."""

    def stored_bounds(self, low: float, high: float) -> tuple[Any, Any]:
        """Two measures as they are compared with the cells."""
        return low, high


def conditions_of(query: Query, cells: Mapping[str, Cells]) -> list[ColumnElement]:
    groups: dict[object, list[ColumnElement]] = defaultdict(list)
    for clause in query.conditions:
        group = (clause.column, clause.operator) if clause.operator in ALTERNATIVES else clause
        groups[group].append(_test(clause, cells.get(clause.column)))
    return [or_(*alternatives) for alternatives in groups.values()]


def _test(clause: Clause, cells: Cells | None) -> ColumnElement:
    """A missing cell passes no test."""
    if cells is None or clause.slot or not allows(cells.column, clause):
        return false()
    if clause.operator in TAG_TESTS:
        is_met = cells.has(clause.value)
    elif cells.column.type not in TEXTUAL and (bounds := cells.column.bounds(clause.value)):
        low, high = ends = cells.stored_bounds(*bounds)
        if clause.operator in COMPARISONS:
            compare, end = _COMPARE[clause.operator]
            return cells.passes(lambda measure: compare(measure, ends[end]))
        if clause.operator == "ne":
            return cells.passes(lambda measure: (measure < low) | (measure > high))
        return cells.passes(lambda measure: (measure >= low) & (measure <= high))
    else:  # text, or a stray such as 'POA'
        is_met = cells.equals(clause.value)
    return ~is_met & cells.is_filled() if clause.operator in ("ne", "lacks") else is_met


def allows(column: Column, clause: Clause) -> bool:
    """Whether the test makes sense for the column's type."""
    if clause.operator in COMPARISONS:
        return column.type in ORDERED and bool(clause.slot or column.bounds(clause.value))
    return clause.operator not in TAG_TESTS or column.type in TEXTUAL
