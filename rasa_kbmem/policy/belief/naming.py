"""Finds the words that speak of a slot itself, and those that say it does not matter."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from rasa_kbmem.nlu import english
from rasa_kbmem.policy.belief.linking import Linked

_ROOT = 4
_FARTHEST = 5  # tokens between a column's name and words such as 'does not matter'
_INDIFFERENCE = frozenset(map(english.phrase_key, english.PHRASES["indifference"]))
_QUESTIONS = {english.stem(word): question for word, question in english.PHRASES["any_answer"].items()}


class Naming(NamedTuple):
    slot: int
    first: int
    last: int
    # Whether the words are the column's own, and not just those of its kind.
    is_own: bool


class SlotNames:
    def __init__(self, columns: Sequence[str]) -> None:
        self._by_root: dict[str, list[int]] = defaultdict(list)
        self._by_kind: dict[str, list[int]] = defaultdict(list)
        for slot, column in enumerate(columns):
            words = column.split("_")
            for word in words:
                self._by_root[word[:_ROOT]].append(slot)
            keys = {english.stem_key(words), *map(english.stem, words)}
            kinds = (kind for kind in english.kinds().values() if keys & kind.headers)
            for key in set().union(*(kind.headers | kind.words for kind in kinds)):
                self._by_kind[key].append(slot)

    def find(self, linked: Linked) -> Iterator[Naming]:
        for first, last, key in linked.phrases:
            own = self._by_root.get(linked.tokens[first][:_ROOT], ()) if first == last else ()
            yield from (Naming(slot, first, last, True) for slot in own)
            of_kind = self._by_kind.get(_QUESTIONS.get(key, key), ())
            yield from (Naming(slot, first, last, False) for slot in of_kind if slot not in own)


def indifference_in(linked: Linked) -> list[int]:
    """The last token of each phrase such as 'any' or 'do not care'."""
    return [last for _, last, key in linked.phrases if key in _INDIFFERENCE]


def waived(linked: Linked, namings: Sequence[Naming]) -> list[Naming]:
    """The namings nearest to each phrase of indifference, within its clause."""
    clauses, found = [0, *accumulate(map(bool, linked.marks))], []
    for at in indifference_in(linked):
        near = (each for each in namings if clauses[each.first] == clauses[at])
        gaps = {each: max(each.first - at, at - each.last) for each in near}
        found += [each for each, gap in gaps.items() if gap == min(gaps.values()) <= _FARTHEST]
    return found
