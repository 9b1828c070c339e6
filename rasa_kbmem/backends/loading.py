"""Turns a column's cells into the forms that are stored, and indexes its values for finding in messages."""

from collections.abc import Sequence
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np

from rasa_kbmem.backends.index import Index, hashes_of
from rasa_kbmem.backends.stored_cells import tag_bits, tag_list
from rasa_kbmem.schema.column import ORDERED, TEXTUAL, Column, Type
from rasa_kbmem.schema.text import keys_of
from rasa_kbmem.schema.values import as_tags

_MOST_REMEMBERED = 100_000


class ColumnIndex(NamedTuple):
    """What finding a column's values in a message needs."""

    # For each key, the place of the first cell that has it.
    values: Index
    # The hashes of the words in its values, and the most words that a value has.
    words: Sequence[np.ndarray]
    longest: int
    # The least and the greatest measure, and one that at least half of the cells reach and half do not pass.
    range: tuple[float, float]
    median: float


class ColumnLoader:
    """Is given a column one chunk at a time. A cell that repeats an earlier one is not parsed again."""

    def __init__(self, column: Column) -> None:
        self._column = column
        self._is_text = column.type in TEXTUAL
        # For each form that is stored, that form of each cell so far.
        self._forms: dict[str, dict[str, Any]] = {"compared": {}}
        self._forms |= {"tags": {}, "bits": {}} if column.type is Type.TAGS else {}
        self._rewritten: dict[str, str] = {}
        self._compared: list[np.ndarray] = []
        # Keys other than a text cell's own, each with the position of a row that has it.
        self._phrases: dict[str, int] = {}
        self._size = 0
        self._words: list[np.ndarray] = []
        self._longest = 0
        self._has_forgotten = column.identifies

    def load(self, cells: Sequence[str]) -> dict[str, Any]:
        """Each form of the cells. See `stored_cells`."""
        forms = self._of_names(cells) if self._column.identifies else self._of_repeated(cells)
        self._compared.append(forms["compared"])
        self._size += len(cells)
        return forms

    def index(self) -> ColumnIndex:
        own = (self._compared, [np.arange(self._size)]) if self._is_text else ([], [])
        values = Index(
            [*own[0], hashes_of(self._phrases)], [*own[1], np.array([*self._phrases.values()], int)]
        )
        measures = np.concatenate(self._compared) if self._column.type in ORDERED else np.zeros(0)
        measures = measures[~np.isnan(measures)]
        ends = measures.min(initial=np.inf), measures.max(initial=-np.inf)
        median = (
            float(np.partition(measures, len(measures) // 2)[len(measures) // 2]) if len(measures) else 0.0
        )
        return ColumnIndex(values, self._words, self._longest, ends, median)

    def distinct(self) -> list[str] | None:
        """A text column's different cells as they are spoken, unless they were too many to remember."""
        if self._has_forgotten or not self._is_text:
            return None
        return [cell for cell in self._forms["compared"] if self._rewritten.get(cell, cell)]

    def _of_names(self, cells: Sequence[str]) -> dict[str, Any]:
        """Nearly all of these differ, so remembering them would only cost time."""
        changed = self._column.rewritten(cells)
        written = list(map(changed.get, cells, cells)) if changed else list(cells)
        self._index_phrases(written, keys := keys_of(written), written)
        return {"compared": hashes_of(keys), "written": written}

    def _of_repeated(self, cells: Sequence[str]) -> dict[str, Any]:
        if len(self._forms["compared"]) > _MOST_REMEMBERED:
            self._forms, self._has_forgotten = {form: {} for form in self._forms}, True
        try:
            return self._of_known(cells)
        except KeyError:
            self._parse(list(set(cells).difference(self._forms["compared"])), cells)
            return self._of_known(cells)

    def _of_known(self, cells: Sequence[str]) -> dict[str, Any]:
        forms: dict[str, Any] = {}
        for form, known in self._forms.items():
            found = map(known.__getitem__, cells)
            forms[form] = (
                list(found)
                if form == "tags"
                else np.fromiter(found, np.int64 if self._is_text else float, len(cells))
            )
        return forms | {"written": list(map(self._rewritten.get, cells, cells)) if self._rewritten else cells}

    def _parse(self, new: list[str], cells: Sequence[str]) -> None:
        column, changed = self._column, self._column.rewritten(new)
        self._rewritten |= changed
        written = list(map(changed.get, new, new)) if changed else new
        keys = keys_of(written) if column.is_indexed else []
        compared = map(hash, keys) if self._is_text else map(column.measure, written)
        self._forms["compared"].update(zip(new, compared, strict=True))
        for cell, text in zip(new, written, strict=True) if column.type is Type.TAGS else ():
            tags = keys_of(as_tags(text))
            self._forms["tags"][cell], self._forms["bits"][cell] = tag_list(tags), tag_bits(tags)
        if keys:
            self._index_phrases(new, keys, cells)

    def _index_phrases(self, new: list[str], keys: list[str], cells: Sequence[str]) -> None:
        text = "\n".join(keys)
        self._words.append(hashes_of(filter(str.isalpha, text.split())))
        self._longest = max(self._longest, 1 + max(map(str.count, keys, repeat(" ")), default=0))
        is_plain = self._is_text and self._column.type is not Type.TAGS
        if is_plain and " '" not in text:
            return
        firsts = dict(zip(reversed(cells), reversed(range(self._size, self._size + len(cells))), strict=True))
        for cell, key in zip(new, keys, strict=True):
            if " '" in key if is_plain else key and not cell.isdecimal():
                for phrase in self._column.phrases(cell):
                    self._phrases[phrase] = min(firsts[cell], self._phrases.get(phrase, firsts[cell]))
