"""What users may ask of a table, each wish in words and as a query."""

import re
from collections.abc import Iterator, Sequence
from itertools import cycle
from typing import Any, NamedTuple

from rasa_kbmem.knowledge.column import Kind, NumberColumn, TextColumn
from rasa_kbmem.knowledge.query import Row
from rasa_kbmem.knowledge.table import Table
from rasa_kbmem.knowledge.values import as_number, as_plain

SEARCH = "search"
_MOST_FILTERS, _MOST_NUMBERS = 5, 3
_LONGEST_FILTER = 40
# In a smaller table, a category can be distinct by chance.
_FEWEST_ROWS_FOR_CODES = 8
_TRUTHS = {True: ("with {}", "{}", "having a {}"), False: ("without {}", "no {}", "not {}", "with no {}")}
_COMPARISONS = {
    "lt": ("under", "less than", "below"),
    "gte": ("at least", "from", "minimum"),
    "gt": ("over", "more than", "above"),
    "lte": ("at most", "up to", "maximum"),
}


class Wish(NamedTuple):
    words: str
    query: dict[str, Any]
    intent: str = SEARCH

    def with_(self, other: "Wish") -> "Wish":
        intent = other.intent if self.intent == SEARCH else self.intent
        return Wish(f"{self.words} {other.words}", self.query | other.query, intent)


ANYTHING = Wish("anything", {})


class Wishes:
    def __init__(self, table: Table, sample: Sequence[Row], columns: Sequence[str]) -> None:
        self._table, self._sample = table, sample
        numbers = [c for c in columns if table.columns[c].kind is Kind.NUMBER and c not in table.key]
        self.numbers = numbers[:_MOST_NUMBERS]
        filters = list(filter(self._is_category, columns))[:_MOST_FILTERS]
        self._truths = [column for column in filters if table.columns[column].kind is Kind.TRUTH]
        self._categories = [
            Wish(typed(value), {column: value})
            for column in filters
            if column not in self._truths
            for value in self._values(column)
        ]

    def plain(self) -> list[Wish]:
        """One wording of each."""
        truths = [next(self._truth(column, value)) for column in self._truths for value in _TRUTHS]
        comparisons = [next(self._comparison(c, operator)) for c in self.numbers for operator in _COMPARISONS]
        return [*self._categories, *truths, *comparisons] or [ANYTHING]

    def listable(self) -> list[Wish]:
        """Those that need no intent of their own, and so can come with the one that asks for a list."""
        return [wish for wish in self.plain() if wish.intent == SEARCH] or [ANYTHING]

    def pairs(self) -> Iterator[tuple[Wish, Wish]]:
        """Two for different columns: each wish before a category, and some of them after one too."""
        wishes = self.plain()
        for number, wish in enumerate(wishes):
            others = [other for other in wishes if wish.query.keys().isdisjoint(other.query)]
            others = [other for other in others if other in self._categories] or others
            if others:
                yield wish, others[number % len(others)]
                if wish not in self._categories and (wish.intent != SEARCH or number % 3 == 0):
                    yield others[(number + 1) % len(others)], wish

    def reworded(self) -> Iterator[Wish]:
        """The other wordings, alone and beside a category."""
        truths = [w for column in self._truths for value in _TRUTHS for w in self._truth(column, value)]
        comparisons = [
            w for c in self.numbers for operator in _COMPARISONS for w in self._comparison(c, operator)
        ]
        yield from truths
        yield from comparisons[::2] if self._categories else comparisons
        pairs = zip([*truths, *comparisons[1::2]], cycle(self._categories))
        for number, (wish, category) in enumerate(pairs):
            yield wish.with_(category) if number % 3 == 0 else category.with_(wish)

    def _is_category(self, name: str) -> bool:
        column = self._table.columns[name]
        if not isinstance(column, TextColumn) or name in self._table.naming:
            return False
        return not column.distinct == column.filled >= _FEWEST_ROWS_FOR_CODES and bool(self._values(name))

    def _values(self, column: str) -> list[str]:
        values = dict.fromkeys(row.values[column] for row in self._sample if column in row.values)
        return [value for value in values if len(value) <= _LONGEST_FILTER and typed(value)][:2]

    def _truth(self, column: str, value: bool) -> Iterator[Wish]:
        """No value is typed, so each has an intent of its own."""
        intent = f"{'with' if value else 'without'}_{column}"
        return (Wish(wording.format(spoken(column)), {column: value}, intent) for wording in _TRUTHS[value])

    def _comparison(self, column: str, operator: str) -> Iterator[Wish]:
        """With the column's name before the number, after it, and, if no other can be meant, left out."""
        numbers = sorted(as_number(row.values[column]) or 0.0 for row in self._sample if column in row.values)
        own = [number for number in numbers if self._holders(number) == 1]
        forms = ["{column} {test} {number}", "{test} {number} {column}"]
        forms.append("{test} {number}" if own else "with {column} {test} {number}")
        middle = as_plain(f"{(own or numbers)[len(own or numbers) // 2]:f}".rstrip("0").rstrip("."))
        tests, turn = _COMPARISONS[operator], self.numbers.index(column)
        for at, form in enumerate(forms):
            words = form.format(column=spoken(column), test=tests[(at + turn) % len(tests)], number=middle)
            yield Wish(words, {column: {operator: middle}})

    def _holders(self, number: float) -> int:
        columns = (self._table.columns[name] for name in self.numbers)
        return sum(isinstance(column, NumberColumn) and column.spans(number) for column in columns)


def spoken(name: str) -> str:
    return name.replace("_", " ")


def typed(value: str) -> str:
    """Without the brackets that Rasa would read as an annotation. They are no part of a match."""
    return " ".join(re.sub(r"[\[\](){}]", " ", value).split())
