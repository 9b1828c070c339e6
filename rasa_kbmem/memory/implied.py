"""Spells out what a story's bot turn leaves implied."""

from dataclasses import replace

from rasa_kbmem.dialogue import BotTurn
from rasa_kbmem.memory.conversation import Conversation


def spelled_out(conversation: Conversation, turn: BotTurn) -> BotTurn:
    """`turn`, which comes next in `conversation`, with its query, its rows' ids and all its values."""
    use = conversation.inventory.use_of(turn.action)
    if not use:
        return turn
    wishes = conversation.wished_values()
    values = {column: wishes[column] for column in (*use.said_columns, *use.row_columns) if column in wishes}
    if use.queries:
        return replace(turn, query=conversation.query_in(turn), values=values | dict(turn.values))
    rows = conversation.rows_in(turn, use)
    if use.list_length:
        return replace(turn, listed=tuple(row.id for row in rows), values=values | dict(turn.values))
    if rows:
        values |= {column: rows[0].values[column] for column in use.row_columns if column in rows[0].values}
    # Values alone may fit several rows, so only a row that the story names must be that very one.
    is_named = turn.row is not None or not use.row_columns
    return replace(turn, row=rows[0].id if rows and is_named else turn.row, values=values | dict(turn.values))


def with_names(conversation: Conversation, turn: BotTurn) -> BotTurn:
    """`turn` with its list's rows by name. One that cannot be found stays as it was given."""
    names = []
    for given in turn.listed:
        row = conversation.findings.find_row(turn.table, given)
        names.append(conversation.reader.name_of(row)[1] if row else given)
    return replace(turn, listed=tuple(names))
