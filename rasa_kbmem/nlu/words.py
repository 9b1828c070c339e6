"""Text as words, in which each value is one word."""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from rasa_kbmem.caching import cached
from rasa_kbmem.limits import MAX_VALUE_TOKENS
from rasa_kbmem.nlu.frame import NUMBER
from rasa_kbmem.nlu.matcher import Matcher
from rasa_kbmem.schema.tables import ID, Row
from rasa_kbmem.schema.text import key_of, tokenize
from rasa_kbmem.schema.values import as_number, as_truth

# For each value's name: its spelling, and then its columns.
Values = Mapping[str, Sequence[str]]


class Word(NamedTuple):
    name: str
    spelling: str = ""
    # Only a value has columns.
    columns: tuple[str, ...] = ()
    follows_space: bool = True


@lru_cache(maxsize=50_000)
def name_of(value: str) -> str:
    """A value as one token. It is equal for '7 pm' and '7pm', and for 'A.B. Jones' and 'AB Jones'."""
    return key_of(value).replace(" ", "").replace("'", "")


def token_of(word: Word) -> str:
    """A word's feature, for the models that know a value by its spelling."""
    return f"{'entity' if word.columns else 'word'}:{word.name}"


def value_word(column: str, value: str) -> Word:
    return Word(name_of(value), value, (column,))


def cells_of(row: Row) -> dict[str, str]:
    return {column: value for column, value in row.values.items() if column != ID}


def values_of(cells: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    """The `Values` of these (column, value) pairs. 'Yes' and 'no' are left to be plain words."""
    values: dict[str, list[str]] = {}
    for column, value in dict.fromkeys(cells):
        if not as_truth(value) and column not in (found := values.setdefault(name_of(value), [value]))[1:]:
            found.append(column)
    return values


def values_of_rows(rows: Iterable[Row]) -> dict[str, list[str]]:
    return values_of(cell for row in rows for cell in cells_of(row).items())


class Splitter:
    def __init__(self, matcher: Matcher, story_values: Values) -> None:
        """`story_values` are those that only the rows in training stories have."""
        self.kb, self._matcher, self._story_values = matcher.kb, matcher, story_values
        self._phrases = cached(self._phrases_in, 20_000)

    def split(self, text: str, near: Values, is_users: bool = False, only_near: bool = False) -> list[Word]:
        """The words of `text`.

        The values in `near`, which are those of the rows at hand, win over any others.
        """
        tokens, spans, phrases, far = self._phrases(text, is_users)
        found = {} if only_near else dict(far)
        found.update((bounds, near[name]) for name, bounds in phrases if name in near)
        stops = dict(sorted(found))  # the longest value that starts at each token
        words: list[Word] = []
        at = end = 0
        while at < len(tokens):
            stop, start = stops.get(at, at + 1), spans[at][0]
            words += _marks(text, end, start)
            end, follows_space = spans[stop - 1][1], text[start - 1 : start].isspace()
            if at in stops:
                value, *columns = found[at, stop]
                words.append(Word(name_of(value), value, tuple(columns), follows_space))
                end = max(end, start + len(value) * text.startswith(value, start))  # the ! of a name
            else:
                words.append(Word(tokens[at], text[start:end], (), follows_space))
            at = stop
        return words + _marks(text, end, len(text))

    def _phrases_in(self, text: str, is_users: bool) -> tuple[list, list, list, dict]:
        """The tokens, their spans, every run of them by name, and the values that are known anywhere."""
        tokens, spans, matches = self._matcher.match(text, typos=is_users)
        tokens, spans = (tokens, spans) if tokens or is_users else tokenize(text)
        bare = [token.replace("'", "") for token in tokens]
        phrases = [
            ("".join(bare[first:stop]), (first, stop))
            for first in range(len(tokens))
            for stop in range(first + 1, min(first + MAX_VALUE_TOKENS, len(tokens)) + 1)
        ]
        far: dict[tuple[int, int], Sequence[str]] = {
            (at, at + 1): [token, NUMBER]
            for at, token in enumerate(tokens)
            if is_users and as_number(token) is not None
        }
        far.update((at, self._story_values[name]) for name, at in phrases if name in self._story_values)
        for first, stop, links, _ in matches:
            far[first, stop] = [links[0].value, *(link.column for link in links)]
        return tokens, spans, phrases, far


def _marks(text: str, start: int, end: int) -> list[Word]:
    return [
        Word(text[at], text[at], (), text[at - 1 : at].isspace())
        for at in range(start, end)
        if not text[at].isspace()
    ]
