"""Queries and their results, and how both are written in slots."""

from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from rasa_kbmem.errors import KBMemError, suggest
from rasa_kbmem.schema.english import ENGLISH
from rasa_kbmem.schema.text import column_name
from rasa_kbmem.schema.values import as_plain, as_tags, as_text, identity

COMPARISONS = ("gte", "gt", "lte", "lt")
TAG_TESTS = ("has", "has_any", "lacks")
# Several clauses with one of these, on one column, are alternatives.
ALTERNATIVES = ("eq", "has_any")
ANY = "any"
OPERATORS = ("eq", "ne", *COMPARISONS, *TAG_TESTS, ANY)
# No column's name starts with an underscore, so these collide with none.
ORDER, OFFSET, AGGREGATE = MODIFIERS = ("_order", "_offset", "_aggregate")
COUNT, SUM, MEAN = "count", "sum", "mean"
SLOT = "slot"
# Begins a value that is a slot's name. No cell, story or message has it.
_SLOT_MARK = "\0"
_KEYWORDS = (ORDER, OFFSET, f"_{COUNT}", f"_{SUM}", f"_{MEAN}")


@dataclass(frozen=True, order=True)
class Clause:
    """A test of a column, as in ('price', 'lt', '30'), or a modifier, as in ('_order', 'asc', 'price')."""

    column: str
    operator: str
    value: str

    @property
    def key(self) -> Hashable:
        """Equal for clauses that differ only in the spelling of their value."""
        return self.column, self.operator, self.value if self.slot else identity(self.value)

    @property
    def slot(self) -> str:
        """The slot that it takes its value from, if any."""
        return self.value[1:] if self.value.startswith(_SLOT_MARK) else ""

    def from_slot(self, name: str) -> "Clause":
        return Clause(self.column, self.operator, _SLOT_MARK + name)

    @property
    def subject(self) -> str:
        """The column that it is about. An offset and a count have none."""
        return "" if self.column == OFFSET else self.value if self.column in MODIFIERS else self.column


@dataclass(frozen=True)
class Query:
    """A row must pass every test, except for the ALTERNATIVES."""

    clauses: tuple[Clause, ...] = ()
    table: str | None = None

    @classmethod
    def parse(cls, wanted: Any, table: str | None = None) -> "Query":
        """Read `{colour: red, size: {gte: 4}}`. A column that is left out, or null, is not tested."""
        if not isinstance(wanted, Mapping):
            raise KBMemError(
                f"a query maps columns to values, as in {{colour: red}}, but this is {wanted!r}."
            )
        clauses: list[Clause] = []
        for name, given in wanted.items():
            if given is not None:
                clauses += _modifier(name, given) if name in _KEYWORDS else _tests(str(name), given)
        if sum(clause.column == AGGREGATE for clause in clauses) > 1:
            raise KBMemError("a query gives one number. Keep one of _count, _sum and _mean.")
        return cls(tuple(dict.fromkeys(clauses)), table)

    def as_mapping(self) -> dict[str, Any]:
        """The reverse of `parse`."""
        tests: dict[str, dict[str, list[Any]]] = {}
        mapping: dict[str, Any] = {}
        for clause in self.clauses:
            if clause.column == ORDER:
                mapping[ORDER] = {clause.value: clause.operator}
            elif clause.column == OFFSET:
                mapping[OFFSET] = int(clause.value)
            elif clause.column == AGGREGATE:
                mapping[f"_{clause.operator}"] = clause.value or True
            else:
                value = (
                    {SLOT: clause.slot} if clause.slot else clause.operator == ANY or as_plain(clause.value)
                )
                tests.setdefault(clause.column, {}).setdefault(clause.operator, []).append(value)
        single = {c: {o: v if v[1:] else v[0] for o, v in each.items()} for c, each in tests.items()}
        return {c: each["eq"] if set(each) == {"eq"} else each for c, each in single.items()} | mapping

    @cached_property
    def conditions(self) -> tuple[Clause, ...]:
        """The clauses that filter rows."""
        return tuple(c for c in self.clauses if c.column not in MODIFIERS and c.operator != ANY)

    @cached_property
    def sorted(self) -> "Query":
        """Equal for queries that differ only in the order of their clauses, or in naming their table."""
        return Query(tuple(sorted(self.clauses)))

    def modifier(self, name: str) -> Clause | None:
        return next((clause for clause in self.clauses if clause.column == name), None)

    def filled_from(self, slots: Mapping[str, str]) -> "Query":
        """With the slots' values. A clause whose slot is empty stays as it is, and no row passes it."""
        clauses = (Clause(c.column, c.operator, slots.get(c.slot) or c.value) for c in self.clauses)
        return Query(tuple(clauses), self.table) if any(c.slot for c in self.clauses) else self

    def ordered_by(self, column: str, direction: str) -> "Query":
        others = (clause for clause in self.clauses if clause.column != ORDER)
        return Query((*others, Clause(ORDER, direction, column)), self.table)

    @cached_property
    def keys(self) -> frozenset[Hashable]:
        return frozenset(clause.key for clause in self.clauses)

    def asks_the_same_as(self, other: "Query") -> bool:
        return self.keys == other.keys and (self.table == other.table or None in (self.table, other.table))


def _tests(column: str, given: Any) -> Iterator[Clause]:
    is_tests = isinstance(given, Mapping) and SLOT not in given
    for test, wanted in (given if is_tests else {"eq": given}).items():
        if test not in OPERATORS:
            raise KBMemError(f"'{test}' on '{column}' is not a test. {suggest(str(test), OPERATORS)}")
        if isinstance(wanted, Mapping) and list(wanted) == [SLOT] and isinstance(wanted[SLOT], str):
            yield Clause(column_name(column), test, "").from_slot(wanted[SLOT])
            continue
        values = wanted if isinstance(wanted, list) and test not in COMPARISONS else [wanted]
        if not values or any(isinstance(value, list | Mapping) for value in values):
            raise KBMemError(f"'{test}' on '{column}' cannot take {wanted!r}. Give it one value.")
        texts = [as_text(value) for value in values if test != ANY or value is True]
        if test in TAG_TESTS:
            texts = [tag for text in texts for tag in as_tags(text)]
        yield from (
            Clause(column_name(column), test, text) for each in texts if (text := each.lstrip(_SLOT_MARK))
        )


def _modifier(name: str, given: Any) -> list[Clause]:
    if name == ORDER:
        if isinstance(given, Mapping) and list(given.values()) in (["asc"], ["desc"]):
            return [Clause(ORDER, direction, column_name(str(column))) for column, direction in given.items()]
        example = "{price: asc} or {price: desc}"
    elif name == OFFSET:
        if as_text(given).isdecimal() and int(given) < 10**9:
            return [Clause(OFFSET, "eq", as_text(given))]
        example = "a number of rows"
    elif name == f"_{COUNT}":
        if isinstance(given, bool):
            return [Clause(AGGREGATE, COUNT, "")] if given else []
        example = "true"
    elif isinstance(given, str):
        return [Clause(AGGREGATE, name.removeprefix("_"), column_name(given))]
    else:
        example = "a column's name"
    raise KBMemError(f"the query's {name} is {given!r}. It must be {example}.")


@dataclass(frozen=True)
class Results:
    """Some or all of the `count` rows that were found: each an id, or the row's own values."""

    rows: tuple[str | Mapping[str, str], ...]
    count: int
    # The sum or mean that the query asked for, ready to be spoken.
    number: str | None = None
    # Whether counting stopped at `count`, with rows left.
    is_more: bool = False

    @classmethod
    def parse(cls, found: Any) -> "Results":
        """Read a list of ids or rows, or `{rows: [...], count: 120}` for a part of a long one."""
        parts = found if isinstance(found, Mapping) else {"rows": found}
        rows, count = parts.get("rows"), as_text(parts.get("count", 0))
        if not isinstance(rows, list) or not count.isdecimal():
            raise KBMemError(f"results are a list of rows or of ids, but these are {found!r}.")
        parsed = tuple(_cells(row) if isinstance(row, Mapping) else as_text(row) for row in rows)
        return cls(
            parsed,
            max(int(count), len(parsed)),
            as_text(parts.get("number")) or None,
            parts.get("more") is True,
        )

    @property
    def ids(self) -> list[str]:
        return [row for row in self.rows if isinstance(row, str)]

    @property
    def whole_rows(self) -> list[Mapping[str, str]]:
        return [row for row in self.rows if row and not isinstance(row, str)]

    def number_for(self, query: Query | None) -> str | None:
        """The sum or mean that `query` asked for, or else the count."""
        wanted = query.modifier(AGGREGATE) if query else None
        if wanted and wanted.operator != COUNT:
            return self.number
        return ENGLISH["more_than"].format(self.count) if self.is_more else str(self.count)

    def as_mapping(self) -> dict[str, Any]:
        return {
            "rows": list(self.rows),
            "count": self.count,
            **({"number": self.number} if self.number else {}),
            **({"more": True} if self.is_more else {}),
        }


def _cells(row: Mapping[Any, Any]) -> dict[str, str]:
    return {column_name(str(column)): text for column, value in row.items() if (text := as_text(value))}
