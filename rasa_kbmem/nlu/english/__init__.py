"""General English for the request parser: kinds of column with their words, synonyms, and quantities."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import Stemmer

from rasa_kbmem.schema.text import key_of, tokenize
from rasa_kbmem.yaml_files import read_yaml

_FOLDER = Path(__file__).parent
_STEMMER = Stemmer.Stemmer("english")
_PARTS = re.compile(r"-?\d+(?:[.,]\d+)*|\D+")
QUANTITIES: dict[str, Any] = read_yaml(_FOLDER / "quantities.yml")
PHRASES: dict[str, Any] = read_yaml(_FOLDER / "phrases.yml")


class Kind(NamedTuple):
    """A kind of column, such as a price. Its words are keys."""

    headers: frozenset[str]
    words: frozenset[str]
    low: frozenset[str]
    high: frozenset[str]


def split_words(text: str) -> tuple[list[str], list[tuple[int, int]]]:
    """As `tokenize`, but with the number of '32gb' apart from its letters, and 'and' for '&'."""
    words, spans = [], []
    for token, (start, end) in zip(*tokenize(text), strict=True):
        parts = [token] if token.isalpha() or end - start != len(token) else _PARTS.findall(token)
        for part in parts:
            words.append("and" if part == "&" else part)
            spans.append((start, end) if len(parts) == 1 else (start, start := start + len(part)))
    return words, spans


@lru_cache(maxsize=100_000)
def stem(word: str) -> str:
    return _STEMMER.stemWord(word.replace("'", ""))


def stem_key(words: Iterable[str]) -> str:
    """Equal for 'guest houses' and 'Guesthouse'."""
    return stem("".join(words))


def phrase_key(phrase: str) -> str:
    return stem_key(split_words(phrase)[0])


def has_phrase(text: str, group: str) -> bool:
    """Whether the text has any of a group in phrases.yml."""
    words = f" {key_of(text)} "
    return any(f" {phrase} " in words for phrase in PHRASES[group])


def alternatives(phrases: Iterable[str]) -> str:
    """A regular expression for any of them, the longest first."""
    return "|".join(map(re.escape, sorted(phrases, key=lambda phrase: (-len(phrase), phrase))))


@cache
def kinds() -> dict[str, Kind]:
    return {
        name: Kind(
            *(frozenset(phrase_key(str(word)) for word in kind.get(part, ())) for part in Kind._fields)
        )
        for name, kind in read_yaml(_FOLDER / "measures.yml").items()
    }


@cache
def synonyms() -> dict[str, set[str]]:
    """For a phrase's key, the keys of those that mean the same."""
    found: dict[str, set[str]] = defaultdict(set)
    for line in _lines("synonyms.txt"):
        group = set(map(phrase_key, line.split(","))) - {""}
        for key in group:
            found[key] |= group - {key}
    return dict(found)


@cache
def opposites() -> dict[str, list[tuple[list[str], list[str]]]]:
    """For a property's key, each list of phrases that mean it, with those that mean its lack."""
    found: dict[str, list[tuple[list[str], list[str]]]] = defaultdict(list)
    for line in _lines("opposites.txt"):
        one, other = ([phrase.strip() for phrase in side.split(",")] for side in line.split("|"))
        for same, opposite in ((one, other), (other, one)):
            for key in set(map(phrase_key, same)):
                found[key].append((same, opposite))
    return dict(found)


@cache
def foreign_words() -> frozenset[str]:
    return frozenset(key_of(" ".join(_lines("foreign.txt"))).split())


def _lines(file: str) -> list[str]:
    lines = (_FOLDER / file).read_text(encoding="utf-8").splitlines()
    return [line for line in lines if line and not line.startswith("#")]
