"""Brings a dialogue state up to date with a database, whose rows may have changed since the last turn."""

from dataclasses import replace

from rasa_kbmem.schema.tables import Row
from rasa_kbmem.state.dialogue_state import DialogueState, Focus
from rasa_kbmem.state.rows import recognise

# Earlier ones are still read again before they are spoken of.
_MOST_ROWS = 50


def renewed(state: DialogueState) -> DialogueState:
    results, focus = state.results, state.focus
    rows = [*results.shown[-_MOST_ROWS:], *focus.namesakes, *filter(None, [focus.row, focus.previous])]
    rows = [row for row in dict.fromkeys(rows) if row.position is not None]
    state.kb.prefetch(rows)
    now = {row: recognise(state, row.table, row.id, state.schema.fingerprint(row)) for row in rows}

    def each(rows: tuple[Row, ...]) -> tuple[Row, ...]:
        return tuple(now.get(row, row) for row in rows)

    in_focus, previous = (row and now.get(row, row) for row in (focus.row, focus.previous))
    # A new ResultSet fetches its rows anew.
    results = replace(results, shown=each(results.shown), listed=each(results.listed))
    return replace(state, results=results, focus=Focus(in_focus, previous, each(focus.namesakes)))
