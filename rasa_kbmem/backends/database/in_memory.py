"""Copies a file's tables into SQLite, so that joins and scopes work on them as they do on a database."""

import sqlite3
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

from rasa_kbmem.backends.database.connection import Database
from rasa_kbmem.backends.database.source import DatabaseSource
from rasa_kbmem.backends.raw_table import RawTable
from rasa_kbmem.errors import KBMemError
from rasa_kbmem.schema.inference import with_notation
from rasa_kbmem.schema.tables import Schema, Table

# No column's name has a space.
_POSITION = '"# 0"'


def source_in_memory(raw: Sequence[RawTable], schema: Schema) -> DatabaseSource:
    connection = sqlite3.connect(":memory:", check_same_thread=False)
    tables = {
        each.name: _copy(connection, each, schema.tables[each.name])
        for each in raw
        if each.name in schema.tables
    }
    for table in tables.values():
        for parent, column in table.references.values():
            statement = f'SELECT "{column}" FROM "{parent}" GROUP BY 1 HAVING count("{column}") > 1 LIMIT 1'
            for (key,) in connection.execute(statement):
                source = next(each.source for each in raw if each.name == parent)
                raise KBMemError(
                    f"{source}: '{table.name}' points to the {column} of '{parent}', but several rows have "
                    f"the {column} '{key}'. Give each its own."
                )
    connection.commit()
    return DatabaseSource(Database(connection), replace(schema, tables=tables))


def _copy(connection: sqlite3.Connection, raw: RawTable, table: Table) -> Table:
    """Names are safe to put in quotes, since they have only letters, digits and underscores."""
    name, columns = table.name, table.source_columns
    declared = ", ".join(f'"{column}" TEXT' for column in columns)
    connection.execute(f'CREATE TABLE "{name}" ({_POSITION} INTEGER PRIMARY KEY, {declared})')
    first = next(chunks := raw.chunks(columns))
    for chunk in chain([first], chunks):
        places = ", ".join(["nullif(?, '')"] * len(columns))
        connection.executemany(
            f'INSERT INTO "{name}" VALUES (NULL, {places})', zip(*chunk.values(), strict=True)
        )
    for column in {*table.key, *table.scope, *table.references}:
        connection.execute(f'CREATE INDEX "{name} {column}" ON "{name}" ("{column}")')
    for column in set(table.identifying).intersection(columns):
        connection.execute(f'CREATE INDEX "{name} {column} caseless" ON "{name}" ("{column}" COLLATE NOCASE)')
    return with_notation(table, raw.as_sample(first))
