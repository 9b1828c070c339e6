"""Finds the knowledge base's values in a message, in time that does not depend on the number of rows."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise
from string import ascii_lowercase
from typing import NamedTuple

from rasa_kbmem.backends.knowledge_base import KnowledgeBase, Link
from rasa_kbmem.limits import MAX_MESSAGE_CHARACTERS
from rasa_kbmem.nlu.language import COMMON, GRAMMATICAL, Language, language
from rasa_kbmem.ontology import Lexicon
from rasa_kbmem.schema.english import ENGLISH
from rasa_kbmem.schema.text import key_of, tokenize

_SHORTEST_TYPO, _SHORTEST_INFLECTED = 5, 4
_SHORTEST_TYPO_IN_A_PHRASE = 3
_LONGEST_TYPO = 24
# In words, and in phrases of one message.
_LONGEST_LOOKED_UP, _MOST_LOOKED_UP = 8, 300


class Match(NamedTuple):
    first: int  # in tokens
    stop: int
    links: tuple[Link, ...]
    exact: bool = True


class Matched(NamedTuple):
    tokens: list[str]
    spans: list[tuple[int, int]]
    matches: list[Match]

    def span_of(self, match: Match) -> tuple[int, int]:
        """In characters of the text."""
        return self.spans[match.first][0], self.spans[match.stop - 1][1]

    def tokens_in(self, start: int, end: int) -> list[int]:
        return [at for at, span in enumerate(self.spans) if span[0] < end and start < span[1]]

    def plain_words(self) -> list[str]:
        """The tokens that are part of no value."""
        inside = {at for match in self.matches for at in range(match.first, match.stop)}
        return [token for at, token in enumerate(self.tokens) if at not in inside]

    def pattern(self) -> list[str]:
        """The tokens, with a value's columns in its place, and # in that of a number."""
        pattern = ["#" if token.lstrip("-")[:1].isdigit() else token for token in self.tokens]
        for match in reversed(self.matches):
            pattern[match.first : match.stop] = ["".join(sorted(f"#{link.column}" for link in match.links))]
        return pattern

    def pairs(self) -> set[str]:
        """Each two neighbours in the pattern. Its start and its end count too."""
        return set(map(" ".join, pairwise(["", *self.pattern(), ""])))


def neighbours_of(tokens: Sequence[str], first: int, stop: int) -> list[str]:
    return [f"{word} _" for word in tokens[max(first - 1, 0) : first]] + [
        f"_ {word}" for word in tokens[stop : stop + 1]
    ]


def is_everyday_word(key: str, names_row: bool, spoken: Language) -> bool:
    """Whether a value needs its context to be told from ordinary speech, as a shop named 'Next' does."""
    return (names_row or len(key) <= 2) and key.isascii() and spoken.zipf(key) >= COMMON


class Matcher:
    def __init__(self, kb: KnowledgeBase, lexicon: Lexicon) -> None:
        self.kb = kb
        self.lexicon = lexicon
        self.language = language(lexicon.language)
        self._phrases: dict[str, tuple[Link, ...]] = {
            key: (Link(column, value),) for key, (column, value) in lexicon.values.items()
        }
        for phrase, value in lexicon.synonyms.items():
            if links := kb.links(key_of(value)) or self._phrases.get(key_of(value)):
                self._phrases[phrase] = links
        self._longest = max([kb.longest, *(phrase.count(" ") + 1 for phrase in self._phrases)])
        self._latest: tuple[object, Matched] | None = None

    def match(self, text: str, typos: bool = True) -> Matched:
        """The longest values that do not overlap, in the order of the text."""
        # Several steps of a turn match the same message.
        if self._latest is None or self._latest[0] != (text, typos, self.kb.turn):
            self._latest = (text, typos, self.kb.turn), self._match(text, typos)
        return self._latest[1]

    def _match(self, text: str, typos: bool) -> Matched:
        tokens, spans = tokenize(text if len(text) <= MAX_MESSAGE_CHARACTERS else "")
        found = self._exact_matches(tokens)
        found = self._with_looked_up(text, tokens, spans, found) if self.kb.is_live else found
        for at, token in enumerate(tokens):
            if not any(m.first <= at < m.stop for m in found):
                inflected = self._near_matches(tokens, at, self._inflections(token), _SHORTEST_INFLECTED)
                is_typo = typos and not inflected and self._may_be_typo(token)
                found += (
                    self._near_matches(tokens, at, _edits(token), _SHORTEST_TYPO) if is_typo else inflected
                )
        matched = Matched(tokens, spans, [])
        taken: set[int] = set()
        for match in sorted(found, key=lambda m: (m.first - m.stop, not m.exact, m.first)):
            if taken.isdisjoint(range(match.first, match.stop)):
                links = tuple(r for r in match.links if not self._is_plain_word(text, matched, match, r))
                if links:
                    taken.update(range(match.first, match.stop))
                    matched.matches.append(Match(match.first, match.stop, links, match.exact))
        matched.matches.sort()
        return matched

    def _exact_matches(self, tokens: Sequence[str]) -> list[Match]:
        keys, bounds = [], []
        for first, key in enumerate(tokens):
            keys.append(key)
            bounds.append((first, first + 1))
            for stop, token in enumerate(tokens[first + 1 : first + self._longest], first + 2):
                key = f"{key} {token}"
                keys.append(key)
                bounds.append((first, stop))
        found = {at: self._phrases[key] for at, key in enumerate(keys) if key in self._phrases}
        found.update((at, self.kb.links(keys[at])) for at in self.kb.values_among(keys))
        return [Match(*bounds[at], links) for at, links in found.items()]

    def _with_looked_up(
        self, text: str, tokens: Sequence[str], spans: Sequence[tuple[int, int]], found: Sequence[Match]
    ) -> list[Match]:
        """Adds the values that only the database has. A phrase that no value could be is not sent to it."""
        capitals = [at > 0 and text[start].isupper() for at, (start, _) in enumerate(spans)]
        zipfs = [
            0.0 if capitals[at] or token.isdigit() else self.language.zipf(token)
            for at, token in enumerate(tokens)
        ]
        bounds = [
            (first, last + 1)
            for first in range(len(tokens))
            for last in range(first, min(len(tokens), first + _LONGEST_LOOKED_UP))
            if zipfs[last] < (COMMON if first == last else GRAMMATICAL)
            and (zipfs[first] < GRAMMATICAL or tokens[first] in ENGLISH["articles"])
        ][:_MOST_LOOKED_UP]
        phrases = [text[spans[first][0] : spans[stop - 1][1]] for first, stop in bounds]
        # A name may end in a mark, as 'Acme Inc.' does.
        ends = (text[spans[stop - 1][1] :][:1] for _, stop in bounds)
        phrases += [
            phrase + end for phrase, end in zip(tuple(phrases), ends, strict=True) if end and end in ".!)"
        ]
        known = {at for match in found for at in range(match.first, match.stop)}
        links = self.kb.look_up(
            phrases, any(zipf < COMMON and at not in known for at, zipf in enumerate(zipfs))
        )
        matches = {(match.first, match.stop): match.links for match in found}
        for first, stop in bounds:
            if more := links.get(" ".join(tokens[first:stop])):
                matches[first, stop] = tuple(dict.fromkeys([*matches.get((first, stop), ()), *more]))
        return [Match(*each, links) for each, links in matches.items()]

    def _may_be_typo(self, token: str) -> bool:
        return (
            not self.language.is_word(token)
            and token not in self.lexicon.words
            and token.isalpha()
            and _SHORTEST_TYPO_IN_A_PHRASE <= len(token) <= _LONGEST_TYPO
        )

    def _inflections(self, token: str) -> list[str]:
        """Its forms that are shorter, or end one letter after the stem, as a table's values mostly do."""
        stem = self.language.stem(token) if token.isalpha() else None
        if not stem or self.language.zipf(token) >= GRAMMATICAL:
            return []
        forms = [stem + ending for ending in self.language.letters]
        forms += [token[:end] for end in range(len(stem), len(token))]
        return [form for form in forms if self.language.stem(form) == stem]

    def _near_matches(self, tokens: Sequence[str], at: int, edits: list[str], shortest: int) -> list[Match]:
        """The longest value that one of the `edits` gives in this token's place, if there is just one."""
        if not edits:
            return []
        start = max(0, at + 1 - self._longest)
        found = set()
        for word in self.kb.words_among(edits) - {tokens[at]}:
            for match in self._exact_matches([*tokens[start:at], word, *tokens[at + 1 : at + self._longest]]):
                first, stop = start + match.first, start + match.stop
                if first <= at < stop and (stop - first > 1 or len(word) >= shortest):
                    found.add(Match(first, stop, match.links, exact=False))
        longest = max((match.stop - match.first for match in found), default=0)
        best = [match for match in found if match.stop - match.first == longest]
        return best if len(best) == 1 else []

    def _is_plain_word(self, text: str, matched: Matched, match: Match, link: Link) -> bool:
        tokens = matched.tokens
        is_everyday = is_everyday_word(key_of(link.value), link.names_row, self.language)
        if match.stop - match.first > 1 or len(tokens) == 1 or not is_everyday:
            return False
        if tokens[match.first] in self.lexicon.synonyms:
            return False
        typed = text[slice(*matched.spans[match.first])]
        starts_sentence = text[: matched.spans[match.first][0]].rstrip()[-1:] in ".!?"
        if typed == link.value and not typed.islower() and (typed[1:].isupper() or not starts_sentence):
            return False
        # It counts as a value only beside a word that, in training, often stood beside such values.
        return not any(
            self.lexicon.neighbours.get(neighbour, {}).get(link.column, 0) * 4
            > self.lexicon.words.get(neighbour.strip("_ "), 0)
            for neighbour in neighbours_of(tokens, match.first, match.stop)
        )


def learn_lexicon(kb: KnowledgeBase, seed: Lexicon, texts: Iterable[str]) -> Lexicon:
    """Add to `seed` the words of `texts`, and which of them stand beside values."""
    matcher = Matcher(kb, seed)
    words: Counter[str] = Counter()
    neighbours: dict[str, Counter[str]] = {}
    pairs: set[str] = set()
    for text in dict.fromkeys(texts):
        matched = matcher.match(text)
        words.update(matched.plain_words())
        pairs |= matched.pairs()
        for match in matched.matches:
            for neighbour in neighbours_of(matched.tokens, match.first, match.stop):
                neighbours.setdefault(neighbour, Counter()).update(r.column for r in match.links)
    counts = {key: dict(each) for key, each in neighbours.items()}
    return replace(seed, words=dict(words), neighbours=counts, pairs=sorted(pairs))


def _edits(word: str) -> list[str]:
    """Every word that is one dropped, swapped, changed or added letter away."""
    letters = set(ascii_lowercase).union(word)
    edits = []
    for at in range(len(word) + 1):
        head, tail, rest = word[:at], word[at:], word[at + 1 :]
        edits += [head + rest, head + rest[:1] + tail[:1] + rest[1:]]
        edits += [head + letter + end for letter in letters for end in (tail, rest)]
    return edits
