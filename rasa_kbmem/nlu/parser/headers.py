"""Finds the words of a message that speak of a column itself: 'rated', 'how much', 'cheapest'."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from rasa_kbmem.nlu.english import (
    PHRASES,
    has_phrase,
    kinds,
    opposites,
    phrase_key,
    split_words,
    stem,
    stem_key,
    synonyms,
)
from rasa_kbmem.nlu.parser.profiles import Profile
from rasa_kbmem.nlu.parser.values import is_content, misspelt
from rasa_kbmem.schema.column import Type

SAME, SYNONYM, LOOSE, KIND_HEADER, KIND_WORD, LOW, HIGH, SHARE = range(8)
SIGNS = SHARE + 1
_LONGEST_PHRASE = 3
_SHORTEST = 3


class HeaderIndex:
    def __init__(self, profiles: Sequence[Profile]) -> None:
        self._signs: dict[str, set[tuple[int, int]]] = defaultdict(set)
        self._columns: dict[str, list[int]] = defaultdict(list)  # that have each word
        self._opposed: dict[str, set[int]] = defaultdict(set)
        self._sizes = []
        for column, profile in enumerate(profiles):
            content = [word for word in profile.words if is_content(word)]
            self._sizes.append(max(1, len(content)))
            for word in content:
                self._columns[word].append(column)
            for key in {*map(stem, content or profile.words), *map(stem_key, pairwise(profile.words))}:
                self._signs[key].add((column, SAME))
                for other in synonyms().get(key, ()):
                    self._signs[other].add((column, SYNONYM))
            for key, is_opposite in _other_words(profile):
                self._signs[key].add((column, SYNONYM))
                self._opposed[key].update([column] * is_opposite)
            for kind in (kinds()[name] for name in profile.kinds if column):
                for sign, keys in zip((KIND_HEADER, KIND_WORD, LOW, HIGH), kind, strict=True):
                    for key in keys:
                        self._signs[key].add((column, sign))
        self._words = list(self._columns)
        # A short header may be a word with letters left out, as 'qty' is.
        self._abbreviations = {
            word: re.compile(".*".join(map(re.escape, word))) for word in self._words if word[2:]
        }

    def signs(self, words: Sequence[str]) -> Iterator[tuple[int, int, int, float]]:
        """Each is a word, a column, what the one is to the other, and how much so."""
        found: set[tuple[int, int, int]] = set()
        for places, key in _phrases(words):
            found.update((at, column, sign) for column, sign in self._signs.get(key, ()) for at in places)
        for first, word in enumerate(words):
            if is_content(word) and word not in self._columns:
                found.update(
                    (first, column, LOOSE) for each in self._like(word) for column in self._columns[each]
                )
        yield from ((at, column, sign, 1.0) for at, column, sign in found)
        named = {(at, column) for at, column, sign in found if sign <= LOOSE}
        for at, column in named:
            nearby = sum((other, column) in named for other in range(at - 3, at + 4))
            yield at, column, SHARE, min(1.0, nearby / self._sizes[column])

    def opposed(self, words: Sequence[str]) -> set[tuple[int, int]]:
        """Each word and yes-or-no column that mean the opposite, as 'outdoor' and `indoor` do."""
        return {
            (at, column)
            for places, key in _phrases(words)
            for column in self._opposed.get(key, ())
            for at in places
        }

    def _like(self, word: str) -> list[str]:
        near = [each for each in self._words if each[0] == word[0]]
        cut = [each for each in near if len(word) >= _SHORTEST and each.startswith(stem(word))]
        short = [
            each for each in near if _SHORTEST <= len(each) <= 5 and self._abbreviations[each].match(word)
        ]
        inside = [each for each in self._words if len(each) > _SHORTEST and word.endswith(each)]
        return [*cut, *short, *inside, *misspelt(word, near)]


def _phrases(words: Sequence[str]) -> Iterator[tuple[range, str]]:
    for first in range(len(words)):
        for stop in range(first + 1, min(len(words), first + _LONGEST_PHRASE) + 1):
            yield range(first, stop), stem_key(words[first:stop])


def _other_words(profile: Profile) -> Iterator[tuple[str, bool]]:
    """For a yes-or-no column: the keys of other words for it, and whether each means its opposite."""
    if profile.column.type is not Type.YES_OR_NO:
        return
    words, whole = profile.words, stem_key(profile.words)
    is_whole = whole in opposites() or has_phrase(" ".join(words), "negations") or "free" in words[1:]
    own = {whole, *map(stem, filter(is_content, words))}
    for same, opposite in (
        p for key in ([whole] if is_whole else sorted(own)) for p in opposites().get(key, ())
    ):
        # The network reads 'unmarked' and 'not marked' as a negation of 'marked' by itself.
        affixed = ((word + affix, affix + word) for word in same for affix in PHRASES["negating_affixes"])
        plain = own.union(*(map(stem, forms) for forms in affixed))
        for phrase in (phrase for phrase in (*same, *opposite) if not has_phrase(phrase, "negations")):
            if plain.isdisjoint([phrase_key(phrase), *map(stem, split_words(phrase)[0])]):
                yield phrase_key(phrase), phrase in opposite
