"""Chooses among drafts of a reply. The likeliest wording is often the emptiest, so agreement decides."""

from collections.abc import Sequence, Set
from itertools import pairwise

from rasa_kbmem.nlu.words import Word

_WEIGHT_OF_WORDING = 0.3


def most_agreed(drafts: Sequence[Sequence[Word]]) -> int:
    """The draft that shares the most with the others: in its values, and in its pairs of words."""
    values = [{word.name for word in words if word.columns} for words in drafts]
    names = [["", *(word.name for word in words), ""] for words in drafts]
    pairs = [{*each, *pairwise(each)} for each in names]

    def agreement(at: int) -> float:
        on_values = sum(_overlap(values[at], other) for other in values if other)
        return on_values + _WEIGHT_OF_WORDING * sum(_overlap(pairs[at], other) for other in pairs)

    return max(range(len(drafts)), key=agreement)


def _overlap(one: Set[object], other: Set[object]) -> float:
    return 2 * len(one & other) / (len(one) + len(other))
