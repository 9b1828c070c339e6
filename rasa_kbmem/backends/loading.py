"""Turns a column's cells into the forms that are stored, and indexes its values for finding in messages."""

from collections.abc import Sequence
from itertools import repeat
from typing import Any

import numpy as np

from rasa_kbmem.backends.index import Index, hashes_of
from rasa_kbmem.backends.sql import tag_bits, tag_list
from rasa_kbmem.schema.column import TEXTUAL, Column, Type
from rasa_kbmem.schema.text import keys_of
from rasa_kbmem.schema.values import as_tags

_MOST_REMEMBERED = 100_000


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
        # The hashes of the words in its values, and the most words that a value has.
        self.words: list[np.ndarray] = []
        self.longest = 0

    def load(self, cells: Sequence[str]) -> dict[str, Any]:
        """Each form of the cells. See `sql.Compiler`."""
        forms = self._of_names(cells) if self._column.identifies else self._of_repeated(cells)
        self._compared.append(forms["compared"])
        self._size += len(cells)
        return forms

    def index(self) -> Index:
        """For each key, the position of the first row that has it."""
        own = (self._compared, [np.arange(self._size)]) if self._is_text else ([], [])
        return Index([*own[0], hashes_of(self._phrases)], [*own[1], np.array([*self._phrases.values()], int)])

    def range(self) -> tuple[float, float]:
        """The least and the greatest measure."""
        measures = np.concatenate(self._compared)
        return np.fmin.reduce(measures, initial=np.inf), np.fmax.reduce(measures, initial=-np.inf)

    def median(self) -> float:
        """A measure that at least half of the cells reach, and that at least half do not pass."""
        measures = np.concatenate(self._compared)
        measures = measures[~np.isnan(measures)]
        return float(np.partition(measures, len(measures) // 2)[len(measures) // 2]) if len(measures) else 0.0

    def _of_names(self, cells: Sequence[str]) -> dict[str, Any]:
        """Nearly all of these differ, so remembering them would only cost time."""
        changed = self._column.rewritten(cells)
        written = list(map(changed.get, cells, cells)) if changed else list(cells)
        self._index_phrases(written, keys := keys_of(written), written)
        return {"compared": hashes_of(keys), "written": written}

    def _of_repeated(self, cells: Sequence[str]) -> dict[str, Any]:
        if len(self._forms["compared"]) > _MOST_REMEMBERED:
            self._forms = {form: {} for form in self._forms}
        if new := list(set(cells).difference(self._forms["compared"])):
            self._parse(new, cells)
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
        self.words.append(hashes_of(filter(str.isalpha, text.split())))
        self.longest = max(self.longest, 1 + max(map(str.count, keys, repeat(" ")), default=0))
        is_plain = self._is_text and self._column.type is not Type.TAGS
        if is_plain and " '" not in text:
            return
        firsts = dict(zip(reversed(cells), reversed(range(self._size, self._size + len(cells))), strict=True))
        for cell, key in zip(new, keys, strict=True):
            if " '" in key if is_plain else key and not cell.isdecimal():
                for phrase in self._column.phrases(cell):
                    self._phrases[phrase] = min(firsts[cell], self._phrases.get(phrase, firsts[cell]))
