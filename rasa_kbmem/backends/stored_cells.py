"""How a file's cells are kept in the embedded database, and the SQL that tests them there.

Each row has its position, the hash of its key, and all its written cells in one text, since a database reads
one column far faster than fifty. For the tests, each cell is also kept in these forms:

compared   Column.measure, or NULL if there is none; for text, the hash of its key
tags       for a column of tags, their `tag_list`
bits       and their `tag_bits`
"""

from collections.abc import Callable, Iterable, Sequence

import sqlalchemy
from sqlalchemy import func, literal_column
from sqlalchemy.sql import ColumnElement

from rasa_kbmem.backends.sql import Cells, MeasureTest
from rasa_kbmem.schema.column import TEXTUAL, Column, Type
from rasa_kbmem.schema.text import key_of

POSITION, KEY, WRITTEN = map(sqlalchemy.column, ("place", "key_hash", "written"))
BETWEEN_CELLS = "\x1e"


def tag_list(keys: Sequence[str]) -> str:
    """How tags are stored and looked for: |wifi|parking|"""
    return f"|{'|'.join(keys)}|" if keys else ""


def tag_bits(keys: Sequence[str]) -> int:
    """A bit for each tag. Tags can share one, but most rows are ruled out by it with no search of text."""
    return sum({1 << hash(key) % 63 for key in keys})


class StoredCells(Cells):
    def __init__(self, column: Column, number: int, keys_with: Callable[[str, str], Iterable[str]]) -> None:
        """`keys_with` gives the keys of a text column's cells that have some words in them."""
        super().__init__(column)
        # Numbered, so that nothing from a file is ever part of the SQL text.
        self.number, self._keys_with = number, keys_with
        self.compared, self._tags, self._bits = (
            sqlalchemy.column(f"{form}{number}") for form in ("compared", "tags", "bits")
        )
        self.written = func.split_part(WRITTEN, BETWEEN_CELLS, number + 1)

    def is_filled(self) -> ColumnElement:
        if self.column.type in TEXTUAL:
            return self.compared != hash("")
        return self.compared.is_not(None) | (self.written != "")

    def equals(self, text: str) -> ColumnElement:
        if self.column.type in TEXTUAL:
            return self.compared == hash(key_of(text))
        return func.lower(self.written) == func.lower(text)

    def has(self, words: str) -> ColumnElement:
        if self.column.type is Type.TAGS:
            tag = [key_of(words)]
            may_have = self._bits.op("&")(tag_bits(tag)) != 0
            return sqlalchemy.case((may_have, func.instr(self._tags, tag_list(tag))), else_=0) > 0
        # There may be more than a database takes as parameters. No hash is -1, and no list is empty.
        hashes = ["-1", *(str(hash(key)) for key in self._keys_with(self.column.name, words))]
        return self.compared.op("IN", is_comparison=True)(literal_column(f"({', '.join(hashes)})"))

    def passes(self, test: MeasureTest) -> ColumnElement:
        return test(self.compared)

    def order(self, direction: str) -> ColumnElement:
        by = func.nullif(func.lower(self.written), "") if self.column.type in TEXTUAL else self.compared
        return (by.desc() if direction == "desc" else by.asc()).nulls_last()
