"""Compiles a Query to SQL. No other code decides whether a row fits one."""

import operator
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

import sqlalchemy
from sqlalchemy import false, func, literal_column, or_, true
from sqlalchemy.sql import ColumnElement, Select

from rasa_kbmem.schema.column import ORDERED, TEXTUAL, Column, Type
from rasa_kbmem.schema.query import ALTERNATIVES, COMPARISONS, MEAN, OFFSET, ORDER, TAG_TESTS, Clause, Query
from rasa_kbmem.schema.tables import Table
from rasa_kbmem.schema.text import key_of

# Each comparison, and which of a value's two bounds it is made with.
_COMPARE = {"gte": (operator.ge, 0), "gt": (operator.gt, 1), "lte": (operator.le, 1), "lt": (operator.lt, 0)}


def tag_list(keys: Sequence[str]) -> str:
    """How tags are stored and looked for: |wifi|parking|"""
    return f"|{'|'.join(keys)}|" if keys else ""


def tag_bits(keys: Sequence[str]) -> int:
    """A bit for each tag. Tags can share one, but most rows are ruled out by it with no search of text."""
    return sum({1 << hash(key) % 63 for key in keys})


class Compiler:
    """For a table that is stored with a row's position, the hash of its key, and each cell in these forms:

    written    the text that is spoken, or '' if it is missing
    compared   Column.measure, or NULL if there is none; for text, the hash of its key
    tags       for a column of tags, their `tag_list`
    bits       and their `tag_bits`
    """

    def __init__(self, table: Table, keys_with: Callable[[str, str], Iterable[str]]) -> None:
        """`keys_with` gives the keys of a text column's cells that have some words in them."""
        self._columns, self._keys_with = table.columns, keys_with
        # Numbered, so that nothing from a file is ever part of the SQL text.
        self.numbers = {name: at for at, name in enumerate(table.columns)}
        self.position, self.key = sqlalchemy.column("place"), sqlalchemy.column("key_hash")
        self.written, self.compared, self._tags, self._bits = (
            {name: sqlalchemy.column(f"{form}{at}") for name, at in self.numbers.items()}
            for form in ("written", "compared", "tags", "bits")
        )

    def rows(self, query: Query, limit: int, filled: Sequence[str] = ()) -> Select:
        """The first rows that fit and have the `filled` columns. Ties keep the table's order."""
        order, offset = query.modifier(ORDER), query.modifier(OFFSET)
        statement = self.whole_rows(
            query, *(self.written[c] != "" if c in self.written else false() for c in filled)
        )
        if order and order.value in self._columns:
            statement = statement.order_by(
                self._order(self._columns[order.value], order.operator), self.position
            )
        # With no order, both databases give rows as they were stored, and can stop at the limit.
        return statement.limit(limit).offset(int(offset.value) if offset else 0)

    def whole_rows(self, query: Query, *tests: ColumnElement) -> Select:
        """Each row that fits and passes the `tests`: its position, and then its written cells."""
        return self._select(query, self.position, *self.written.values()).where(*tests)

    def distinct(self, column: str) -> Select:
        return self._select(Query(), self.written[column]).distinct()

    def count(self, query: Query) -> Select:
        return self._select(query, func.count())

    def aggregate(self, query: Query, wanted: Clause) -> Select:
        return self._select(
            query, (func.avg if wanted.operator == MEAN else func.sum)(self.compared[wanted.value])
        )

    def _select(self, query: Query, *outputs: ColumnElement) -> Select:
        groups: dict[object, list[ColumnElement]] = defaultdict(list)
        for clause in query.conditions:
            group = (clause.column, clause.operator) if clause.operator in ALTERNATIVES else clause
            groups[group].append(self._test(clause))
        statement = sqlalchemy.select(*outputs).select_from(sqlalchemy.table("cells"))
        return statement.where(*(or_(*alternatives) for alternatives in groups.values()))

    def _test(self, clause: Clause) -> ColumnElement:
        """A missing cell passes no test."""
        column = self._columns.get(clause.column)
        if column is None or not allows(column, clause):
            return false()
        compared, written = self.compared[column.name], self.written[column.name]
        if clause.operator in TAG_TESTS and column.type is not Type.TAGS:
            # There may be more than a database takes as parameters. No hash is -1, and no list is empty.
            hashes = (str(hash(key)) for key in self._keys_with(column.name, clause.value))
            has_words = compared.op("IN", is_comparison=True)(
                literal_column(f"({', '.join(['-1', *hashes])})")
            )
            return has_words if clause.operator != "lacks" else ~has_words & (compared != hash(""))
        if clause.operator in TAG_TESTS:
            tag = [key_of(clause.value)]
            may_have = self._bits[column.name].op("&")(tag_bits(tag)) != 0
            place = sqlalchemy.case((may_have, func.instr(self._tags[column.name], tag_list(tag))), else_=0)
            return place > 0 if clause.operator != "lacks" else (place == 0) & (compared != hash(""))
        if column.type in TEXTUAL:
            is_equal, is_filled = compared == hash(key_of(clause.value)), compared != hash("")
        elif bounds := column.bounds(clause.value):
            if clause.operator in COMPARISONS:
                compare, end = _COMPARE[clause.operator]
                return compare(compared, bounds[end])
            is_equal, is_filled = compared.between(*bounds), true()
        else:  # a stray such as 'POA'
            is_equal, is_filled = func.lower(written) == func.lower(clause.value), written != ""
        return is_equal if clause.operator == "eq" else ~is_equal & is_filled

    def _order(self, column: Column, direction: str) -> ColumnElement:
        is_text = column.type in TEXTUAL
        by = func.nullif(func.lower(self.written[column.name]), "") if is_text else self.compared[column.name]
        return (by.desc() if direction == "desc" else by.asc()).nulls_last()


def allows(column: Column, clause: Clause) -> bool:
    """Whether the test makes sense for the column's type."""
    if clause.operator in COMPARISONS:
        return column.type in ORDERED and column.bounds(clause.value) is not None
    return clause.operator not in TAG_TESTS or column.type in TEXTUAL
