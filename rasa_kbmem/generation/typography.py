"""Joins generated words into text, with the case and spacing that the training replies have."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from rasa_kbmem.nlu.words import Word

_SENTENCE_ENDS = frozenset(".!?")


@dataclass(frozen=True)
class Typography:
    spellings: Mapping[str, str]  # of the words that are not written as their names are
    capitalises: bool
    no_space_before: Sequence[str]
    no_space_after: Sequence[str]

    @classmethod
    def of(cls, replies: Iterable[Sequence[Word]]) -> "Typography":
        spellings: dict[str, Counter[str]] = defaultdict(Counter)
        # Above zero where the space is mostly left out, or the capital mostly there.
        before: Counter[str] = Counter()
        after: Counter[str] = Counter()
        capitals = 0
        for words in replies:
            for word, starts in zip(words, _sentence_starts(words), strict=True):
                if not word.columns and word.spelling:
                    # A capital that only starts a sentence says nothing about the word.
                    is_capital = starts and word.spelling.istitle()
                    spellings[word.name][word.spelling.lower() if is_capital else word.spelling] += not starts
                    capitals += (word.spelling[0].isupper() - word.spelling[0].islower()) * starts
            for first, second in pairwise(words):
                before[second.name] += 0 if second.columns else -1 if second.follows_space else 1
                after[first.name] += 0 if first.name.isalnum() else -4 if second.follows_space else 1
        usual = {name: counts.most_common(1)[0][0] for name, counts in spellings.items()}
        return cls({n: s for n, s in usual.items() if n != s}, capitals > 0, sorted(+before), sorted(+after))

    def join(self, words: Sequence[Word]) -> str:
        text, previous = "", ""
        for word, starts in zip(words, _sentence_starts(words), strict=True):
            spelling = word.spelling if word.columns else self.spellings.get(word.name, word.name)
            if starts and self.capitalises and not word.columns:
                spelling = spelling[:1].upper() + spelling[1:]
            is_joined = previous in self.no_space_after or (
                not word.columns and word.name in self.no_space_before
            )
            text += spelling if is_joined or not text else f" {spelling}"
            previous = word.name
        return text


def _sentence_starts(words: Sequence[Word]) -> list[bool]:
    return [True, *(word.name in _SENTENCE_ENDS for word in words)][: len(words)]
