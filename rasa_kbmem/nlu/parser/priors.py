"""Weighs the network's probabilities by what the links say for certain.

The network has seen few tables. On a new one it can pass over a header that stands right beside a number.
"""

import re
from collections.abc import Sequence

import numpy as np

from rasa_kbmem.nlu.english import PHRASES, has_phrase, split_words, stem
from rasa_kbmem.nlu.language import language
from rasa_kbmem.nlu.parser.linker import Linked
from rasa_kbmem.nlu.parser.links import IN_PROSE, INFLECTED, PARTIAL, QUANTITY, SIMILAR, TYPO, Link
from rasa_kbmem.nlu.parser.network import FIRST_COLUMN_LABEL, label_of
from rasa_kbmem.nlu.parser.profiles import Profile
from rasa_kbmem.nlu.parser.quantities import FIT
from rasa_kbmem.nlu.parser.values import is_content
from rasa_kbmem.parse import ASK, COLUMN_ROLES, VALUE_ROLES
from rasa_kbmem.schema.english import ENGLISH

_FOR, _AGAINST, _RULED_OUT = 15.0, 0.3, 0.05
_FOR_QUESTION = 3.0
_SMALL_WORDS = ("bounds", "questions", "degrees", "others")
# On the Zipf scale. A word as frequent as 'eat' is like some value of almost any table.
_EVERYDAY = 4.7
_VALUES, _NE, _UNKNOWN = slice(len(VALUE_ROLES)), COLUMN_ROLES.index("ne"), COLUMN_ROLES.index("unknown")
_OTHERS, _WISH = slice(len(VALUE_ROLES), _UNKNOWN), label_of("wish")
_BOUNDS = slice(COLUMN_ROLES.index("lt"), COLUMN_ROLES.index("gte") + 1)
_AFFIRMING = [COLUMN_ROLES.index(role) for role in ("eq", "yes")]
_ASK = COLUMN_ROLES.index("ask")
_GTE, _AT_LEAST = COLUMN_ROLES.index("gte"), re.compile(r"\d\+")
_SENTENCE = re.compile(r"(?:[^.!?]|\.(?=\S))+")


def with_priors(linked: Linked, profiles: Sequence[Profile], labels: np.ndarray, act: str) -> np.ndarray:
    """[words, labels] -> the same"""
    alone = labels[:, :FIRST_COLUMN_LABEL].copy()
    roles = labels[:, FIRST_COLUMN_LABEL:].reshape(len(labels), len(profiles), -1).copy()
    shares = linked.header_shares()
    _favour(roles[:, :, _OTHERS], 1 + 2 * shares[..., None])
    nouns = {stem(word) for profile in profiles if profile.names_rows for word in profile.words}
    nouns = (nouns - {"name"}) | set(map(stem, profiles[0].words))
    nearness, uncovered = np.ones(shares.shape), np.ones(len(labels))
    for (at, column), link in linked.links.items():
        word, values = linked.words[at], roles[at, column, _VALUES]
        if link.way == QUANTITY:
            if word.isdigit():  # it gives a value, even in 'is it from 2018?'
                values[0] += roles[at, column, _ASK]
                roles[at, column, _ASK] = 0
            nearness[at, column] = link.fit[FIT.index("nearness")] + 0.02 if column else 1
            # As in '4 bedrooms'. Without such a word, 'one' is mostly a pronoun.
            is_named = shares[link.stop : link.stop + 1, column].any() and nearness[at, column] > 0.5
            is_year = profiles[column].is_year and link.fit[FIT.index("in range")]
            values *= _FOR if is_named or is_year else _AGAINST if word == "one" else 1
            uncovered[at] = min(uncovered[at], _AGAINST if column and link.fit[FIT.index("in range")] else 1)
            start, end = linked.spans[link.first][0], linked.spans[link.stop - 1][1]
            if _AT_LEAST.search(linked.text, start, end + 1):
                values[_GTE] *= _FOR
            if column and has_phrase(
                " ".join(linked.words[max(0, link.first - 1) : link.first]), "comparisons"
            ):
                values[_BOUNDS] *= _FOR
        elif link.stop - link.first == 1 and _is_accident(linked, at, link, profiles[column]):
            values *= _RULED_OUT
        elif stem(word) in nouns and link.way > INFLECTED:
            values *= _RULED_OUT  # 'a hotel' asks for no Grand Hotel
        elif link.way == SIMILAR:
            values *= _RULED_OUT if language("en").zipf(word) > _EVERYDAY else 0.5
        elif link.way <= TYPO and not profiles[column].names_rows:
            uncovered[at] = min(uncovered[at], _AGAINST)
            values *= 1 if language("en").is_word(word) or link.way != TYPO else _FOR
    _favour(roles[:, :, _VALUES], nearness[..., None])
    for at, word in enumerate(linked.words):
        # Neither a small word nor one for the rows, as 'wreck' is for shipwrecks, is a wish by itself.
        is_noun = any(noun.endswith(stem(word)) for noun in nouns if word[3:])
        is_small = not is_content(word) or any(has_phrase(word, group) for group in _SMALL_WORDS)
        uncovered[at] = min(uncovered[at], _RULED_OUT if is_noun or is_small else 1)
    _weigh_by_headers(linked, alone, roles, act)
    alone[:, _WISH] *= uncovered
    roles[:, :, _UNKNOWN] *= uncovered[:, None]
    roles[_in_bare_sentences(linked), :, _NE] *= _RULED_OUT**2
    roles[np.ix_(_just_negated(linked), range(len(profiles)), _AFFIRMING)] *= _RULED_OUT * 2
    weighed = np.concatenate([alone, roles.reshape(len(labels), -1)], axis=1)
    return weighed / weighed.sum(axis=1, keepdims=True)


def _weigh_by_headers(linked: Linked, alone: np.ndarray, roles: np.ndarray, act: str) -> None:
    """A word of a header speaks for its column. Where no word does, an unsure column is a guess. In place."""
    is_header, is_related = linked.header_shares() > 0, linked.related()
    alone[is_header.any(axis=1), _WISH] *= _AGAINST
    roles[:, :, _ASK] *= np.where(is_header & (act == ASK), _FOR_QUESTION, 1)
    is_guess = ~is_related.any(axis=0) & (np.arange(is_related.shape[1]) > 0)
    guessed = roles[:, is_guess, _OTHERS]
    doubt = guessed * (1 - guessed)
    roles[:, is_guess, _OTHERS] -= doubt
    alone[:, _WISH] += doubt.sum(axis=(1, 2))


def _is_accident(linked: Linked, at: int, link: Link, profile: Profile) -> bool:
    """As a bare number is in an address, or a common word in lower case is for a whole name."""
    word = linked.words[at]
    if not profile.names_rows:
        return word.isdigit() and link.way in (PARTIAL, IN_PROSE)
    if link.way in (TYPO, PARTIAL) and language("en").is_word(word):
        spelt = {stem(each) for value in link.values for each in split_words(value)[0]}
        if not any(each.startswith(stem(word)) for each in spelt):
            return True  # 'cider' is no slip for the Cinder of a name
    is_plain = linked.text[linked.spans[at][0]].islower() and language("en").zipf(word) > _EVERYDAY
    return is_plain and len(linked.words) > 1


def _favour(probabilities: np.ndarray, weights: np.ndarray) -> None:
    """Moves each word's probability among the columns, in place, and keeps its total."""
    before = probabilities.sum(axis=(1, 2), keepdims=True)
    probabilities *= weights
    probabilities *= before / (probabilities.sum(axis=(1, 2), keepdims=True) + 1e-30)


def _just_negated(linked: Linked) -> list[int]:
    """The words right after a negation, as in 'isn't red' and 'not in York', but not in 'why not red'."""
    found = []
    for at, word in enumerate(linked.words):
        if word in PHRASES["negations"] and not {*linked.words[max(0, at - 2) : at]} & {
            *PHRASES["affirming"]
        }:
            later = (n for n in range(at + 1, len(linked.words)) if linked.words[n] not in ENGLISH["fillers"])
            following = next(later, at)
            gap = linked.text[linked.spans[at][1] : linked.spans[following][0]]
            found += [following] if following > at and not {*gap} & {*",.;:!?"} else []
    return found


def _in_bare_sentences(linked: Linked) -> list[int]:
    """The words of any later sentence that has only values. An earlier one cannot negate those."""
    literal, found = {at for (at, _), link in linked.links.items() if link.way <= PARTIAL}, []
    for sentence in list(_SENTENCE.finditer(linked.text))[1:]:
        words = [
            at for at, (start, _) in enumerate(linked.spans) if sentence.start() <= start < sentence.end()
        ]
        is_bare = all(at in literal or linked.words[at] in ("and", "or") for at in words)
        found += words if is_bare and not has_phrase(sentence[0], "negations") else []
    return found
