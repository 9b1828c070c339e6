"""A table as one user sees it: joined along its foreign keys, and with only that user's rows.

Every statement that serving sends is made by `Relation.select`, so none can leave out the scope.
"""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple
from uuid import UUID

import sqlalchemy
from sqlalchemy import and_, false, func, or_, types
from sqlalchemy.dialects import postgresql
from sqlalchemy.sql import ColumnElement, FromClause, Select

from rasa_kbmem.backends.database.catalog import TableInfo, readable
from rasa_kbmem.backends.database.connection import MYSQL, POSTGRESQL, SQLITE, Database
from rasa_kbmem.schema.tables import Schema

# For SENDER and each slot in a scope, its value. None stands for all users, as training and `check` see them.
Owner = Mapping[str, str] | None
_WHOLE_NUMBER = re.compile(r"0|-?[1-9][0-9]{0,17}")


class Field(NamedTuple):
    """A column in a statement, with what its table declares of it."""

    sql: ColumnElement
    declared: types.TypeEngine
    # The kinds of index that begin with it.
    indexes: frozenset[str] = frozenset()

    @property
    def is_text(self) -> bool:
        return isinstance(self.declared, types.String) and not isinstance(self.declared, types.Enum)


class Relation:
    def __init__(
        self, database: Database, catalog: Mapping[str, TableInfo], schema: Schema, name: str, owner: Owner
    ) -> None:
        self.database, self.table, self.info = database, schema.tables[name], catalog[name]
        self._catalog, self._schema, self._owner = catalog, schema, owner
        # For each path of foreign keys, the table that it leads to.
        self._joined: dict[tuple[str, ...], tuple[str, FromClause]] = {(): (name, self.info.table().alias())}
        self._alone = self._whole = self._joined[()][1]
        self.fields = {
            name: self._field(*self._reach(column.path), column.source or name)
            for name, column in self.table.columns.items()
        }
        self.key = list(map(self.own_field, self.table.key))
        self.is_key_unique = list(map(self.info.title_of, self.table.key)) == list(self.info.primary_key)
        by_name = [field.sql for field in (*self.key, self.own_field(self.table.name_column))]
        # The table's own order.
        self.order = [self._alone.c[title] for title in self.info.primary_key] or by_name
        self._scope = self._owned(name, self._alone)

    def select(self, *outputs: ColumnElement, joins: bool = True) -> Select:
        return (
            sqlalchemy.select(*outputs).select_from(self._whole if joins else self._alone).where(*self._scope)
        )

    def own_field(self, column: str) -> Field:
        """The column as its table stores it, where `fields` has the name that a foreign key points to."""
        return self._field(*self._joined[()], column)

    def readable(self, field: Field) -> ColumnElement:
        return readable(field.sql, field.declared, self.database).label(None)

    def is_exactly(self, field: Field, text: str) -> ColumnElement:
        """Databases would take 'U1' or 'u1 ' for 'u1', and '7x' or '07' for 7."""
        kind, as_text = self.database.kind, sqlalchemy.cast(field.sql, types.Text)
        values = typed(field, [text], kind)
        if not values or isinstance(values[0], bytes) or isinstance(field.declared, types.Integer):
            return field.sql.in_(values) if values else false()
        if kind == MYSQL:
            is_same = func.hex(as_text) == func.hex(text)
        else:
            is_same = (as_text.collate("BINARY") if kind == SQLITE else as_text) == text
        # The first test can use an index.
        return is_same if kind == POSTGRESQL and not _takes_any(field) else field.sql.in_(values) & is_same

    def _reach(self, path: tuple[str, ...]) -> tuple[str, FromClause]:
        if path not in self._joined:
            child = self._reach(path[:-1])
            name, target = self._schema.tables[child[0]].references[path[-1]]
            alias = self._catalog[name].table().alias()
            is_parent = self._field(*child, path[-1]).sql == self._field(name, alias, target).sql
            self._whole = self._whole.outerjoin(alias, and_(is_parent, *self._owned(name, alias)))
            self._joined[path] = name, alias
        return self._joined[path]

    def _field(self, name: str, alias: FromClause, column: str) -> Field:
        info, own = self._catalog[name], self._schema.tables[name].columns[column]
        if own.parts:
            first, last = (
                func.coalesce(self._field(name, alias, part).sql, "", type_=types.Text) for part in own.parts
            )
            return Field(func.trim(first + " " + last), types.Text())
        title = info.title_of(column)
        return Field(alias.c[title], info.types[title], frozenset(k for t, k in info.indexes if t == title))

    def _owned(self, name: str, alias: FromClause) -> list[ColumnElement]:
        """The tests that a row passes if it is the user's."""
        table, owner = self._schema.tables[name], self._owner
        if owner is None:
            return []
        tests = [
            self.is_exactly(self._field(name, alias, column), owner[slot]) if owner.get(slot) else false()
            for column, slot in table.scope.items()
        ]
        keys = {key: self._field(name, alias, key).sql for key in table.scoped_by}
        for key, own in keys.items():
            parent, target = table.references[key]
            other = self._catalog[parent].table().alias()
            owned = sqlalchemy.select(self._field(parent, other, target).sql).where(
                *self._owned(parent, other)
            )
            tests.append(own.in_(owned) | own.is_(None) if len(keys) > 1 else own.in_(owned))
        return [*tests, or_(*(own.is_not(None) for own in keys.values()))] if len(keys) > 1 else tests


def typed(field: Field, texts: Sequence[str], kind: str) -> list[Any]:
    """The values that the column could hold for these texts. One that it cannot hold would be an error."""
    values: list[Any] = []
    for text in (text for text in texts if "\0" not in text):
        with suppress(ValueError):
            if isinstance(field.declared, types.Integer):
                values += [int(text)] if _WHOLE_NUMBER.fullmatch(text) else []
            elif isinstance(field.declared, postgresql.UUID):
                values.append(str(UUID(text)))
            elif isinstance(field.declared, types.LargeBinary | types.BINARY | types.VARBINARY):
                values.append(bytes.fromhex(text))
            else:
                # A column of SQLite's may have no type, and then compares a number with no text.
                values += [text, int(text)] if kind == SQLITE and _WHOLE_NUMBER.fullmatch(text) else [text]
    return values


def _takes_any(field: Field) -> bool:
    """Whether `typed` gives only values that PostgreSQL can compare the column with."""
    return field.is_text or isinstance(field.declared, types.Integer | postgresql.UUID)
