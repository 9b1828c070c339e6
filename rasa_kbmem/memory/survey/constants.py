"""Finds the values that stories use without the user typing them, as `size: large` for 'a roomy one'."""

from collections import Counter, defaultdict
from collections.abc import Collection

from rasa_kbmem.knowledge.query import Condition
from rasa_kbmem.memory.inventory import Constant

_MOST_CONSTANTS = 30
_LEAST_PRECISION = 0.75


class Constants:
    def __init__(self) -> None:
        self._said: Counter[tuple[str, Condition]] = Counter()
        self._words: Counter[str] = Counter()
        # The user's words before each query that has the condition.
        self._cases: dict[Condition, list[frozenset[str]]] = defaultdict(list)
        # The same, where the query before did not have it. Only these need a word to explain them.
        self._new_cases: dict[Condition, list[frozenset[str]]] = defaultdict(list)

    def note_query(
        self, untyped: Collection[Condition], kept: Collection[Condition], words: frozenset[str]
    ) -> None:
        self._words.update(words)
        for condition in untyped:
            self._cases[condition].append(words)
            if condition not in kept:
                self._new_cases[condition].append(words)

    def note_reply(self, action: str, condition: Condition) -> None:
        self._said[action, condition] += 1

    def by_column(self, repeated: Collection[tuple[str, str]]) -> dict[str, list[Constant]]:
        """`repeated` are the (action, column) placeholders that no row fills."""
        counts = Counter({condition: len(cases) for condition, cases in self._cases.items()})
        spoken = Counter({c: n for (action, c), n in self._said.items() if (action, c.column) in repeated})
        constants: dict[str, list[Constant]] = defaultdict(list)
        for condition, _ in (counts + spoken).most_common():
            if len(constants[condition.column]) < _MOST_CONSTANTS:
                cues = [] if condition in spoken else self._cues(condition)
                constants[condition.column].append(Constant(condition.operator, condition.value, cues))
        return dict(constants)

    def _cues(self, condition: Condition) -> list[str]:
        counts = Counter(word for words in self._cases[condition] for word in words)
        cues = {word for word, count in counts.items() if count >= _LEAST_PRECISION * self._words[word]}
        # A condition that every query has needs no word to call for it.
        is_default = counts == self._words
        return [] if is_default or any(map(cues.isdisjoint, self._new_cases[condition])) else sorted(cues)
