"""Rewrites a labelled message with other values, other spelling and small talk."""

import random
import re
import string
from collections.abc import Mapping, Sequence
from functools import cache

import wordfreq

from rasa_kbmem.nlu.parser.profiles import Profile
from rasa_kbmem.parse import ASK, OTHER, SEARCH, SEARCHING, VALUE_ROLES
from rasa_kbmem.schema.values import as_text
from rasa_kbmem_converters.pretraining.corpus import Message, Piece
from rasa_kbmem_converters.pretraining.templates import WORDING

_LANGUAGES = ("de", "fr", "es", "it", "nl", "pt", "pl", "sv", "tr", "id")


def augment(message: Message, profiles: Mapping[str, Profile], rng: random.Random) -> Message:
    """`profiles` are by the name that labels use."""
    factor = rng.choice((1, 1, 0.5, 0.8, 1.2, 1.5, 2))
    pieces = [_revalued(piece, profiles.get(piece.column), factor, rng) for piece in message.pieces]
    if rng.random() < 0.08:
        at = rng.randrange(len(pieces))
        pieces[at] = pieces[at]._replace(text=_misspelt(pieces[at].text, rng))
    if message.act in (*SEARCHING, ASK):
        pieces = [Piece(rng.choice(WORDING["openings"]))] * (rng.random() < 0.08) + pieces
        pieces += [Piece(rng.choice(WORDING["closings"]))] * (rng.random() < 0.06)
    draw = rng.random()
    if draw < 0.4:
        pieces = [
            piece._replace(text=piece.text.upper() if draw < 0.01 else piece.text.lower()) for piece in pieces
        ]
    elif draw < 0.6:
        pieces[0] = pieces[0]._replace(text=pieces[0].text[:1].upper() + pieces[0].text[1:])
    if rng.random() < 0.25:
        pieces = [p if p.role else p._replace(text=re.sub(r"[?!']|[.,](?= |$)", "", p.text)) for p in pieces]
    elif rng.random() < 0.2 and message.text[-1].isalnum():
        pieces.append(Piece("?" if message.act == ASK else rng.choice("..?!")))
    return Message(message.act, pieces)


def joined(one: Message, other: Message, rng: random.Random) -> Message:
    """Two searches or two questions as one, unless they would speak of one column."""
    first, second = ({piece.column for piece in each.pieces if piece.role} for each in (one, other))
    if one.act != other.act or one.act not in (SEARCH, ASK) or first & second or not (first and second):
        return one
    link = " " if one.text[-1] in ".?!" else rng.choice(WORDING["joints"])
    return Message(one.act, [*one.pieces, Piece(link), *other.pieces])


def foreign(values: Sequence[str], rng: random.Random) -> Message:
    """Words of another language, perhaps around one of the table's values."""
    common = _common_words(rng.choice(_LANGUAGES))
    words = [common[int(len(common) ** rng.random()) - 1] for _ in range(rng.randint(3, 9))]
    if values and rng.random() < 0.6:
        words.insert(rng.randint(2, len(words)), rng.choice(values))
    if rng.random() < 0.15:
        words = ["".join(rng.choices(string.ascii_lowercase, k=rng.randint(4, 9))) for _ in words[:2]]
    return Message(OTHER, [Piece(" ".join(words))])


@cache
def _common_words(language: str) -> list[str]:
    return wordfreq.top_n_list(language, 300)


def _revalued(piece: Piece, profile: Profile | None, factor: float, rng: random.Random) -> Piece:
    if not profile or piece.role not in VALUE_ROLES or not piece.text:
        return piece
    if piece.text.lower() == piece.value.lower() and piece.value in profile.values and rng.random() < 0.6:
        value = rng.choice(profile.values)
        return piece._replace(text=value.lower() if piece.text.islower() else value, value=value)
    if re.findall(r"[\d.,:]+", piece.text) == [piece.value] and piece.value.isdigit() and not profile.is_year:
        value = as_text(max(1, round(int(piece.value) * factor)))
        return piece._replace(text=piece.text.replace(piece.value, value), value=value)
    return piece


def _misspelt(text: str, rng: random.Random) -> str:
    words = list(re.finditer("[a-zA-Z]{5,}", text))
    if not words:
        return text
    word = rng.choice(words)
    at = rng.randrange(word.start() + 1, word.end() - 1)
    one, other = text[at], text[at + 1]
    return (
        text[:at]
        + rng.choice((other + one, other, one + one + other, rng.choice("aeiou") + other))
        + text[at + 2 :]
    )
