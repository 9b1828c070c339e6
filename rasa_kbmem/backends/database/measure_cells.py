"""The SQL that compares and sorts a database's numbers, dates, times and flags, however it stores them."""

import math
import re
from collections.abc import Callable, Mapping
from datetime import datetime, timedelta
from functools import lru_cache
from typing import Any

import sqlalchemy
from sqlalchemy import func, null, types
from sqlalchemy.sql import ColumnElement

from rasa_kbmem.backends.database.catalog import cell_of
from rasa_kbmem.backends.database.connection import SQLITE
from rasa_kbmem.backends.database.relation import Relation
from rasa_kbmem.backends.database.text_cells import TextCells
from rasa_kbmem.backends.database.values import HeldValues
from rasa_kbmem.backends.sql import MeasureTest
from rasa_kbmem.schema.column import TEXTUAL, Column, Type
from rasa_kbmem.schema.dates import MINUTES_IN_A_DAY

_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d+)?)?)?")
# SQLite's Julian day, less this, is a date's measure.
_JULIAN_OFFSET = 1_721_424.5
# What rounding can take from a number in single precision, and from a Julian day.
_FLOAT_ERROR, _JULIAN_ERROR = 1.2e-7, 2e-9
_LARGEST = 2**63 - 1
_SQL_TYPES = {
    Type.NUMBER: types.Integer | types.Numeric,
    Type.YES_OR_NO: types.Integer | types.Boolean,
    Type.DATE: types.Date | types.DateTime,
    Type.TIME: types.Time,
}

# For a column, each of its different cells with that cell's measure.
Measures = Callable[[str], Mapping[Any, float]]


def cells_for(
    column: Column, relation: Relation, held: HeldValues, is_large: bool, listed: Measures
) -> TextCells:
    given = column, relation, held, is_large
    if column.type in TEXTUAL:
        return TextCells(*given)
    if relation.database.kind == SQLITE:
        return SQLiteCells(*given)
    return TypedCells(*given) if is_typed(column, relation) else ListedCells(*given, listed)


def is_typed(column: Column, relation: Relation) -> bool:
    """Whether a server's column has a SQL type that compares as this one should."""
    return isinstance(relation.fields[column.name].declared, _SQL_TYPES.get(column.type, ()))


def measure_of(column: Column, value: Any) -> float | None:
    return column.measure(cell) if (cell := cell_of(value)) else None


class TypedCells(TextCells):
    @property
    def order(self) -> ColumnElement:
        is_flag = isinstance(self.field.declared, types.Boolean)
        return sqlalchemy.cast(self.field.sql, types.Integer) if is_flag else self.field.sql

    def has_order(self) -> ColumnElement:
        return self.order.is_not(None)

    def is_filled(self) -> ColumnElement:
        return self.field.sql.is_not(None)

    def passes(self, test: MeasureTest) -> ColumnElement:
        return test(self.order)

    def stored_bounds(self, low: float, high: float) -> tuple[Any, Any]:
        """In the column's own type, or its index would not be used."""
        declared = self.field.declared
        if isinstance(declared, types.Integer | types.Boolean):
            return math.ceil(max(min(low, _LARGEST), -_LARGEST)), math.floor(
                max(min(high, _LARGEST), -_LARGEST)
            )
        if isinstance(declared, types.Date):
            return _moment(math.ceil(low)).date(), _moment(math.floor(high)).date()
        if isinstance(declared, types.DateTime):
            return _moment(low), _moment(high)
        if isinstance(declared, types.Time):
            first, last = (_moment(1 + min(each / MINUTES_IN_A_DAY, 1 - 1e-8)).time() for each in (low, high))
            return first, last
        error = _FLOAT_ERROR * abs(low) if isinstance(declared, types.REAL | types.FLOAT) else 0.0
        return low - error, high + error


class SQLiteCells(TextCells):
    """Any column may hold anything, so a sample of its cells decides how they are read."""

    def __init__(self, column: Column, relation: Relation, held: HeldValues, is_large: bool) -> None:
        super().__init__(column, relation, held, is_large)
        sql, sample = self.field.sql, [value for value in held.stored if value != ""]
        self._error, self._is_measured = 0.0, None
        if column.type in (Type.NUMBER, Type.YES_OR_NO) and sample and {*map(type, sample)} <= {int, float}:
            # Any text is greater than a number.
            self._measure, self._is_measured = sql, sql <= _LARGEST
        elif column.type is Type.DATE and sample and all(_ISO_DATE.fullmatch(str(each)) for each in sample):
            self._measure, self._error = func.julianday(sql) - _JULIAN_OFFSET, _JULIAN_ERROR
        else:
            name = f"measure_{abs(hash(column))}"
            relation.database.functions.setdefault(
                name, lru_cache(20_000)(lambda cell: measure_of(column, cell))
            )
            self._measure = getattr(func, name)(sql)

    @property
    def order(self) -> ColumnElement:
        return self._measure

    def has_order(self) -> ColumnElement:
        is_known = self._measure.is_not(None)
        return is_known if self._is_measured is None else is_known & self._is_measured

    def passes(self, test: MeasureTest) -> ColumnElement:
        return test(self._measure) if self._is_measured is None else test(self._measure) & self._is_measured

    def stored_bounds(self, low: float, high: float) -> tuple[Any, Any]:
        return low - self._error, high + self._error


class ListedCells(TextCells):
    """A server's column of text such as '£12' or 'Tuesday'. Statements list the cells that pass."""

    def __init__(
        self, column: Column, relation: Relation, held: HeldValues, is_large: bool, listed: Measures
    ) -> None:
        super().__init__(column, relation, held, is_large)
        self._listed = listed

    @property
    def order(self) -> ColumnElement:
        measures = self._listed(self.column.name)
        return (
            sqlalchemy.case(measures, value=self._text)
            if measures
            else sqlalchemy.cast(null(), types.Integer)
        )

    def has_order(self) -> ColumnElement:
        return self.field.sql.is_not(None) & self.passes(lambda _: True)

    def passes(self, test: MeasureTest) -> ColumnElement:
        return self._text.in_(
            [cell for cell, measure in self._listed(self.column.name).items() if test(measure)]
        )


def _moment(days: float) -> datetime:
    """To the millisecond, since a measure has no more digits."""
    return datetime.min + timedelta(
        days=int(days) - 1, milliseconds=min(round(days % 1 * 86_400_000), 86_399_999)
    )
