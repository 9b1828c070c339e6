"""Gives each table the columns of the rows that its foreign keys point to."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from rasa_kbmem.errors import KBMemError, suggest
from rasa_kbmem.schema.column import Column, Type, without_key_word
from rasa_kbmem.schema.tables import Table

_MOST_STEPS = 2

# For a table and a column: the 'table.column' that it points to, if any, and whether config.yml says so.
Declared = Mapping[tuple[str, str], tuple[str | None, bool]]


def with_joins(tables: Mapping[str, Table], declared: Declared) -> dict[str, Table]:
    """A database's foreign key to a table that is not read stays a plain column."""
    known = [f"{table.name}.{column}" for table in tables.values() for column in table.source_columns]
    references: dict[str, dict[str, list[str]]] = {name: {} for name in tables}
    for (name, key), (target, is_given) in declared.items():
        if target in known and target != f"{name}.{key}":
            references[name][key] = target.split(".")
        elif target and is_given and target not in known:
            raise KBMemError(
                f"`columns:` {key} references '{target}', which is not read. {suggest(target, known)}"
            )
    plain = {name: _with_references(table, references[name]) for name, table in tables.items()}
    joined = {}
    for name, table in plain.items():
        columns = dict(table.columns)
        for column in _reached(plain, table, (), ""):
            if column.is_foreign_key:
                own = columns[column.name]
                columns[own.name] = replace(column, words=own.words, identifies=own.name == table.name_column)
            else:
                columns.setdefault(column.name, column)
        joined[name] = replace(table, columns=columns)
    return joined


def _with_references(table: Table, references: Mapping[str, list[str]]) -> Table:
    """A row that only links two others is called by the second, as an order's item is by its product."""
    is_link = table.name_column in table.key and set(table.key) <= set(references)
    return replace(table, references=references, name_column=table.key[-1] if is_link else table.name_column)


def _reached(
    tables: Mapping[str, Table], table: Table, path: tuple[str, ...], prefix: str
) -> Iterator[Column]:
    """`department.floor` is called department_floor."""
    for key, (parent_name, target) in table.references.items() if len(path) < _MOST_STEPS else ():
        parent, role, steps = tables[parent_name], f"{prefix}{without_key_word(key)}_", (*path, key)
        for name, column in parent.columns.items():
            if name == parent.name_column or not (name == target or name in parent.references):
                yield replace(
                    column,
                    name=prefix + key if name == parent.name_column else role + name,
                    type=Type.CATEGORY if column.type is Type.NAME else column.type,
                    identifies=False,
                    parts=(),
                    path=steps,
                    source=name,
                )
        yield from _reached(tables, parent, steps, role)
