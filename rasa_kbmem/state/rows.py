"""Works out which rows a bot turn or a user's words refer to."""

from collections.abc import Iterator, Mapping, Sequence

from rasa_kbmem.backends.knowledge_base import MOST_NAMESAKES
from rasa_kbmem.dialogue import BotTurn
from rasa_kbmem.nlu.frame import Mention
from rasa_kbmem.schema.query import Clause, Query
from rasa_kbmem.schema.tables import Fingerprint, Row
from rasa_kbmem.schema.values import identity
from rasa_kbmem.state.dialogue_state import DialogueState


def rows_in(state: DialogueState, turn: BotTurn) -> Sequence[Row]:
    """The rows that a turn lists, or the one that it speaks of or acts on."""
    spec = state.ontology.spec_of(turn.action)
    ids = turn.listed or (() if turn.row is None or spec.list_length else (turn.row,))
    if turn.fingerprints:
        return [recognise(state, turn.table, *each) for each in zip(ids, turn.fingerprints, strict=True)]
    if ids:
        return [find_row(state, turn.table, name) or Row("", name, {}, is_gone=True) for name in ids]
    if spec.list_length:
        return state.results.fresh[: spec.list_length]
    values = {column: value for column, value in turn.values.items() if column not in spec.said_columns}
    row = spec.acts_on_row and (
        next(rows_with(state, values, turn.table), None) if values else state.focus.row
    )
    return [row] if row else []


def find_row(state: DialogueState, table: str | None, id_or_name: str) -> Row | None:
    """Of several rows with that name, one among the results."""
    tables = [table] if table else list(dict.fromkeys([state.results.table, *state.kb.tables]))
    given = state.history.rows
    if row := next(filter(None, (given.get(Row(name, id_or_name, {})) for name in tables)), None):
        return row
    rows = state.kb.rows_called(tables, id_or_name)
    if len(rows) == 1 and rows[0].id == id_or_name:
        return rows[0]
    rows += [row for row in given if identity(state.schema.name_of(row)[1]) == identity(id_or_name)]
    return next(filter(state.results.has, rows), next(iter(rows), None))


def rows_with(state: DialogueState, values: Mapping[str, str], table: str | None = None) -> Iterator[Row]:
    """The rows that have all of `values`, those nearest to the conversation first."""
    results = state.results

    def candidates() -> Iterator[Row | None]:
        yield from (state.focus.row, *results.fresh, *results.shown)
        if results.source and results.query and not results.is_complete:
            # They go in a query of their own, in which another `eq` is not an alternative.
            tests = (c for c in results.query.conditions if c.column not in values)
            query = Query((*tests, *(Clause(column, "eq", value) for column, value in values.items())))
            yield from filter(results.has, results.source.rows(query, MOST_NAMESAKES))
        yield from state.history.rows.values()
        for stored in state.kb.tables.values():
            for column in (column for column in values if column in stored.schema.identifying):
                yield from stored.rows_with(column, values[column], MOST_NAMESAKES)

    for row in candidates():
        if row and table in (None, row.table) and all(map(row.has, values, values.values())):
            yield row


def rows_named(state: DialogueState, name: Mention, constraints: Sequence[Mention]) -> list[Row]:
    """Namesakes are told apart by the rest of the message, and then by what the user has seen."""
    rows = list(dict.fromkeys(rows_with(state, {name.column: name.value})))
    others = [mention for mention in constraints if mention.first != name.first]
    return nearest(state, [row for row in rows if is_described(state, row, others)] or rows)


def nearest(state: DialogueState, rows: list[Row]) -> list[Row]:
    """Those of them that the conversation is nearest to."""
    for near in ([state.focus.row], state.results.listed, state.results.shown):
        rows = [row for row in rows if row in near] or rows
    return (list(filter(state.results.has, rows)) or rows) if len(rows) > 1 else rows


def is_described(state: DialogueState, row: Row, mentions: Sequence[Mention]) -> bool:
    columns = state.schema.columns
    return all(
        m.column in row.values and columns[m.column].holds(row.values[m.column], m.value) for m in mentions
    )


def rows_at_hand(state: DialogueState) -> list[Row]:
    """Those found, and those named."""
    named = [state.focus.row] if state.focus.row else state.focus.namesakes
    return [row for row in dict.fromkeys([*state.results.with_extremes(), *named]) if not row.is_gone]


def recognise(state: DialogueState, table: str | None, row_id: str, recorded: Fingerprint) -> Row:
    """The row that the bot once spoke of. Since then it may have been edited, renumbered or deleted."""
    schema, stored = state.schema, state.kb.table(table)
    if given := state.history.rows.get(Row(schema.table_name(table), row_id, {})):
        return given
    # A database finds a row quickest by its key. A file's is found as quickly by its name, below.
    row = stored and (stored.row(row_id) if state.kb.is_live else stored.recent.get(row_id))
    if row and schema.fingerprint(row) == recorded:
        return row
    column = stored.schema.name_column if stored else ""
    namesakes = stored.rows_with(column, recorded.name, MOST_NAMESAKES) if stored else ()
    unchanged = [row for row in namesakes if schema.fingerprint(row) == recorded]
    if len(unchanged) == 1:
        return unchanged[0]
    if (row := stored and stored.row(row_id)) and schema.fingerprint(row).name == recorded.name:
        return row
    return Row(schema.table_name(table), row_id, {column: recorded.name}, is_gone=True)
