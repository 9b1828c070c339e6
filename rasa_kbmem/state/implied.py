"""Spells out what a story's bot turn leaves implied."""

from dataclasses import replace

from rasa_kbmem.dialogue import BotTurn
from rasa_kbmem.state.dialogue_state import DialogueState
from rasa_kbmem.state.rows import find_row, rows_in


def spelled_out(state: DialogueState, turn: BotTurn) -> BotTurn:
    """`turn`, which comes next, with its query, its rows' ids and all its values."""
    spec = state.ontology.spec_of(turn.action)
    if not spec:
        return turn
    said = state.constraint_values()
    values = {column: said[column] for column in (*spec.said_columns, *spec.row_columns) if column in said}
    if spec.queries:
        return replace(turn, query=state.query_in(turn), values=values | dict(turn.values))
    rows = rows_in(state, turn)
    if spec.list_length:
        return replace(turn, listed=tuple(row.id for row in rows), values=values | dict(turn.values))
    if rows:
        values |= {column: rows[0].values[column] for column in spec.row_columns if column in rows[0].values}
    # Values alone may fit several rows, so only a row that the story names must be that very one.
    is_named = turn.row is not None or not spec.row_columns
    return replace(turn, row=rows[0].id if rows and is_named else turn.row, values=values | dict(turn.values))


def with_names(state: DialogueState, turn: BotTurn) -> BotTurn:
    """`turn` with its list's rows by name. One that cannot be found stays as it was given."""
    rows = ((find_row(state, turn.table, given), given) for given in turn.listed)
    return replace(turn, listed=tuple(state.schema.name_of(row)[1] if row else given for row, given in rows))
