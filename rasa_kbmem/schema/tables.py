"""The schema that a model was trained for, and the rows of its tables."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

from rasa_kbmem.schema.column import TEXTUAL, Column, Type, without_key_word
from rasa_kbmem.schema.query import Query
from rasa_kbmem.schema.values import as_number, identity

ID = "id"
SENDER = "sender_id"


def default_key(columns: Iterable[str]) -> str:
    """The column that identifies rows: `id` as in rasa_sdk's knowledge bases, or else the first."""
    columns = list(columns)
    return ID if ID in columns else columns[0]


def digest_of(cells: Iterable[str]) -> str:
    return hashlib.blake2s("\0".join(cells).encode(errors="replace"), digest_size=4).hexdigest()


class Fingerprint(NamedTuple):
    """Recognises a row whose id has changed, and one that has taken another's id."""

    name: str
    digest: str  # of its cells, apart from its key


@dataclass(frozen=True)
class Row:
    """Rows are equal when their table and id are. A missing value has no entry in `values`."""

    table: str
    id: str
    values: Mapping[str, str] = field(compare=False)
    # Its number in a file, or its key in a database. A row that a story or an action gave has none.
    position: Any = field(default=None, compare=False)
    # Whether it has left the knowledge base since the bot spoke of it. Only its name is then known.
    is_gone: bool = False

    def has(self, column: str, value: str) -> bool:
        return column in self.values and identity(self.values[column]) == identity(value)


@dataclass(frozen=True)
class Table:
    name: str
    columns: Mapping[str, Column]
    key: tuple[str, ...] = ()
    # The column that people call a row by.
    name_column: str = ""
    # For each foreign key, the table and the column that it points to.
    references: Mapping[str, Sequence[str]] = field(default_factory=dict)
    # For each column that says whose a row is, the slot that names the user, or SENDER.
    scope: Mapping[str, str] = field(default_factory=dict)
    # Without such a column: the foreign keys to rows that belong to a user, and so make this row theirs.
    scoped_by: tuple[str, ...] = ()
    # Columns that its queries may have, and its rows do not, such as the day of a booking.
    unstored: tuple[str, ...] = ()

    @property
    def is_scoped(self) -> bool:
        return bool(self.scope or self.scoped_by)

    def filtering(self, query: Query) -> Query:
        """Without the clauses that filter nothing."""
        return (
            Query(tuple(c for c in query.clauses if c.column not in self.unstored))
            if self.unstored
            else query
        )

    @cached_property
    def identifying(self) -> list[str]:
        """The columns whose values point at one row."""
        return [
            name for name, column in self.columns.items() if column.identifies or name == self.name_column
        ]

    @cached_property
    def source_columns(self) -> list[str]:
        return [name for name, column in self.columns.items() if not (column.parts or column.is_joined)]


@dataclass(frozen=True)
class Schema:
    tables: Mapping[str, Table] = field(default_factory=dict)
    # Columns that no table has, such as the size of a party. The parser reads them: numbers, dates and times.
    unstored: Mapping[str, Column] = field(default_factory=dict)

    @cached_property
    def columns(self) -> dict[str, Column]:
        """Those of all tables. Columns with one name share a slot, so the policy treats them as one."""
        return {name: column for table in self.tables.values() for name, column in table.columns.items()}

    @cached_property
    def owner_slots(self) -> list[str]:
        """The slots, and perhaps SENDER, that say whose rows a conversation sees."""
        return sorted({slot for table in self.tables.values() for slot in table.scope.values()})

    def origin_of(self, table: str, column: str) -> tuple[str, str]:
        """The table and the column that a column's values come from."""
        found = self.tables[table].columns[column]
        for key in found.path:
            table = self.tables[table].references[key][0]
        return table, found.source or column

    def flattened(self) -> "Schema":
        """For rows that are given whole, and so need no other table and no owner."""
        tables = {
            name: Table(
                name,
                {c: replace(each, path=()) for c, each in t.columns.items()},
                t.key,
                t.name_column,
                unstored=t.unstored,
            )
            for name, t in self.tables.items()
        }
        return Schema(tables, self.unstored)

    def table_name(self, name: str | None) -> str:
        """`name`, or the first table's when none is given."""
        return name or next(iter(self.tables), "")

    def columns_of(self, table: str | None) -> Mapping[str, Column]:
        found = self.tables.get(self.table_name(table))
        return found.columns if found else {}

    def name_of(self, row: Row) -> tuple[str, str]:
        """The column and the value that the row is called by."""
        table = self.tables.get(row.table)
        if table and table.name_column in row.values:
            return table.name_column, row.values[table.name_column]
        names = ((column, value) for column, value in row.values.items() if as_number(value) is None)
        return next(names, next(iter(row.values.items()), ("", row.id)))

    def fingerprint(self, row: Row) -> Fingerprint:
        key = self.tables[row.table].key if row.table in self.tables else ()
        cells = (f"{column}={value}" for column, value in row.values.items() if column not in key)
        return Fingerprint(self.name_of(row)[1], digest_of(sorted(cells)))

    def row_from(self, table: str, values: Mapping[str, str]) -> Row:
        """A row that a story or an action gave, identified as the table's own rows are."""
        key = self.tables[table].key if table in self.tables else ()
        if not key or not all(column in values for column in key):
            key = (default_key(values),)
        return Row(table, "/".join(values[column] for column in key), values)

    def canonical(self, query: Query) -> Query:
        """With one spelling of each value, so that queries which ask the same are equal."""
        columns = self.columns_of(query.table)
        # `publisher.name` is the foreign key itself, which holds the name.
        keys = {
            f"{without_key_word(name)}_{c.source}": name for name, c in columns.items() if c.is_foreign_key
        }
        if any(c.column in keys and c.column not in columns for c in query.clauses):
            renamed = (replace(c, column=keys.get(c.column, c.column)) for c in query.clauses)
            query = Query(tuple(renamed), query.table)
        if all(columns[c.column].type in TEXTUAL for c in query.clauses if c.column in columns):
            return query
        clauses = (
            replace(clause, value=columns[clause.column].canonical(clause.value))
            if clause.column in columns
            else clause
            for clause in query.clauses
        )
        return Query(tuple(clauses), query.table)

    def extended(self, other: "Schema") -> "Schema":
        """With the tables and columns of `other` that this one lacks."""
        tables = dict(self.tables)
        for name, table in other.tables.items():
            own = tables.get(name, table)
            tables[name] = replace(own, columns={**own.columns, **table.columns, **own.columns})
        return Schema(tables, self.unstored)

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Schema":
        """The reverse of dataclasses.asdict."""
        tables = {
            name: Table(
                **t
                | {"columns": _columns_from_json(t["columns"])}
                | {part: tuple(t.get(part, ())) for part in ("key", "scoped_by", "unstored")}
            )
            for name, t in stored["tables"].items()
        }
        return cls(tables, _columns_from_json(stored.get("unstored", {})))


def _columns_from_json(stored: Mapping[str, Any]) -> dict[str, Column]:
    return {
        name: Column(
            **c | {"type": Type(c["type"])} | {p: tuple(c.get(p, ())) for p in ("words", "parts", "path")}
        )
        for name, c in stored.items()
    }
