"""A text's tokens and their vectors, and the words that a token is like."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from enum import Enum
from functools import cache

import numpy as np
from rapidfuzz import fuzz, process
from rapidfuzz.distance import OSA, Prefix
from safetensors.numpy import load_file

from rasa_kbmem.caching import cached
from rasa_kbmem.nlu import english
from rasa_kbmem.nlu.language import GRAMMATICAL, Language
from rasa_kbmem.nlu.parser.phrases import COMMON_WORDS, known_in
from rasa_kbmem.schema.text import tokenize

_ROOT = 4
_LEAST_RATIO, _LEAST_COSINE = 72, 0.5
_MARK = re.compile(r"[?!.,;:]|\s[-–—]\s")


class Likeness(Enum):
    """How a token is like a word. The value says how sure a sign that is."""

    SAME = 1.0
    FORM = 0.9
    SYNONYM = 0.8
    TYPO = 0.7
    SPELLING = 0.4
    MEANING = 0.3


def tokens_in(text: str) -> tuple[list[str], list[str]]:
    """The tokens, and the punctuation after each. A time such as 9:15 is one token, and is written 09:15."""
    tokens: list[str] = []
    marks: list[str] = []
    words, spans = tokenize(text)
    following = [start for start, _ in spans[1:]]
    for token, (start, end), stop in zip(words, spans, [*following, len(text)], strict=False):
        if tokens and tokens[-1].isdigit() and token.isdigit() and text[start - 1] == ":":
            token = f"{tokens.pop():0>2}:{token}"
            marks.pop()
        tokens.append(token)
        marks.append(found[0] if (found := _MARK.search(text, end, stop)) else "")
    return tokens, marks


def shape_of(token: str) -> str:
    return token if token.isalpha() else re.sub(r"\d+", "0", token)


@cache
def common_words() -> tuple[dict[str, int], np.ndarray]:
    """The package's vectors of English words: each word's row, and the rows. Row 0 is for any other word."""
    known = known_in(load_file(COMMON_WORDS))
    vectors = np.array(list(known.values()), np.float32)
    vectors -= vectors.mean(axis=0)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    return {word: at for at, word in enumerate(known, 1)}, np.pad(vectors, [(1, 0), (0, 0)])


def is_telling(word: str, language: Language) -> bool:
    return word.isalpha() and language.zipf(word) < GRAMMATICAL


class WordIndex:
    def __init__(self, words: Sequence[str], categories: Collection[str], language: Language) -> None:
        """`categories` are those of the words that are also compared by their meaning."""
        self._language, self._words, self._known = language, words, set(words)
        self._by_root: dict[str, list[str]] = defaultdict(list)
        self._by_english: dict[str, list[str]] = defaultdict(list)
        for word in words:
            self._by_english[english.stem(word)].append(word)
            for root in dict.fromkeys([word[:_ROOT], self._stem(word)]):
                self._by_root[root].append(word)
        rows, vectors = common_words()
        self._categories = [word for word in words if word in categories]
        self._vectors = vectors[[rows.get(word, 0) for word in self._categories]]
        self.like = cached(self._like, 50_000)

    def _like(self, token: str) -> dict[str, Likeness]:
        if not is_telling(token, self._language):
            return {}
        stem = self._stem(token)
        found: dict[str, Likeness] = {}  # a surer likeness replaces an earlier one
        if token not in self._known:
            found |= dict.fromkeys(self._by_meaning(token), Likeness.MEANING)
            found |= dict.fromkeys(self._by_spelling(token), Likeness.SPELLING)
            edits = (len(token) > 4) + (len(token) > 7)
            typos = process.extract(token, self._words, scorer=OSA.distance, score_cutoff=edits, limit=2)
            # A short everyday word is seldom a typo of another.
            is_meant = edits < 2 and self._language.is_word(token)
            found |= {word: Likeness.SPELLING if is_meant else Likeness.TYPO for word, _, _ in typos}
        for key in sorted(english.synonyms().get(english.stem(token), ())):
            found |= dict.fromkeys(self._by_english.get(key, ()), Likeness.SYNONYM)
        for word in (*self._by_root.get(token[:_ROOT], ()), *self._by_root.get(stem, ())):
            if self._stem(word) == stem or Prefix.similarity(word, token) >= max(_ROOT, len(word) - 3):
                found[word] = Likeness.SAME if word == token else Likeness.FORM
        return found

    def _by_meaning(self, token: str) -> list[str]:
        rows, vectors = common_words()
        cosines = np.einsum("nw,w->n", self._vectors, vectors[rows.get(token, 0)])
        return [self._categories[at] for at in np.argsort(-cosines)[:1] if cosines[at] > _LEAST_COSINE]

    def _by_spelling(self, token: str) -> list[str]:
        """Those with most of its letters, and those whose stem begins or ends it, as in a compound."""
        stem = self._stem(token)
        near = process.extract(stem, self._categories, scorer=fuzz.ratio, score_cutoff=_LEAST_RATIO, limit=2)
        parts = (
            word
            for word in self._categories
            if len(own := self._stem(word)) > 2 and (stem.startswith(own) or stem.endswith(own))
        )
        begun = self._by_root.get(token[:_ROOT], ())
        return [*(word for word, _, _ in near), *parts, *(word for word in begun if word in self._categories)]

    def _stem(self, word: str) -> str:
        return self._language.stem(word) or word.removesuffix("s")
