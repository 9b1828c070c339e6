"""Works out which tables hold rows that belong to one user."""

from collections.abc import Mapping
from dataclasses import replace

from rasa_kbmem.errors import KBMemError, suggest
from rasa_kbmem.schema.column import without_key_word
from rasa_kbmem.schema.naming import is_noun_of
from rasa_kbmem.schema.tables import Table


def with_scope(tables: Mapping[str, Table], scope: Mapping[str, str]) -> dict[str, Table]:
    """`scope` has a slot for each 'table.column'. A bare column stands for that of every table."""
    known = {f"{t.name}.{column}": (t, column) for t in tables.values() for column in t.source_columns}
    given: dict[str, dict[str, str]] = {name: {} for name in tables}
    owners: dict[str, dict[str, str]] = {}
    for name, slot in scope.items():
        found = [each for whole, each in known.items() if name in (whole, each[1])]
        if not found:
            raise KBMemError(
                f"`scope:` has '{name}', which is no column that is read. {suggest(name, known)}"
            )
        for table, column in found:
            given[table.name][column] = slot
            if column in table.references:
                # The table of customers is as private as their orders.
                parent, key = table.references[column]
                owners.setdefault(parent, {key: slot})
    scoped = {
        name: replace(table, scope=given[name] or owners.get(name, {})) for name, table in tables.items()
    }
    # An order's items belong to the order's user.
    while reached := {
        name: replace(table, scoped_by=keys)
        for name, table in scoped.items()
        if not table.is_scoped
        and (keys := tuple(key for key, (parent, _) in table.references.items() if scoped[parent].is_scoped))
    }:
        scoped |= reached
    return scoped


def implied_references(tables: Mapping[str, Table], scope: Mapping[str, str]) -> dict[str, str]:
    """Many databases declare no foreign key. An `order_id` must still be as private as `orders`."""
    scoped = (t for t in tables.values() if any({c, f"{t.name}.{c}"} & scope.keys() for c in t.columns))
    names = {name for table in tables.values() for name in table.columns}
    return {
        name: f"{table.name}.{table.key[0]}"
        for table in scoped
        for name in names.difference(table.columns.keys() - {table.key[0]})
        if len(table.key) == 1
        and is_noun_of(name.rpartition("_")[0], table.name)
        and (name == table.key[0] or without_key_word(name) != name)
    }
