"""The SQL that tests the text of a database's cells."""

from collections.abc import Callable, Sequence

import sqlalchemy
from sqlalchemy import false, func, or_, types
from sqlalchemy.sql import ColumnElement

from rasa_kbmem.backends.database.catalog import CASELESS, PLAIN
from rasa_kbmem.backends.database.connection import MYSQL, SQLITE
from rasa_kbmem.backends.database.patterns import tag_pattern, words_pattern
from rasa_kbmem.backends.database.relation import Relation, typed
from rasa_kbmem.backends.database.values import HeldValues
from rasa_kbmem.backends.sql import Cells, MeasureTest
from rasa_kbmem.schema.column import NO_TEXT, NO_VALUE, TEXTUAL, Column, Type
from rasa_kbmem.schema.text import key_of


class TextCells(Cells):
    def __init__(self, column: Column, relation: Relation, held: HeldValues, is_large: bool) -> None:
        """`is_large` is about the table that the column comes from."""
        super().__init__(column)
        self.field, self.held, self.is_large = relation.fields[column.name], held, is_large
        self._relation, self._kind = relation, relation.database.kind
        self._cast = sqlalchemy.cast(self.field.sql, types.Text)
        self._text = self.field.sql if self.field.is_text else self._cast

    @property
    def order(self) -> ColumnElement:
        """What its rows are sorted by."""
        return func.lower(self._text)

    def has_order(self) -> ColumnElement:
        return self.is_filled()

    def is_filled(self) -> ColumnElement:
        if self.column.type in TEXTUAL:
            return func.coalesce(func.trim(self._text), "").not_in(sorted({*NO_TEXT, "{}", "[]"}))
        return func.coalesce(func.lower(func.trim(self._text)), "").not_in(sorted(NO_VALUE))

    def equals(self, text: str) -> ColumnElement:
        spellings = self.held.spellings.get(key_of(text), []) if self.column.type in TEXTUAL else []
        tests = [self.field.sql.in_(spellings)] if spellings and self._is_plain else []
        # A spelling may be newer than those in memory. In a large table, it must wait for the refresh.
        if not (tests and self.is_large):
            tests.append(self.is_among([text]))
        if self.column.is_foreign_key:
            key = self._relation.own_field(self.column.name)
            tests += [] if spellings else [self._relation.is_exactly(key, text)]
        return or_(*tests)

    def is_among(self, texts: Sequence[str]) -> ColumnElement:
        """Whether the cell is one of the texts, letter case aside."""
        field, texts = self.field, [text for text in texts if "\0" not in text]
        if isinstance(field.declared, types.Integer) and self.column.type in TEXTUAL:
            return field.sql.in_(typed(field, texts, self._kind))
        # A database may know the letter case only of ASCII.
        cases: Sequence[Callable[[str], str]] = (str, str.lower, str.title, str.capitalize, str.upper)
        forms = sorted({case(text) for text in texts for case in cases})
        if self._kind == MYSQL or (self.is_large and field.indexes & {PLAIN, CASELESS} == {PLAIN}):
            return self._text.in_(forms)
        if self._kind == SQLITE:
            return self._text.collate("NOCASE").in_(forms)
        return func.lower(self._text).in_(
            sorted({form.encode(errors="replace").lower().decode() for form in forms})
        )

    def has(self, words: str) -> ColumnElement:
        return self._cast.regexp_match(
            (tag_pattern if self.column.type is Type.TAGS else words_pattern)(words)
        )

    def passes(self, test: MeasureTest) -> ColumnElement:
        return false()

    @property
    def _is_plain(self) -> bool:
        return isinstance(self.field.declared, types.String | types.Integer) or self._kind == SQLITE
