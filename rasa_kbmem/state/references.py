"""Finds the rows that a parsed message points at: by name, by place, or by what they are like."""

from collections.abc import Sequence

from rasa_kbmem.backends.knowledge_base import MOST_NAMESAKES
from rasa_kbmem.parse import LOWER_ROLES, PLACE_ROLES, Reading
from rasa_kbmem.schema.query import Clause, Query
from rasa_kbmem.schema.tables import Row
from rasa_kbmem.state.dialogue_state import DialogueState
from rasa_kbmem.state.result_set import rank_by
from rasa_kbmem.state.rows import find_row, nearest, rows_with
from rasa_kbmem.state.understanding import Choice

# The role of a reading whose column is a table and whose value is a row's id.
ROW = "row"
# That of one whose column is a scoped table, and that means any of the user's rows there.
OWN = "own"


def is_pointer(state: DialogueState, reading: Reading) -> bool:
    is_name = reading.role in ("eq", "also") and state.kb.identifies(reading.column)
    return is_name or reading.role in (*PLACE_ROLES, ROW, OWN)


def rows_of(state: DialogueState, reading: Reading, tests: Sequence[Clause]) -> list[Row]:
    """All that a pointer could mean. The rest of the message, and what the user has seen, narrow them."""
    results = state.results
    if reading.role == ROW:
        found = [find_row(state, reading.column, reading.value)]
    elif reading.role == OWN:
        found = [*state.kb.tables[reading.column].rows(Query(), MOST_NAMESAKES)]
    elif reading.role == "previous":
        found = [state.focus.previous]
    elif reading.role == "last":
        found = [*(results.listed or results.shown)[-1:]]
    elif reading.role == "place":
        found = [results.row_at(int(reading.value or 0))]
    elif reading.is_part:
        query = Query((Clause(reading.column, "has", reading.value),))
        found = [row for table in state.kb.tables.values() for row in table.rows(query, MOST_NAMESAKES)]
    else:
        found = [row for value in reading.values for row in rows_with(state, {reading.column: value})]
    rows = list(dict.fromkeys(filter(None, found)))
    if reading.role == OWN and len(rows) > 1:
        # 'Has my order shipped?' is not about whichever order has.
        return [row for row in rows if row == state.focus.row] or rows
    return nearest(state, fitting(state, rows, tests) or rows) if len(rows) > 1 else rows


def fitting(state: DialogueState, rows: Sequence[Row], tests: Sequence[Clause]) -> list[Row]:
    return [row for row in rows if state.kb.fits(row, Query(tuple(tests)))] if tests else list(rows)


def best_of(state: DialogueState, rows: Sequence[Row], reading: Reading) -> list[Row]:
    """Several, if they tie. If one has no value, nobody can tell, and all are returned."""
    rank = rank_by(state.schema.columns[reading.column], "asc" if reading.role in LOWER_ROLES else "desc")
    ranks = list(map(rank, rows))
    if float("inf") in ranks and len(rows) == 2:
        return list(rows)
    return [row for row, each in zip(rows, ranks, strict=True) if each == min(ranks)]


def choices_of(state: DialogueState, rows: Sequence[Row]) -> tuple[Choice, ...]:
    """Namesakes are told apart by the column in which they differ most."""
    names = [state.schema.name_of(row)[1] for row in rows]
    columns = [name for name in rows[0].values if name not in state.schema.tables[rows[0].table].key] or [
        *rows[0].values
    ]
    column = max(columns, key=lambda name: len({row.values.get(name) for row in rows}))
    labels = (
        name
        if names.count(name) == 1
        else f"{name} ({state.schema.columns[column].label} {row.values.get(column, '?')})"
        for name, row in zip(names, rows, strict=True)
    )
    return tuple(
        Choice(label, Reading(ROW, row.table, (row.id,))) for label, row in zip(labels, rows, strict=True)
    )
