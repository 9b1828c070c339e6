"""Finds the words that could give a slot a value: whole, inflected, misspelt or in part."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import OSA, Prefix

from rasa_kbmem.caching import cached
from rasa_kbmem.nlu.english import stem as english_stem
from rasa_kbmem.nlu.english import synonyms
from rasa_kbmem.nlu.language import GRAMMATICAL, Language
from rasa_kbmem.schema.text import tokenize

WHOLE = "whole"
_LONGEST_VALUE, _MOST_TOKENS = 8, 60
# A word that more of a slot's values have points at none of them.
_MOST_SHARING = 4
_MOST_LOOSE_LINKS = 3
_ROOT = 4


class Link(NamedTuple):
    slot: int
    value: str
    first: int
    last: int
    way: str


class Linked(NamedTuple):
    tokens: Sequence[str]
    links: Sequence[Link]


def tokens_in(text: str) -> list[str]:
    """A time such as 9:15 is one token, and is written 09:15."""
    tokens: list[str] = []
    for token, (start, _) in zip(*tokenize(text), strict=True):
        if tokens and tokens[-1].isdigit() and token.isdigit() and text[start - 1] == ":":
            tokens[-1] = f"{tokens[-1]:0>2}:{token}"
        else:
            tokens.append(token)
    return tokens


def shape_of(token: str) -> str:
    return re.sub(r"\d+", "0", token)


class ValueLinker:
    def __init__(self, values: Sequence[Sequence[str]], language: Language) -> None:
        """`values` are each slot's. Of several spellings of one, the first counts."""
        self._language = language
        self._whole: dict[str, dict[int, str]] = defaultdict(dict)
        self._having: dict[str, dict[int, list[str]]] = defaultdict(lambda: defaultdict(list))
        self._sizes: dict[str, int] = {}
        # The slots that take any number, or any time, by its shape.
        self._open: dict[str, list[int]] = defaultdict(list)
        for slot, own in enumerate(values):
            for value in own:
                tokens = tokens_in(value)
                if self._whole[_joined(tokens)].setdefault(slot, value) == value:
                    words = set(filter(self._is_telling, tokens))
                    self._sizes[value] = len(words)
                    for word in sorted(words):
                        self._having[word][slot].append(value)
            for shape, count in Counter(map(shape_of, own)).most_common(1):
                self._open[shape] += [slot] * ("0" in shape and 2 * count > len(own))
        self._words = list(self._having)
        self._by_root: dict[str, list[str]] = defaultdict(list)
        self._by_english: dict[str, list[str]] = defaultdict(list)
        for word in self._words:
            self._by_english[english_stem(word)].append(word)
            for root in dict.fromkeys([word[:_ROOT], self._stem(word)]):
                self._by_root[root].append(word)
        self.link, self._like = cached(self._link, 1_000), cached(self._words_like, 50_000)

    def _link(self, text: str) -> Linked:
        tokens = tokens_in(text)[-_MOST_TOKENS:]
        whole = list(self._whole_links(tokens))
        found = {(link.slot, link.value) for link in whole}
        return Linked(tokens, [*whole, *self._loose_links(tokens, found)])

    def _whole_links(self, tokens: Sequence[str]) -> Iterator[Link]:
        for first, token in enumerate(tokens):
            number = str(self._language.cardinals.get(token, token))
            shaped = dict.fromkeys(self._open.get(shape_of(number), ()), number)
            for last in range(first, min(first + _LONGEST_VALUE, len(tokens))):
                values = self._whole.get(_joined(tokens[first : last + 1]), {})
                for slot, value in (shaped | values if last == first else values).items():
                    yield Link(slot, value, first, last, WHOLE)

    def _loose_links(self, tokens: Sequence[str], found: set[tuple[int, str]]) -> Iterator[Link]:
        places: dict[tuple[int, str], dict[str, int]] = defaultdict(dict)
        for at, token in enumerate(tokens):
            for word in self._like(token):
                for slot, values in self._having[word].items():
                    for value in values if len(values) <= _MOST_SHARING else ():
                        places[slot, value].setdefault(word, at)
        counts: Counter[int] = Counter()
        for slot, value in sorted(places, key=lambda each: -len(places[each]) / self._sizes[each[1]]):
            words = places[slot, value]
            if (slot, value) not in found and counts[slot] < _MOST_LOOSE_LINKS:
                is_exact = all(tokens[at] == word for word, at in words.items())
                way = f"{3 * len(words) // self._sizes[value]} thirds, {min(len(words), 2)} words, {is_exact}"
                yield Link(slot, value, min(words.values()), max(words.values()), way)
                counts[slot] += 1

    def _words_like(self, token: str) -> list[str]:
        """The values' words of which the token could be a form or a typo."""
        if not self._is_telling(token):
            return []
        stem = self._stem(token)
        forms = (
            word
            for word in (*self._by_root.get(token[:_ROOT], ()), *self._by_root.get(stem, ()))
            if self._stem(word) == stem or Prefix.similarity(word, token) >= max(_ROOT, len(word) - 3)
        )
        edits = 0 if token in self._having else (len(token) > 4) + (len(token) > 7)
        typos = process.extract(token, self._words, scorer=OSA.distance, score_cutoff=edits, limit=2)
        same = (
            word
            for each in sorted(synonyms().get(english_stem(token), ()))
            for word in self._by_english.get(each, ())
        )
        return list(dict.fromkeys([*forms, *same, *(word for word, _, _ in typos)]))

    def _stem(self, word: str) -> str:
        return self._language.stem(word) or word.removesuffix("s")

    def _is_telling(self, word: str) -> bool:
        return word.isalpha() and self._language.zipf(word) < GRAMMATICAL


def _joined(tokens: Sequence[str]) -> str:
    return "".join(tokens).replace("'", "")
