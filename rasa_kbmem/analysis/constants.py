"""Finds the values that stories use without the user typing them, as `size: large` for 'a roomy one'."""

from collections import Counter, defaultdict
from collections.abc import Collection

from rasa_kbmem.ontology import Constant
from rasa_kbmem.schema.query import Clause

_MOST_CONSTANTS = 30
_LEAST_PRECISION = 0.75


class Constants:
    def __init__(self) -> None:
        self._said: Counter[tuple[str, Clause]] = Counter()
        self._words: Counter[str] = Counter()
        # The user's words before each query that has the clause.
        self._cases: dict[Clause, list[frozenset[str]]] = defaultdict(list)
        # The same, where the query before did not have it. Only these need a word to explain them.
        self._new_cases: dict[Clause, list[frozenset[str]]] = defaultdict(list)

    def note_query(
        self, untyped: Collection[Clause], kept: Collection[Clause], words: frozenset[str]
    ) -> None:
        self._words.update(words)
        for clause in untyped:
            self._cases[clause].append(words)
            if clause not in kept:
                self._new_cases[clause].append(words)

    def note_reply(self, action: str, clause: Clause) -> None:
        self._said[action, clause] += 1

    def by_column(self, repeated: Collection[tuple[str, str]]) -> dict[str, list[Constant]]:
        """Each column's constants. `repeated` are the (action, column) placeholders that no row fills."""
        counts = Counter({clause: len(cases) for clause, cases in self._cases.items()})
        spoken = Counter({c: n for (action, c), n in self._said.items() if (action, c.column) in repeated})
        constants: dict[str, list[Constant]] = defaultdict(list)
        for clause, _ in (counts + spoken).most_common():
            if len(constants[clause.column]) < _MOST_CONSTANTS:
                cues = [] if clause in spoken else self._cues(clause)
                constants[clause.column].append(Constant(clause.operator, clause.value, cues))
        return dict(constants)

    def _cues(self, clause: Clause) -> list[str]:
        counts = Counter(word for words in self._cases[clause] for word in words)
        cues = {word for word, count in counts.items() if count >= _LEAST_PRECISION * self._words[word]}
        if counts == self._words:
            return []  # a clause that every query has needs no word to call for it
        # Pairs of small words, such as 'how many', count only where no content word explains it.
        for each in ({cue for cue in cues if " " not in cue}, cues):
            if not any(map(each.isdisjoint, self._new_cases[clause])):
                return sorted(each)
        return []
