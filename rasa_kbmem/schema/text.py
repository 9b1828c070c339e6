"""Tokens and keys. Two spellings are the same value when their keys are equal."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

# Scripts written without spaces (Thai to Khmer, kana, Han): each character is a token.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff"
# Python's \w leaves out the vowel signs of Hebrew, Arabic and the Indic scripts.
_LETTER = rf"(?:[^\W_{_UNSPACED}]|[\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0981-\u0dff])"


def _token_pattern(letter: str, flags: int) -> re.Pattern[str]:
    return re.compile(
        rf"""(?:(?<!\S)-)?\d+(?:[.,]\d+)*(?!{letter})  # -3, 4.5
        | {letter}+
        | (?<={letter})'{letter}+                      # the 's of hanoi's, which is not the size S
        | (?<!\S)\.(?=[a-z])                           # .net
        | (?<={letter})-(?!\S)                         # the grade A-
        | [+\#&%$€£¥★{_UNSPACED}]                    # c++ is not c; other punctuation is dropped
        """,
        re.VERBOSE | flags,
    )


_ANY_TOKEN = _token_pattern(_LETTER, 0)
_ASCII_TOKEN = _token_pattern("[a-z0-9]", re.ASCII)  # the same tokens, found twice as fast
# Anything but letters and digits with single spaces or hyphens between them, and the rest of its line.
_NOT_PLAIN = re.compile(r"[^a-z0-9](?:(?<=[^ \n-])|(?=[ -])|(?<=[ -])(?=\n)).*")
_ACCENTS = re.compile("[\u0300-\u036f\u200b-\u200d\ufe0f\u00ad]")
_PLAIN_FORMS = str.maketrans(
    {"’": "'", "‘": "'", "ʼ": "'", "´": "'", "ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"}
)


def _fold(text: str) -> str:
    if text.isascii():
        return text.lower()
    plain = unicodedata.normalize("NFKD", text.translate(_PLAIN_FORMS)).casefold()
    return _ACCENTS.sub("", plain).translate(_PLAIN_FORMS)


def _pattern(folded: str) -> re.Pattern[str]:
    return _ASCII_TOKEN if folded.isascii() else _ANY_TOKEN


def tokenize(text: str) -> tuple[list[str], list[tuple[int, int]]]:
    """The folded tokens of `text`, and the span of each in `text` itself."""
    text = text.replace("\n", " ")
    pieces = None if text.isascii() else [_fold(character) for character in text]
    folded = text.lower() if pieces is None else "".join(pieces)
    found = list(_pattern(folded).finditer(folded))
    spans = [token.span() for token in found]
    if pieces is not None:
        origin = [at for at, piece in enumerate(pieces) for _ in piece] + [len(text)]
        # A span runs on over the accents that follow its last letter.
        spans = [(origin[start], max(origin[end - 1] + 1, origin[end])) for start, end in spans]
    return [token[0] for token in found], spans


def keys_of(values: Sequence[str]) -> list[str]:
    """The key of each value: its tokens, or the value itself when it is all punctuation."""
    # Most values need no tokenising, and one pass over them all finds those that do.
    text = "\n".join(values).lower()
    keys = text.replace("-", " ").split("\n")
    if len(keys) != len(values):
        return list(map(_tokens_of, values))
    line = start = 0
    for found in _NOT_PLAIN.finditer(text := f"\n{text}\n"):
        line, start = line + text.count("\n", start, found.start() + 1), found.start() + 1
        keys[line - 1] = _tokens_of(values[line - 1])
    return keys


def _tokens_of(value: str) -> str:
    folded = _fold(value.replace("\n", " "))
    return " ".join(_pattern(folded).findall(folded)) or value.strip()


@lru_cache(maxsize=20_000)
def key_of(value: str) -> str:
    return keys_of([value])[0]


@lru_cache(maxsize=1_000)
def column_name(header: str) -> str:
    """'Price Range' becomes 'price_range', so that it can be part of a slot's name."""
    characters = unicodedata.normalize("NFC", header).lower()
    # Letters, numbers, and the marks that are vowels in Indic scripts.
    return "_".join("".join(c if unicodedata.category(c)[0] in "LNM" else " " for c in characters).split())
