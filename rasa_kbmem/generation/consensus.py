"""Chooses among drafts of a reply. The likeliest wording is often the emptiest, so agreement decides."""

from collections import Counter
from collections.abc import Sequence, Set

from rasa_kbmem.nlu.words import Word

_LONGEST_PHRASE = 4
_WEIGHT_OF_VALUES = 3
# Lacking what another draft has counts this many times as much as adding to it, or short drafts would win.
_LACKING_VALUES, _LACKING_PHRASES = 2, 8


def most_agreed(drafts: Sequence[Sequence[Word]]) -> int:
    """The draft that shares the most with the others: in its values, and in its phrases."""
    counts = Counter(map(tuple, drafts))
    values = {words: {word.name for word in words if word.columns} for words in counts}
    phrases = {words: _phrases(words) for words in counts}
    parts = [(values[words], phrases[words], count) for words, count in counts.items()]

    def agreement(words: tuple[Word, ...]) -> float:
        own_values, own_phrases = values[words], phrases[words]
        on_values = sum(n * _f_score(own_values, other, _LACKING_VALUES) for other, _, n in parts)
        on_phrases = sum(n * _f_score(own_phrases, other, _LACKING_PHRASES) for _, other, n in parts)
        return _WEIGHT_OF_VALUES * on_values + on_phrases

    return list(map(tuple, drafts)).index(max(counts, key=agreement))


def _phrases(words: Sequence[Word]) -> set[tuple[tuple[str, ...], int]]:
    """A repeated phrase counts again, so that it costs a draft to repeat itself."""
    names = tuple(word.name for word in words if word.name != ".")
    sizes = range(1, _LONGEST_PHRASE + 1)
    counts = Counter(names[at : at + size] for size in sizes for at in range(len(names) - size + 1))
    return {(phrase, number) for phrase, count in counts.items() for number in range(count)}


def _f_score(own: Set[object], other: Set[object], lacking: float) -> float:
    return (1 + lacking) * len(own & other) / max(1, len(own) + lacking * len(other))
