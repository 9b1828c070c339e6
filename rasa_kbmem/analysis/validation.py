"""Refuses a story whose query, row or value the knowledge base does not have."""

from collections.abc import Iterable

from rasa_kbmem.backends.sql import allows
from rasa_kbmem.dialogue import BotTurn, Dialogue
from rasa_kbmem.errors import KBMemError, suggest
from rasa_kbmem.schema.column import ORDERED, Type
from rasa_kbmem.schema.query import AGGREGATE, TAG_TESTS, Query
from rasa_kbmem.schema.tables import Schema
from rasa_kbmem.schema.values import identity
from rasa_kbmem.state.dialogue_state import DialogueState
from rasa_kbmem.state.rows import find_row, rows_with

_EXAMPLES = {Type.NUMBER: "30", Type.DATE: "2025-03-12", Type.TIME: '"07:00"', Type.WEEKDAY: "Tuesday"}


def check_query(schema: Schema, query: Query) -> None:
    tables = schema.tables
    if query.table is not None and query.table not in tables:
        raise KBMemError(f"there is no table '{query.table}'. {suggest(query.table, tables)}")
    if query.table is None and len(tables) > 1:
        raise KBMemError(f"a query does not say which table it asks. Set kbmem_table. {suggest('', tables)}")
    columns = schema.columns_of(query.table)
    table, query = tables.get(schema.table_name(query.table)), schema.canonical(query)
    for clause in (
        clause for clause in (table.filtering(query) if table else query).clauses if clause.subject
    ):
        name = clause.subject
        if name not in columns:
            raise KBMemError(f"its query asks for '{name}', which is not a column. {suggest(name, columns)}")
        column = columns[name]
        if column.type is Type.NUMBER if clause.column == AGGREGATE else allows(column, clause):
            continue
        problem = f"its query has '{clause.operator}' on '{name}', which is of the type {column.type.value}"
        if column.type in ORDERED and clause.operator not in TAG_TESTS and clause.column != AGGREGATE:
            raise KBMemError(f"{problem}. Write '{clause.value}' as one, such as {_EXAMPLES[column.type]}.")
        needed = Type.TAGS if clause.operator in TAG_TESTS else Type.NUMBER
        raise KBMemError(
            f"{problem}. If that is wrong, add to config.yml: "
            f"`columns: {{{name}: {{type: {needed.value}}}}}`."
        )


def check_rows(state: DialogueState, table: str | None, names: Iterable[str]) -> None:
    for name in names:
        if find_row(state, table, name) is None:
            raise KBMemError(
                f"'{name}' is not the id or name of a row in the knowledge base or in the story's "
                "kbmem_results. Correct it, or add the row."
            )


def check_value(state: DialogueState, dialogue: Dialogue, turn: BotTurn, column: str) -> None:
    value = turn.values[column]
    if not (
        state.kb.has(column, value)
        or next(rows_with(state, {column: value}), None)
        or dialogue.has_typed(value)
        or identity(value) in (identity(c.value) for c in dialogue.conditions)
    ):
        raise KBMemError(
            f"'{turn.action}' says kb_{column} = '{value}', which is in neither the knowledge base, the "
            "story's rows nor its dialogue. Correct the value, or add its row to the knowledge base "
            "or to the story's kbmem_results."
        )
