"""Requests that users may make of a table, each in words and as a query."""

import re
from collections.abc import Iterator, Sequence
from itertools import cycle
from typing import Any, NamedTuple

from rasa_kbmem.backends.table import StoredTable
from rasa_kbmem.schema.column import Type
from rasa_kbmem.schema.tables import Row
from rasa_kbmem.schema.values import as_plain, as_tags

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


class Request(NamedTuple):
    words: str
    query: dict[str, Any]
    intent: str = SEARCH

    def with_(self, other: "Request") -> "Request":
        intent = other.intent if self.intent == SEARCH else self.intent
        return Request(f"{self.words} {other.words}", self.query | other.query, intent)


ANYTHING = Request("anything", {})


class Requests:
    def __init__(self, table: StoredTable, sample: Sequence[Row], columns: Sequence[str]) -> None:
        self._table, self._sample, self._columns = table, sample, table.schema.columns
        numbers = [
            c
            for c in columns
            if self._columns[c].type is Type.NUMBER and c not in table.schema.key and self._measures(c)
        ]
        self.numbers = numbers[:_MOST_NUMBERS]
        filters = list(filter(self._is_category, columns))[:_MOST_FILTERS]
        self._truths = [column for column in filters if self._columns[column].type is Type.YES_OR_NO]
        self._categories = [
            Request(
                typed(value), {column: {"has": value} if self._columns[column].type is Type.TAGS else value}
            )
            for column in filters
            if column not in self._truths
            for value in self._values(column)
        ]

    def plain(self) -> list[Request]:
        """One wording of each request."""
        truths = [next(self._truth(column, value)) for column in self._truths for value in _TRUTHS]
        comparisons = [next(self._comparison(c, operator)) for c in self.numbers for operator in _COMPARISONS]
        return [*self._categories, *truths, *comparisons] or [ANYTHING]

    def listable(self) -> list[Request]:
        """The requests that need no intent of their own, and so can come with that of a list."""
        return [request for request in self.plain() if request.intent == SEARCH] or [ANYTHING]

    def pairs(self) -> Iterator[tuple[Request, Request]]:
        """Pairs of requests on different columns: each before a category, and some after one too."""
        requests = self.plain()
        for number, request in enumerate(requests):
            others = [other for other in requests if request.query.keys().isdisjoint(other.query)]
            others = [other for other in others if other in self._categories] or others
            if others:
                yield request, others[number % len(others)]
                if request not in self._categories and (request.intent != SEARCH or number % 3 == 0):
                    yield others[(number + 1) % len(others)], request

    def reworded(self) -> Iterator[Request]:
        """The other wordings, alone and beside a category."""
        truths = [w for column in self._truths for value in _TRUTHS for w in self._truth(column, value)]
        comparisons = [
            w for c in self.numbers for operator in _COMPARISONS for w in self._comparison(c, operator)
        ]
        yield from truths
        yield from comparisons[::2] if self._categories else comparisons
        pairs = zip([*truths, *comparisons[1::2]], cycle(self._categories))
        for number, (request, category) in enumerate(pairs):
            yield request.with_(category) if number % 3 == 0 else category.with_(request)

    def _is_category(self, name: str) -> bool:
        kind, cells = (
            self._columns[name].type,
            [row.values[name] for row in self._sample if name in row.values],
        )
        if kind is Type.NUMBER or name in self._table.schema.identifying:
            return False
        is_code = kind is not Type.TAGS and len(set(cells)) == len(cells) >= _FEWEST_ROWS_FOR_CODES
        return not is_code and bool(self._values(name))

    def _measures(self, column: str) -> list[float]:
        measures = (self._columns[column].measure(row.values.get(column, "")) for row in self._sample)
        return sorted(measure for measure in measures if measure is not None)

    def _values(self, column: str) -> list[str]:
        cells = (row.values[column] for row in self._sample if column in row.values)
        is_tags = self._columns[column].type is Type.TAGS
        values = dict.fromkeys(value for cell in cells for value in (as_tags(cell) if is_tags else [cell]))
        return [value for value in values if len(value) <= _LONGEST_FILTER and typed(value)][:2]

    def _truth(self, column: str, value: bool) -> Iterator[Request]:
        """Requests on a yes-or-no column. They name no value, so each has an intent of its own."""
        intent = f"{'with' if value else 'without'}_{column}"
        return (
            Request(wording.format(spoken(column)), {column: value}, intent) for wording in _TRUTHS[value]
        )

    def _comparison(self, column: str, operator: str) -> Iterator[Request]:
        """Requests with the column's name before the number, after it, and if unambiguous, left out."""
        numbers = self._measures(column)
        own = [number for number in numbers if self._holders(number) == 1]
        forms = ["{column} {test} {number}", "{test} {number} {column}"]
        forms.append("{test} {number}" if own else "with {column} {test} {number}")
        middle = as_plain(f"{(own or numbers)[len(own or numbers) // 2]:f}".rstrip("0").rstrip("."))
        tests, turn = _COMPARISONS[operator], self.numbers.index(column)
        for at, form in enumerate(forms):
            words = form.format(column=spoken(column), test=tests[(at + turn) % len(tests)], number=middle)
            yield Request(words, {column: {operator: middle}})

    def _holders(self, number: float) -> int:
        return sum(low <= number <= high for low, high in map(self._table.ranges.__getitem__, self.numbers))


def spoken(name: str) -> str:
    return name.replace("_", " ")


def typed(value: str) -> str:
    """The value without the brackets that Rasa would read as an annotation."""
    return " ".join(re.sub(r"[\[\](){}]", " ", value).split())
