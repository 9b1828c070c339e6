"""A table in memory, and queries on it."""

import hashlib
import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice

import numpy as np

from rasa_kbmem.errors import KBMemError
from rasa_kbmem.knowledge.column import (
    CHUNK_ROWS,
    Cells,
    Kind,
    NumberColumn,
    Positions,
    TextColumn,
    build_column,
    hashes_of,
    stray_text,
)
from rasa_kbmem.knowledge.limits import MAX_ROWS
from rasa_kbmem.knowledge.query import Condition, Results, Row
from rasa_kbmem.knowledge.text import column_name

logger = logging.getLogger(__name__)

# How many rows a result keeps from each end of each numeric column.
TOP_ROWS = 10
ID = "id"
_CODE = re.compile(r"\S*\d\S*|[^a-zA-Z]*\d[^a-zA-Z]*")


def default_key(columns: Iterable[str]) -> str:
    """The column that identifies rows: `id` as in rasa_sdk's knowledge bases, or else the first."""
    columns = list(columns)
    return ID if ID in columns else columns[0]


class Table:
    def __init__(
        self, name: str, header: Sequence[str], rows: Iterable[Sequence[str]], key: Sequence[str] = ()
    ) -> None:
        """`key` names the columns that identify a row, where the source declares them."""
        self.name = column_name(name)
        names = [column_name(title) for title in header]
        if repeated := [title for title, slug in zip(header, names, strict=True) if names.count(slug) > 1]:
            raise KBMemError(f"The columns {repeated} of '{name}' would share one slot. Rename one of them.")
        cells, self.size = _read_cells(name, len(names), iter(rows))
        self.columns = {slug: build_column(column) for slug, column in zip(names, cells, strict=True)}
        for title, column in zip(header, cells, strict=True):
            if stray := stray_text(column):
                logger.warning(
                    "The column '%s' of '%s' is mostly numbers, but has '%s'. So it is read as text, and "
                    "cannot be ranked or compared. For that, make the cell a number or leave it empty.",
                    title,
                    name,
                    stray,
                )
        self.key = tuple(map(column_name, key)) or (default_key(names),)
        self._key_cells = [cells[names.index(column)] for column in self.key]
        self._index_ids()
        self.label, self.naming = self._find_naming_columns()
        self.row_at = lru_cache(maxsize=5_000)(self._row_at)

    def row(self, row_id: str) -> Row | None:
        positions = self._ids.of(row_id)
        return self.row_at(positions.item(0)) if len(positions) else None

    def rows_of(self, results: Results) -> list[Row]:
        return list(filter(None, map(self.row, results.ids)))

    def rows_with(self, column: str, value: str, limit: int) -> list[Row]:
        found = self.columns.get(column)
        if found is None:
            return []
        if isinstance(found, TextColumn):
            positions = found.rows_with(value)
        else:
            positions = np.flatnonzero(found.mask(Condition(column, "eq", value)))
        return [self.row_at(position) for position in positions[:limit].tolist()]

    def search(self, conditions: Iterable[Condition], top: int = TOP_ROWS) -> Results:
        """Count the matches. Keep the first `top`, and the `top` at each end of each numeric column."""
        mask = np.ones(self.size, bool)
        for condition in conditions:
            column = self.columns.get(condition.column)
            mask &= column.mask(condition) if column else False
        count = int(np.count_nonzero(mask))
        numeric = [column for column in self.columns.values() if isinstance(column, NumberColumn)]
        if count <= top:
            kept = [np.flatnonzero(mask)]
        elif count * 50 < self.size:  # few enough to sort
            found = np.flatnonzero(mask)
            ends = (sign * column.numbers[found] for column in numeric for sign in (1, -1))
            kept = [found[:top], *(found[np.argsort(numbers, kind="stable")[:top]] for numbers in ends)]
        else:
            orders = [None, *(order for column in numeric for order in column.orders)]
            kept = [_first_matches(mask, order, top) for order in orders]
        positions = np.unique(np.concatenate(kept)).tolist()
        return Results(tuple(map(self._id_at, positions)), count)

    def cells_at(self, position: int) -> list[str]:
        return [column.value(position) for column in self.columns.values()]

    def _row_at(self, position: int) -> Row:
        values = {
            name: cell for name, cell in zip(self.columns, self.cells_at(position), strict=True) if cell
        }
        return Row(self.name, self._id_at(position), values)

    def _id_at(self, position: int) -> str:
        plain = "/".join([cells[position] for cells in self._key_cells])
        if not self._shares_key[position]:
            return plain
        # The row's content, unlike its position, stays the same when other rows come and go.
        digest = hashlib.blake2s("\0".join(self.cells_at(position)).encode(), digest_size=4)
        return f"{plain}#{digest.hexdigest()}"

    def _index_ids(self) -> None:
        chunks = zip(*(cells.chunks() for cells in self._key_cells), strict=True)
        hashes = hashes_of("/".join(parts) for chunk in chunks for parts in zip(*chunk, strict=True))
        _, group, sizes = np.unique(hashes, return_inverse=True, return_counts=True)
        self._shares_key = (sizes[group] > 1) | (hashes == hash(""))
        shared = np.flatnonzero(self._shares_key)
        hashes[shared] = hashes_of(map(self._id_at, shared.tolist()))
        self._ids = Positions(hashes)

    def _find_naming_columns(self) -> tuple[str, frozenset[str]]:
        """The column that people call a row by, and all the columns whose values point at a row."""
        distinct_share = {
            name: column.distinct / max(column.filled, 1)
            for name, column in self.columns.items()
            if isinstance(column, TextColumn) and column.kind is Kind.TEXT
        }
        varied = [name for name, share in distinct_share.items() if share > 0.5]
        sample = range(min(self.size, 20))
        wordy = [n for n in varied if not all(_CODE.fullmatch(self.columns[n].value(at)) for at in sample)]
        # Wherever the columns stand, a name comes before what mostly has digits in it, such as an address.
        wordy.sort(
            key=lambda n: (
                2 * sum(any(map(str.isdigit, self.columns[n].value(at))) for at in sample) > len(sample)
            )
        )
        label = next(iter(wordy or varied), self.key[0])
        # In a small table, a category can be distinct by chance.
        unique = [n for n in varied if distinct_share[n] > 0.95 and (self.size >= 20 or n in self.key)]
        return label, frozenset([label, *unique])


def _read_cells(name: str, width: int, rows: Iterator[Sequence[str]]) -> tuple[list[Cells], int]:
    columns, size = [Cells() for _ in range(width)], 0
    while chunk := list(islice(rows, CHUNK_ROWS)):
        size += len(chunk)
        check_size(name, size)
        for column, cells in zip(columns, zip(*chunk, strict=True), strict=True):
            column.extend(cells)
    return columns, size


def check_size(name: str, rows: int) -> None:
    if rows > MAX_ROWS:
        raise KBMemError(
            f"'{name}' has more than {MAX_ROWS:,} rows, the most that a table in memory may have. "
            "Keep only the rows that the bot needs, or serve them with action_kb_query."
        )


def _first_matches(mask: np.ndarray, order: np.ndarray | None, top: int) -> np.ndarray:
    """The first `top` matches along `order`, looking no further than needed."""
    found: list[np.ndarray] = []
    start, width = 0, 1_000
    while start < len(mask) and sum(map(len, found)) < top:
        stop = min(start + width, len(mask))
        part = np.arange(start, stop) if order is None else order[start:stop]
        found.append(part[mask.take(part)])
        start, width = stop, min(width * 2, 64_000)
    return np.concatenate(found)[:top]
