"""Finds the words that could give a slot a value: whole, in another form, in other words or in part."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rasa_kbmem.caching import cached
from rasa_kbmem.nlu import english
from rasa_kbmem.nlu.language import Language
from rasa_kbmem.policy.belief.words import Likeness, WordIndex, is_telling, shape_of, tokens_in

_WHOLE = "whole"
_LONGEST_VALUE, _LONGEST_PHRASE, _MOST_TOKENS = 8, 3, 60
# A word that more of a slot's values have points at none of them.
_MOST_SHARING = 4
_MOST_LOOSE_LINKS = 3
# The values of a category have up to this many words, on average. Longer ones are names.
_WORDS_OF_CATEGORY, _MOST_CATEGORIES = 1.5, 250


class Link(NamedTuple):
    slot: int
    value: str
    first: int
    last: int
    # How the words give the value, as features.
    ways: tuple[str, ...] = (_WHOLE,)
    # From 0 to 1, which is for a whole value.
    strength: float = 1.0

    @property
    def is_whole(self) -> bool:
        return self.ways[0] == _WHOLE


class Phrase(NamedTuple):
    first: int
    last: int
    # As the English data files have it.
    key: str


class Linked(NamedTuple):
    tokens: Sequence[str]
    # The punctuation after each token.
    marks: Sequence[str]
    phrases: Sequence[Phrase]
    links: Sequence[Link]


class ValueLinker:
    def __init__(self, values: Sequence[Sequence[str]], language: Language) -> None:
        """`values` are each slot's. Of several spellings of one, the first counts."""
        self._language = language
        self._whole: dict[str, dict[int, str]] = defaultdict(dict)
        self._synonyms: dict[str, dict[int, str]] = defaultdict(dict)
        self._having: dict[str, dict[int, list[str]]] = defaultdict(lambda: defaultdict(list))
        self._sizes: dict[str, int] = {}
        # The slots that take any number, or any time, by its shape.
        self._open: dict[str, list[int]] = defaultdict(list)
        categories: set[str] = set()
        for slot, own in enumerate(values):
            words = [each for value in own if (each := self._add(slot, value))]
            if len(words) <= _MOST_CATEGORIES and sum(map(len, words)) <= _WORDS_OF_CATEGORY * len(words):
                categories.update(*words)
                for value in own:
                    for key in _other_words(value):
                        self._synonyms[key].setdefault(slot, value)
            for shape, count in Counter(map(shape_of, own)).most_common(1):
                self._open[shape] += [slot] * ("0" in shape and 2 * count > len(own))
        self._beginnings = {key[:end] for key in self._whole for end in range(1, len(key) + 1)}
        self._words = WordIndex(list(self._having), categories, language)
        self.link = cached(self._link, 1_000)

    def _add(self, slot: int, value: str) -> list[str]:
        """Returns the value's telling words, unless the slot has it already."""
        tokens, _ = tokens_in(value)
        if slot in (known := self._whole[_joined(tokens)]):
            return []
        known[slot] = value
        words = sorted({token for token in tokens if is_telling(token, self._language)})
        self._sizes[value] = len(words)
        for word in words:
            self._having[word][slot].append(value)
        return words

    def _link(self, text: str) -> Linked:
        tokens, marks = (each[-_MOST_TOKENS:] for each in tokens_in(text))
        phrases = [
            Phrase(first, last, english.stem_key(tokens[first : last + 1]))
            for first in range(len(tokens))
            for last in range(first, min(first + _LONGEST_PHRASE, len(tokens)))
        ]
        links = list(self._whole_links(tokens))
        found = {(link.slot, link.value) for link in links}
        counts: Counter[int] = Counter()
        for link in sorted([*self._by_words(tokens), *self._by_phrases(phrases)], key=lambda k: -k.strength):
            if (link.slot, link.value) not in found and counts[link.slot] < _MOST_LOOSE_LINKS:
                found.add((link.slot, link.value))
                counts[link.slot] += 1
                links.append(link)
        return Linked(tokens, marks, phrases, links)

    def _whole_links(self, tokens: Sequence[str]) -> Iterator[Link]:
        for first, token in enumerate(tokens):
            number = str(self._language.cardinals.get(token, token))
            shaped = dict.fromkeys(self._open.get(shape_of(number), ()), number)
            for last in range(first, min(first + _LONGEST_VALUE, len(tokens))):
                values = self._whole.get(key := _joined(tokens[first : last + 1]), {})
                for slot, value in (shaped | values if last == first else values).items():
                    yield Link(slot, value, first, last)
                if key not in self._beginnings:
                    break

    def _by_words(self, tokens: Sequence[str]) -> Iterator[Link]:
        places: dict[tuple[int, str], dict[str, tuple[float, int]]] = defaultdict(dict)
        for at, token in enumerate(tokens):
            for word, likeness in self._words.like(token).items():
                for slot, values in self._having[word].items():
                    for value in values if len(values) <= _MOST_SHARING else ():
                        if likeness.value > places[slot, value].get(word, (0, 0))[0]:
                            places[slot, value][word] = likeness.value, at
        for (slot, value), words in places.items():
            strengths, ats = zip(*words.values(), strict=True)
            weakest = Likeness(min(strengths)).name
            share = f"{3 * len(ats) // self._sizes[value]} thirds, {min(len(ats), 2)} words, {weakest}"
            yield Link(slot, value, min(ats), max(ats), (weakest, share), sum(strengths) / self._sizes[value])

    def _by_phrases(self, phrases: Sequence[Phrase]) -> Iterator[Link]:
        for first, last, key in phrases:
            for slot, value in self._synonyms.get(key, {}).items():
                yield Link(slot, value, first, last, ("in other words",), Likeness.SYNONYM.value)


def _other_words(value: str) -> set[str]:
    """Its synonyms, and the words for the same end of a scale, as 'fancy' is with 'expensive'."""
    key = english.phrase_key(value)
    ends = (end for kind in english.kinds().values() for end in (kind.low, kind.high) if key in end)
    return set(english.synonyms().get(key, ())).union(next(ends, ()))


def _joined(tokens: Sequence[str]) -> str:
    return "".join(tokens).replace("'", "")
