"""One column, stored compactly: a million cells are a few strings and arrays, not a million objects."""

from collections.abc import Iterable, Iterator, Sequence
from enum import Enum
from itertools import pairwise

import numpy as np

from rasa_kbmem.knowledge.query import COMPARISONS, Condition
from rasa_kbmem.knowledge.text import key_of, keys_of
from rasa_kbmem.knowledge.values import as_number, as_truth

CHUNK_ROWS = 20_000
# What spreadsheets and exports write in a column of numbers where there is none.
_NO_NUMBER = frozenset({"", "-", "–", "—", "?", "n/a", "na", "#n/a", "nan", "null", "none", "unknown"})
_NO_NUMBER |= {"#div/0!", "#value!", "#ref!", "#name?", "#num!"}
_NO_TEXT = frozenset({"", "-", "–", "—", "N/A", "n/a", "#N/A", "NULL", "null", "NaN", "\\N"})


class Kind(str, Enum):
    TEXT = "text"
    NUMBER = "number"
    TRUTH = "truth"


def hashes_of(keys: Iterable[str]) -> np.ndarray:
    """64-bit hashes, which stand in for keys. They hold in this process only."""
    return np.fromiter(map(hash, keys), np.int64)


class Cells:
    """A list of strings that grows by chunks of CHUNK_ROWS."""

    def __init__(self) -> None:
        self._chunks: list[tuple[str, np.ndarray]] = []

    def extend(self, cells: Sequence[str]) -> None:
        ends = np.zeros(len(cells) + 1, np.int32)
        np.cumsum(np.fromiter(map(len, cells), np.int32), out=ends[1:])
        self._chunks.append(("".join(cells), ends))

    def __getitem__(self, position: int) -> str:
        text, ends = self._chunks[position // CHUNK_ROWS]
        at = position % CHUNK_ROWS
        return text[ends.item(at) : ends.item(at + 1)]

    def chunks(self) -> Iterator[list[str]]:
        for text, ends in self._chunks:
            bounds = ends.tolist()
            yield [text[start:end] for start, end in pairwise(bounds)]


class Positions:
    """Finds the rows that hold a hash."""

    def __init__(self, hashes: np.ndarray) -> None:
        self.rows = np.argsort(hashes, kind="stable").astype(np.int32)
        self.hashes = hashes[self.rows]

    def of(self, key: str) -> np.ndarray:
        wanted = hash(key)
        return self.rows[self.hashes.searchsorted(wanted) : self.hashes.searchsorted(wanted, "right")]

    def first_of_each(self) -> np.ndarray:
        """A mask over `hashes` and `rows` that keeps the first row of each distinct value."""
        first = self.hashes != hash("")
        first[1:] &= self.hashes[1:] != self.hashes[:-1]
        return first


class NumberColumn:
    kind = Kind.NUMBER

    def __init__(self, cells: Cells, numbers: np.ndarray) -> None:
        self._cells = cells
        self.numbers = numbers
        self.lowest, self.highest = np.nanmin(numbers), np.nanmax(numbers)
        # Rows from lowest to highest and back. Ties keep the table's order, and missing values go last.
        self.orders = [np.argsort(sign * numbers, kind="stable").astype(np.int32) for sign in (1, -1)]

    def spans(self, number: float) -> bool:
        return bool(self.lowest <= number <= self.highest)

    def value(self, position: int) -> str:
        number = self.numbers.item(position)
        return self._cells[position] if number == number else ""

    def mask(self, condition: Condition) -> np.ndarray:
        number = as_number(condition.value)
        wanted = np.inf if number is None else number
        if condition.operator == "ne":
            return (self.numbers != wanted) & ~np.isnan(self.numbers)
        return COMPARISONS.get(condition.operator, np.equal)(self.numbers, wanted)


class TextColumn:
    def __init__(self, cells: Cells) -> None:
        self._cells = cells
        is_truth = all(as_truth(cell) or cell in _NO_TEXT for chunk in cells.chunks() for cell in chunk)
        is_truth = is_truth and any(as_truth(cell) for chunk in cells.chunks() for cell in chunk)
        self.kind = Kind.TRUTH if is_truth else Kind.TEXT
        self.longest = 0
        self.aliases: dict[str, int] = {}
        hashes, words = [np.zeros(0, np.int64)], [np.zeros(0, np.int64)]
        for number, chunk in enumerate(cells.chunks()):
            distinct = [cell for cell in dict.fromkeys(chunk) if cell not in _NO_TEXT]
            keys = [as_truth(cell) or "" for cell in distinct] if is_truth else keys_of(distinct)
            key_by_cell = dict(zip(distinct, keys, strict=True))
            row_keys = [key_by_cell.get(cell, "") for cell in chunk]
            hashes.append(hashes_of(row_keys))
            words.append(hashes_of(filter(str.isalpha, set(" ".join(keys).split()))))
            self.longest = max([self.longest, *(key.count(" ") + 1 for key in keys)])
            for position, key in enumerate(row_keys, number * CHUNK_ROWS):
                if " '" in key:  # people leave out apostrophes
                    self.aliases.setdefault(key.replace(" '", ""), position)
        self.positions = Positions(np.concatenate(hashes))
        self.word_hashes = np.unique(np.concatenate(words))
        self.distinct = int(self.positions.first_of_each().sum())
        self.filled = len(self.positions.rows) - len(self.positions.of(""))

    def value(self, position: int) -> str:
        cell = self._cells[position]
        return "" if cell in _NO_TEXT else cell

    def rows_with(self, value: str) -> np.ndarray:
        return self.positions.of((self.kind is Kind.TRUTH and as_truth(value)) or key_of(value))

    def mask(self, condition: Condition) -> np.ndarray:
        mask = np.zeros(len(self.positions.rows), bool)
        if condition.operator not in COMPARISONS:
            mask[self.rows_with(condition.value)] = True
        if condition.operator == "ne":
            mask[self.positions.of("")] = True
            return ~mask
        return mask


def stray_text(cells: Cells) -> str | None:
    """A word in a column that is otherwise numbers, which keeps it from being ranked or compared."""
    filled = [cell for cell in next(cells.chunks(), [])[:2_000] if cell.lower() not in _NO_NUMBER]
    strays = [cell for cell in filled if as_number(cell) is None]
    is_stray = 0 < 4 * len(strays) <= len(filled) and any(map(str.isalpha, strays[0]))
    return strays[0] if is_stray else None


def build_column(cells: Cells) -> NumberColumn | TextColumn:
    parts = []
    for chunk in cells.chunks():
        numbers: dict[str, float] = {}
        for cell in dict.fromkeys(chunk):
            number = as_number(cell)
            if number is None and cell.lower() not in _NO_NUMBER:
                return TextColumn(cells)
            numbers[cell] = np.nan if number is None else number
        parts.append(np.fromiter(map(numbers.__getitem__, chunk), float))
    if all(np.isnan(part).all() for part in parts):
        return TextColumn(cells)
    return NumberColumn(cells, np.concatenate(parts))
