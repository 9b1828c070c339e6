"""Links a message's words to the values of text columns, however loosely they are spelt."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache

from rapidfuzz import process
from rapidfuzz.distance import OSA

from rasa_kbmem.nlu.english import split_words, stem, stem_key, synonyms
from rasa_kbmem.nlu.language import COMMON, GRAMMATICAL, language
from rasa_kbmem.nlu.parser.links import EXACT, IN_PROSE, INFLECTED, INITIALS, PARTIAL, SYNONYM, TYPO, Link
from rasa_kbmem.nlu.parser.profiles import Profile

_LONGEST_VALUE, _LONGEST_SYNONYM = 12, 4
# One more than a question would name, so that it can say that there are others.
MOST_NAMED = 6
_SHORTEST_TYPO, _SHORTEST_WITH_TWO_TYPOS, _SHORTEST_CLIPPING = 4, 8, 3
_FEW_WORDS = 3_000


@lru_cache(maxsize=100_000)
def is_content(word: str) -> bool:
    return word.isalnum() and language("en").zipf(word) < GRAMMATICAL + 0.2


def misspelt(word: str, candidates: Sequence[str]) -> list[str]:
    """The nearest candidates that the word could be a typo of."""
    if len(word) < _SHORTEST_TYPO or not word.isalpha():
        return []
    most = 1 + (len(word) >= _SHORTEST_WITH_TWO_TYPOS or (len(word) > 5 and not language("en").is_word(word)))
    found = process.extract(word, candidates, scorer=OSA.distance, score_cutoff=most, limit=3)
    return [each for each, distance, _ in found if distance == found[0][1]]


def indexes_of(profiles: Sequence[Profile]) -> list["ValueIndex"]:
    """One of the values that all users share, which is kept, and perhaps one of this user's."""
    shared = tuple((tuple(v for v in p.values if v not in p.private), p.is_prose) for p in profiles)
    own = [(sorted(profile.private), profile.is_prose) for profile in profiles]
    return [_shared_index(shared), *([ValueIndex(own)] if any(values for values, _ in own) else [])]


class ValueIndex:
    def __init__(self, columns: Sequence[tuple[Sequence[str], bool]]) -> None:
        """For each column: its values, and whether they are prose."""
        self._is_prose = [is_prose for _, is_prose in columns]
        # For each way to spell a whole value: the values in each column.
        self._whole: dict[tuple[int, str], dict[int, list[str]]] = defaultdict(lambda: defaultdict(list))
        # For each stem: the values that have it, in each column.
        self._having: dict[str, dict[int, set[str]]] = defaultdict(lambda: defaultdict(set))
        self._sizes: dict[str, int] = {}  # in content words
        self._spellings: dict[tuple[str, int], str] = {}  # of a stem in a column of prose
        vocabulary: set[str] = set()
        for column, (values, is_prose) in enumerate(columns):
            for value in values:
                words = split_words(value)[0]
                content = [word for word in words if is_content(word)] or words
                self._whole[EXACT, "".join(words).replace("'", "")][column].append(value)
                self._whole[INFLECTED, stem_key(words)][column].append(value)
                if not is_prose and 1 < len(content) <= _LONGEST_SYNONYM:
                    self._whole[INITIALS, "".join(word[0] for word in content)][column].append(value)
                self._sizes[value] = len(set(map(stem, content)))
                vocabulary.update(content)
                for word in words:
                    self._having[stem(word)][column].add(value)
                    if is_prose:
                        self._spellings.setdefault((stem(word), column), word)
        self._vocabulary = sorted(word for word in vocabulary if word.isalpha())
        self._by_start: dict[str, list[str]] = defaultdict(list)
        for word in self._vocabulary:
            self._by_start[word[:_SHORTEST_CLIPPING]].append(word)

    def links(self, words: Sequence[str]) -> Iterator[Link]:
        yield from self._whole_links(words)
        forms = [self._forms(word) for word in words]
        for first, word in enumerate(words):
            if is_content(word):
                yield from self._word_links(words, forms, first)

    def _whole_links(self, words: Sequence[str]) -> Iterator[Link]:
        for first in range(len(words)):
            joined = ""
            for stop, word in enumerate(words[first : first + _LONGEST_VALUE], first + 1):
                joined += word.replace("'", "")
                keys = [(EXACT, (EXACT, joined))]
                if stop - first <= _LONGEST_SYNONYM and (is_content(word) or stop > first + 1):
                    key = stem(joined)
                    keys += [(INFLECTED, (INFLECTED, key)), (INITIALS, (INITIALS, joined))]
                    keys += [(SYNONYM, (INFLECTED, each)) for each in sorted(synonyms().get(key, ()))]
                    if stop > first + 1 and all(map(is_content, words[first:stop])):
                        keys.append((INITIALS, (EXACT, "".join(each[0] for each in words[first:stop]))))
                found: dict[tuple[int, int], list[str]] = defaultdict(list)
                for way, spelling in keys:
                    for column, values in self._whole[spelling].items() if spelling in self._whole else ():
                        is_acronym = way == INITIALS and spelling[0] == EXACT
                        found[way, column] += [value for value in values if value.isupper() or not is_acronym]
                for (way, column), values in found.items():
                    # Values that differ only in case or spacing are one value to a query.
                    named = values[:1] if way == EXACT else list(dict.fromkeys(values))[:MOST_NAMED]
                    yield from [Link(first, stop, column, way, tuple(named))] if named else []

    def _forms(self, word: str) -> tuple[int, list[str]]:
        """The stems in values that the word could be, and the way in which it is."""
        key = stem(word)
        if key in self._having or not is_content(word):
            return INFLECTED, [key] if key in self._having else []
        if same := sorted(each for each in synonyms().get(key, ()) if each in self._having):
            return SYNONYM, same
        near: list[str] = []
        if language("en").zipf(word) < COMMON or len(self._vocabulary) < _FEW_WORDS:
            near = misspelt(word, self._vocabulary) or misspelt(word.removesuffix("s"), self._vocabulary)
        starts = self._by_start.get(word[:_SHORTEST_CLIPPING], ())
        near = near or [
            each for each in starts if each.startswith(word) or (word.startswith(each) and each[3:])
        ]
        return TYPO, list(dict.fromkeys(map(stem, near[:MOST_NAMED])))

    def _word_links(
        self, words: Sequence[str], forms: Sequence[tuple[int, list[str]]], first: int
    ) -> Iterator[Link]:
        """For each column, the longest run of words from `first` that some value has all of."""
        way, stems = forms[first]
        for column in sorted({column for each in stems for column in self._having[each]}):
            if self._is_prose[column]:
                spelling = next(self._spellings[s, column] for s in stems if (s, column) in self._spellings)
                yield Link(first, first + 1, column, IN_PROSE, (spelling,), share=float(way == INFLECTED))
                continue
            values, stop = self._values(stems, column), first + 1
            for at in range(first + 1, min(len(words), first + _LONGEST_VALUE)):
                if not (narrowed := values & self._values(forms[at][1], column)):
                    break
                values, stop = narrowed, at + 1 if is_content(words[at]) else stop
            run = [at for at in range(first, stop) if is_content(words[at])]
            size, loosest = len({stem(words[at]) for at in run}), max(forms[at][0] for at in run)
            if whole := sorted(value for value in values if self._sizes[value] <= size):
                yield Link(first, stop, column, loosest, tuple(whole[:MOST_NAMED]))
            else:
                named = tuple(sorted(values)[:MOST_NAMED])
                share = size / min(map(self._sizes.__getitem__, named)) / (1 if loosest == INFLECTED else 2)
                yield Link(first, stop, column, PARTIAL, named, share=share)

    def _values(self, stems: Sequence[str], column: int) -> set[str]:
        sets = [self._having[each][column] for each in stems if column in self._having[each]]
        return sets[0] if len(sets) == 1 else set().union(*sets)


_shared_index = lru_cache(maxsize=2)(ValueIndex)
