"""Queries, rows and results."""

import operator
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from rasa_kbmem.errors import KBMemError, suggest
from rasa_kbmem.knowledge.text import column_name
from rasa_kbmem.knowledge.values import as_number, as_plain, as_text, identity

COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "gte": operator.ge,
    "gt": operator.gt,
    "lte": operator.le,
    "lt": operator.lt,
}
OPERATORS = ("eq", "ne", *COMPARISONS)


@dataclass(frozen=True)
class Row:
    """Rows are equal when their table and id are. A missing value has no entry in `values`."""

    table: str
    id: str
    values: Mapping[str, str] = field(compare=False)
    # Given by a story or an action, not read from the knowledge base.
    carried: bool = field(default=False, compare=False)

    def has(self, column: str, value: str) -> bool:
        return column in self.values and identity(self.values[column]) == identity(value)


@dataclass(frozen=True, order=True)
class Condition:
    column: str
    operator: str
    value: str

    @property
    def key(self) -> Hashable:
        """Equal for conditions that differ only in the spelling of their value."""
        return self.column, self.operator, identity(self.value)

    def holds_for(self, row: Row) -> bool:
        if self.column not in row.values:
            return False
        if self.operator in COMPARISONS:
            number = as_number(row.values[self.column])
            return number is not None and COMPARISONS[self.operator](number, as_number(self.value))
        return row.has(self.column, self.value) == (self.operator == "eq")


@dataclass(frozen=True)
class Query:
    conditions: tuple[Condition, ...] = ()
    table: str | None = None

    @classmethod
    def parse(cls, wanted: Any, table: str | None = None) -> "Query":
        """Read `{colour: red, size: {gte: 4}}`. A column that is left out, or null, means any."""
        if not isinstance(wanted, Mapping):
            raise KBMemError(
                f"a query maps columns to values, as in {{colour: red}}, but this is {wanted!r}."
            )
        conditions = []
        for column, tests in wanted.items():
            for test, value in (tests if isinstance(tests, Mapping) else {"eq": tests}).items():
                if test not in OPERATORS:
                    raise KBMemError(f"'{test}' is not a comparison. {suggest(str(test), OPERATORS)}")
                if isinstance(value, list | Mapping):
                    raise KBMemError(f"the query gives '{column}' several values, {value!r}. Give it one.")
                if test in COMPARISONS and as_number(as_text(value)) is None:
                    raise KBMemError(f"'{test}' on '{column}' needs a number, but has {value!r}.")
                if text := as_text(value):
                    conditions.append(Condition(column_name(str(column)), test, text))
        return cls(tuple(conditions), table)

    def as_mapping(self) -> dict[str, Any]:
        tests: dict[str, dict[str, Any]] = {}
        for condition in self.conditions:
            tests.setdefault(condition.column, {})[condition.operator] = as_plain(condition.value)
        return {column: test["eq"] if set(test) == {"eq"} else test for column, test in tests.items()}

    @cached_property
    def keys(self) -> frozenset[Hashable]:
        return frozenset(condition.key for condition in self.conditions)

    def asks_the_same_as(self, other: "Query") -> bool:
        return self.keys == other.keys and (self.table == other.table or None in (self.table, other.table))


@dataclass(frozen=True)
class Results:
    """Some or all of the `count` rows that were found: each an id, or the row's own values."""

    rows: tuple[str | Mapping[str, str], ...]
    count: int

    @classmethod
    def parse(cls, found: Any) -> "Results":
        """Read a list of ids or rows, or `{rows: [...], count: 120}` for a part of a long one."""
        rows = found.get("rows") if isinstance(found, Mapping) else found
        count = found.get("count", 0) if isinstance(found, Mapping) else 0
        if not isinstance(rows, list) or not isinstance(count, int):
            raise KBMemError(f"results are a list of rows or of ids, but these are {found!r}.")
        parsed = tuple(_cells(row) if isinstance(row, Mapping) else as_text(row) for row in rows)
        return cls(parsed, max(count, len(parsed)))

    @property
    def ids(self) -> list[str]:
        return [row for row in self.rows if isinstance(row, str)]

    @property
    def whole_rows(self) -> list[Mapping[str, str]]:
        return [row for row in self.rows if row and not isinstance(row, str)]

    @property
    def is_partial(self) -> bool:
        return len(self.rows) < self.count

    def as_mapping(self) -> dict[str, Any]:
        return {"rows": list(self.rows), "count": self.count}


def _cells(row: Mapping[Any, Any]) -> dict[str, str]:
    return {column_name(str(column)): text for column, value in row.items() if (text := as_text(value))}
