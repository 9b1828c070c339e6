"""Proposes all that each word of a message could be for each column. It decides nothing."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from math import log1p

import numpy as np

from rasa_kbmem.nlu.english import PHRASES, foreign_words, kinds, split_words
from rasa_kbmem.nlu.language import language
from rasa_kbmem.nlu.matcher import Matcher
from rasa_kbmem.nlu.parser.headers import SHARE, SIGNS, HeaderIndex
from rasa_kbmem.nlu.parser.likeness import LIKENESS_FEATURES, Embed, Likeness
from rasa_kbmem.nlu.parser.links import EXACT, IN_PROSE, INITIALS, QUANTITY, TYPO, WAYS, Link
from rasa_kbmem.nlu.parser.profiles import Profile
from rasa_kbmem.nlu.parser.quantities import FIT, quantity_links
from rasa_kbmem.nlu.parser.values import indexes_of, is_content
from rasa_kbmem.parse import COLUMN_ROLES, RANKING_ROLES, VALUE_ROLES
from rasa_kbmem.schema.column import ORDERED, TEXTUAL, Type
from rasa_kbmem.schema.numbers import is_currency

# Where each group of a word's features for a column begins. The first says whether it has a link.
_WAY, _SHAPE = 1, 1 + WAYS
_FIT = _SHAPE + 6
_SIGNS = _FIT + len(FIT)
_LIKENESS = _SIGNS + SIGNS
PAIR_FEATURES = _LIKENESS + LIKENESS_FEATURES
WORD_FEATURES = 4
# From this likeness to a header, as the features give it, a word is taken to be about the column.
_CLOSE = 0.9
# The kinds of column that the network knows by name are the first in measures.yml.
_NAMED_KINDS = 24
COLUMN_FEATURES = len(Type) + _NAMED_KINDS + 9


@dataclass(frozen=True)
class Linked:
    text: str
    words: Sequence[str]
    spans: Sequence[tuple[int, int]]
    # For a word and a column, the best link.
    links: dict[tuple[int, int], Link]
    word_features: np.ndarray  # [words, WORD_FEATURES]
    pair_features: np.ndarray  # [words, columns, PAIR_FEATURES]
    # The words that mean the opposite of a yes-or-no column. The network's yes to one is a no to the column.
    opposed: set[tuple[int, int]]

    def role_of(self, role: str, word: int, column: int) -> str:
        """Turns the network's role into the column's, and back."""
        return {"yes": "no", "no": "yes"}.get(role, role) if (word, column) in self.opposed else role

    def is_foreign(self) -> bool:
        """Whether, values and names aside, small words of other languages outnumber those of English."""
        values = {at for (at, _), link in self.links.items() if link.way == EXACT}
        words = [
            word
            for at, (word, (start, _)) in enumerate(zip(self.words, self.spans, strict=True))
            if at not in values and not (at and self.text[start].isupper())
        ]
        foreign = {word for word in words if word in foreign_words()}
        return len(foreign) > max(1, len({word for word in words if not is_content(word)} - foreign))

    def header_shares(self) -> np.ndarray:
        """For a word of a header, how much of that header the words around it are: [words, columns]"""
        return self.pair_features[..., _SIGNS + SHARE]

    def related(self) -> np.ndarray:
        """Whether a word is known to go with a column, or is close to its header: [words, columns]"""
        features = self.pair_features
        return features[..., _SIGNS:_LIKENESS].any(axis=2) | (features[..., _LIKENESS] > _CLOSE)

    def header_evidence(self, column: int) -> tuple[np.ndarray, np.ndarray]:
        """For each word, whether it is one of the column's, and how like the header it is in meaning."""
        features = self.pair_features[:, column]
        return features[:, _SIGNS:_LIKENESS].any(axis=1), features[:, _LIKENESS]


class Linker:
    def __init__(self, profiles: Sequence[Profile], embed: Embed, matcher: Matcher | None = None) -> None:
        """`matcher` finds the values of columns too long for a profile, and those that stories teach."""
        self.profiles, self._matcher = profiles, matcher
        self._values, self._headers = indexes_of(profiles), HeaderIndex(profiles)
        self._numbers = {profile.column.name: at for at, profile in enumerate(profiles)}
        self._ids = [at for at, profile in enumerate(profiles) if profile.is_id]
        self._likeness = Likeness(profiles, embed)
        self.column_features = np.array(list(map(_column_features, profiles)), np.float32)
        self.column_vectors = self._likeness.column_vectors
        self.allowed_roles = np.array(
            [[_allows(p, role) for role in COLUMN_ROLES] for p in profiles], np.float32
        )

    def link(self, text: str, today: date) -> Linked:
        words, spans = split_words(text)
        lower = "".join(character.lower()[0] for character in text).replace("’", "'")
        found = [link for index in self._values for link in index.links(words)]
        found += quantity_links(lower, spans, self.profiles, today)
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
        # Any number fits a column of ids, so one is linked to it only in a message with a word of its header.
        unnamed = {at for at in self._ids if not features[:, at, _SIGNS + SHARE].any()}
        found = [link for link in found if link.way != QUANTITY or link.column not in unnamed]
        links: dict[tuple[int, int], Link] = {}
        longest = [0] * len(words)
        for link in sorted(found, key=lambda each: (each.way == INITIALS, each.first - each.stop, each.way)):
            for at in range(link.first, link.stop):
                links.setdefault((at, link.column), link)
                longest[at] = max(longest[at], (link.stop - link.first) * (link.way <= TYPO))
        features[..., _LIKENESS:], similar = self._likeness.compare(words)
        for link in similar:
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
        word_features = np.array(own, np.float32).reshape(-1, WORD_FEATURES)
        return Linked(text, words, spans, links, word_features, features, self._headers.opposed(words))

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
