"""Proposes all that each word of a message could be for each column. It decides nothing."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from math import log1p

import numpy as np

from rasa_kbmem.nlu.english import PHRASES, kinds, split_words
from rasa_kbmem.nlu.language import language
from rasa_kbmem.nlu.matcher import Matcher
from rasa_kbmem.nlu.parser.headers import SHARE, SIGNS, HeaderIndex
from rasa_kbmem.nlu.parser.links import EXACT, IN_PROSE, INITIALS, SIMILAR, TYPO, WAYS, Link
from rasa_kbmem.nlu.parser.profiles import Profile
from rasa_kbmem.nlu.parser.quantities import FIT, quantity_links
from rasa_kbmem.nlu.parser.values import ValueIndex, is_content
from rasa_kbmem.parse import COLUMN_ROLES, RANKING_ROLES, VALUE_ROLES
from rasa_kbmem.schema.column import ORDERED, TEXTUAL, Type
from rasa_kbmem.schema.numbers import is_currency

# Where each group of a word's features for a column begins. The first says whether it has a link.
_WAY, _SHAPE = 1, 1 + WAYS
_FIT = _SHAPE + 6
_SIGNS = _FIT + len(FIT)
_LIKENESS = _SIGNS + SIGNS
PAIR_FEATURES = _LIKENESS + 7
WORD_FEATURES = 4
# The kinds of column that the network knows by name are the first in measures.yml.
_NAMED_KINDS = 24
COLUMN_FEATURES = len(Type) + _NAMED_KINDS + 9
# Values are compared by meaning only in columns with no more than these, and up to a total.
_MOST_COMPARED, _MOST_COMPARED_IN_ALL = 250, 600
_LEAST_LIKENESS = 0.3

# Gives phrases their unit vectors: [phrases, width]
Embed = Callable[[Sequence[str]], np.ndarray]


@dataclass(frozen=True)
class Linked:
    text: str
    words: Sequence[str]
    spans: Sequence[tuple[int, int]]
    # For a word and a column, the best link.
    links: dict[tuple[int, int], Link]
    word_features: np.ndarray  # [words, WORD_FEATURES]
    pair_features: np.ndarray  # [words, columns, PAIR_FEATURES]

    def header_shares(self) -> np.ndarray:
        """For a word of a header, how much of that header the words around it are: [words, columns]"""
        return self.pair_features[..., _SIGNS + SHARE]

    def header_evidence(self, column: int) -> tuple[np.ndarray, np.ndarray]:
        """For each word, whether it is one of the column's, and how like the header it is in meaning."""
        features = self.pair_features[:, column]
        return features[:, _SIGNS:_LIKENESS].any(axis=1), features[:, _LIKENESS]


class Linker:
    def __init__(self, profiles: Sequence[Profile], embed: Embed, matcher: Matcher | None = None) -> None:
        """`matcher` finds the values of columns too long for a profile, and those that stories teach."""
        self.profiles, self._embed, self._matcher = profiles, embed, matcher
        self._values, self._headers = ValueIndex(profiles), HeaderIndex(profiles)
        self._numbers = {profile.column.name: at for at, profile in enumerate(profiles)}
        self._header_vectors = embed([" ".join(profile.words) for profile in profiles])
        self._vectors: dict[int, np.ndarray] = {}
        room = _MOST_COMPARED_IN_ALL
        for at, profile in sorted(enumerate(profiles), key=lambda each: len(each[1].values)):
            is_category = not (profile.names_rows or profile.column.identifies or profile.is_prose)
            if is_category and 0 < len(profile.values) <= min(_MOST_COMPARED, room):
                self._vectors[at], room = embed(profile.values), room - len(profile.values)
        # How like its nearest sibling a value is, on average. A synonym must be more alike than that.
        self._cohesion = {
            at: float(np.sort(each @ each.T)[:, -2].mean()) if len(each) > 1 else 0.5
            for at, each in self._vectors.items()
        }
        self._centres = np.zeros_like(self._header_vectors)
        for at, profile in enumerate(profiles):
            some = profile.values[:: 1 + len(profile.values) // 5]
            if at in self._vectors or (some and not profile.is_prose):
                centre = (self._vectors[at] if at in self._vectors else embed(some)).mean(axis=0)
                self._centres[at] = centre / np.linalg.norm(centre)
        self.column_features = np.array(list(map(_column_features, profiles)), np.float32)
        self.column_vectors = np.concatenate([self._header_vectors, self._centres], axis=1)
        self.allowed_roles = np.array(
            [[_allows(p, role) for role in COLUMN_ROLES] for p in profiles], np.float32
        )

    def link(self, text: str, today: date) -> Linked:
        words, spans = split_words(text)
        lower = "".join(character.lower()[0] for character in text).replace("’", "'")
        found = [*self._values.links(words), *quantity_links(lower, spans, self.profiles, today)]
        found += self._matched(text, spans)
        # A table of people often leaves out the 'Dr' that users say.
        found += [
            link._replace(first=link.first - 1)
            for link in found
            if link.first and words[link.first - 1] in PHRASES["titles"] and link.way < IN_PROSE
        ]
        features = np.zeros((len(words), len(self.profiles), PAIR_FEATURES), np.float32)
        for at, column, sign, amount in self._headers.signs(words):
            features[at, column, _SIGNS + sign] = amount
        links: dict[tuple[int, int], Link] = {}
        longest = [0] * len(words)
        for link in sorted(found, key=lambda each: (each.way == INITIALS, each.first - each.stop, each.way)):
            for at in range(link.first, link.stop):
                links.setdefault((at, link.column), link)
                longest[at] = max(longest[at], (link.stop - link.first) * (link.way <= TYPO))
        for link in self._compare(words, features):
            for at in range(link.first, link.stop):
                links.setdefault((at, link.column), link)
        for (at, column), link in links.items():
            length, row = link.stop - link.first, features[at, column]
            row[0] = row[_WAY + link.way] = 1
            shape = (
                at == link.first,
                length > 1,
                length > 2,
                length < longest[at],
                1 / len(link.values),
                link.share,
            )
            row[_SHAPE : _FIT + len(link.fit)] = (*shape, *link.fit)
        zipf = language("en").zipf
        own = [
            (zipf(word) / 7, not zipf(word), text[start].isupper(), text[start:end].isupper())
            for word, (start, end) in zip(words, spans, strict=True)
        ]
        return Linked(
            text, words, spans, links, np.array(own, np.float32).reshape(-1, WORD_FEATURES), features
        )

    def _matched(self, text: str, spans: Sequence[tuple[int, int]]) -> Iterator[Link]:
        matched = self._matcher.match(text) if self._matcher else None
        for match in matched.matches if matched else ():
            start, end = matched.span_of(match) if matched else (0, 0)
            inside = [at for at, span in enumerate(spans) if start <= span[0] < end]
            for link in match.links:
                column = self._numbers.get(link.column)
                if column and inside and self.profiles[column].column.type in TEXTUAL:
                    yield Link(
                        inside[0], inside[-1] + 1, column, EXACT if match.exact else TYPO, (link.value,)
                    )

    def _compare(self, words: Sequence[str], features: np.ndarray) -> Iterator[Link]:
        """Adds how like each header and each column's values the words are, and links to the likest value."""
        places = [at for at, word in enumerate(words) if has_meaning(word)]
        if not places:
            return
        pairs = [at for at in places if at + 1 in places]
        vectors = self._embed([words[at] for at in places])
        # A pair is the sum of its words, which spares the encoder a pass over each message.
        firsts = np.array([places.index(at) for at in pairs], int)
        sums = vectors[firsts] + vectors[firsts + 1]
        vectors = np.concatenate([vectors, sums / np.linalg.norm(sums, axis=1, keepdims=True)])
        # For each word, its own phrase and the pairs that it ends and begins, or else the word again.
        numbers = {at: number for number, at in enumerate(pairs, len(places))}
        phrases = np.array([(n, numbers.get(at - 1, n), numbers.get(at, n)) for n, at in enumerate(places)])
        likeness = np.zeros((len(places), len(self.profiles), PAIR_FEATURES - _LIKENESS), np.float32)
        to_headers = vectors @ self._header_vectors.T
        likeness[..., 0] = to_headers[: len(places)]
        likeness[..., 1] = to_headers[phrases].max(axis=1)
        likeness[..., 2] = likeness[..., 0] - likeness[:, 1:, 0].max(axis=1, keepdims=True)
        likeness[..., 3] = vectors[: len(places)] @ self._centres.T
        rows = np.arange(len(places))
        for column, values in self._vectors.items():
            scores = vectors @ values.T
            scores[len(places) :] -= 0.05  # a pair must be clearly better than its words
            chosen = phrases[rows, scores.max(axis=1)[phrases].argmax(axis=1)]
            ranked = np.sort(scores[chosen], axis=1)
            best, cohesion = ranked[:, -1], self._cohesion[column]
            likeness[:, column, 4] = best
            likeness[:, column, 5] = best - (ranked[:, -2] if len(values) > 1 else cohesion)
            likeness[:, column, 6] = best - cohesion
            for row in np.flatnonzero(best > _LEAST_LIKENESS):
                value = self.profiles[column].values[scores[chosen[row]].argmax()]
                yield Link(places[row], places[row] + 1, column, SIMILAR, (value,))
        features[places, :, _LIKENESS:] = 2 * likeness


def has_meaning(word: str) -> bool:
    """Whether the word is compared with headers and values by its meaning."""
    return word.isalpha() and is_content(word)


def _column_features(profile: Profile) -> list[float]:
    column = profile.column
    return [
        *(column.type is each for each in Type),
        *(name in profile.kinds for name in list(kinds())[:_NAMED_KINDS]),
        *(
            profile.names_rows,
            profile.is_prose,
            bool(profile.unit),
            is_currency(profile.unit),
            profile.is_year,
        ),
        *(
            profile.low == 0,
            0 < profile.high <= 10,
            min(log1p(len(profile.values)), 3) / 3,
            not column.name.isidentifier(),
        ),
    ]


def _allows(profile: Profile, role: str) -> bool:
    kind = profile.column.type
    if role in ("yes", "no"):
        return kind in (Type.YES_OR_NO, Type.NUMBER)
    if role in ("sum", "mean"):
        return kind is Type.NUMBER
    if role in (*RANKING_ROLES, *VALUE_ROLES[3:]):
        return kind in ORDERED
    return role not in VALUE_ROLES or kind is not Type.YES_OR_NO
