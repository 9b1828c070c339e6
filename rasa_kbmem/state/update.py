"""The dialogue state tracker: one function from a state and a step to the next state."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from rasa_kbmem.backends.table import PAGE
from rasa_kbmem.dialogue import OWNING_UP, BotTurn, Step, UserTurn
from rasa_kbmem.nlu.frame import NUMBER, ORDINAL, Mention
from rasa_kbmem.schema.query import Query, Results
from rasa_kbmem.schema.tables import Row
from rasa_kbmem.schema.text import key_of
from rasa_kbmem.state.dialogue_state import DialogueState, Focus, Heard, Request
from rasa_kbmem.state.edits import AFRESH
from rasa_kbmem.state.interpretation import interpret
from rasa_kbmem.state.result_set import ResultSet
from rasa_kbmem.state.rows import find_row, is_described, rows_in, rows_named


def update(state: DialogueState, step: Step) -> DialogueState:
    state = _hear(state, step.turn) if isinstance(step.turn, UserTurn) else _act(state, step.turn)
    if step.collected:
        state = _remember(state, state.extractor.extract(UserTurn(entities=step.collected)).mentions)
    if step.results is not None:
        state = _take_results(state, step.results)
    if step.status is not None:
        state = _with(state, results=replace(state.results, given_status=step.status))
    return _with(state, length=state.length + 1, facts=step.facts, slots=step.slots)


def _hear(state: DialogueState, turn: UserTurn) -> DialogueState:
    frame, request, results = state.frame_of(turn), state.request, state.results
    meant = frame.parse and interpret(state, frame.parse, turn.text or "", turn.intent)
    if state.owned_up and frame.parse:
        frame = replace(frame, is_taught=False)  # no story has the bot's question
    # A new intent is a new subject, so what the words before it called for has lapsed.
    is_same_subject = not turn.intent or f"/{turn.intent}" in request.cues or results.query is None
    cues = frame.cues | frame.pairs | (request.cues if is_same_subject else frozenset())
    edits = meant.edits if meant and not (meant.doubt and not frame.is_taught) else ()
    is_parsed = request.is_parsed or bool(edits and not frame.is_taught)
    if not frame.is_taught and any(edit.mode == AFRESH for edit in edits):
        request = Request()
    is_request = (is_parsed and edits) or any(mention.is_constraint for mention in frame.mentions)
    if results.query and not request.queries and is_request:
        results = replace(results, is_stale=True)
    if meant and not frame.is_taught:
        focus = state.focus if meant.rows is None else _turn_to(state.focus, meant.rows[-1:])
    else:
        focus = _focus_after(state, frame.mentions) if frame.mentions else state.focus
    request = Request(request.heard, cues, request.queries, request.edits + edits, is_parsed)
    state = _with(state, frame=frame, latest=(), request=request, results=results, focus=focus)
    if frame.mentions:
        state = _remember(state, frame.mentions)
        state = _with(state, latest=state.history.heard[-len(frame.mentions) :])
    return _with(state, understanding=meant, owned_up=None) if meant or state.understanding else state


def _remember(state: DialogueState, mentions: Sequence[Mention]) -> DialogueState:
    request, history = state.request, state.history
    heard = tuple(Heard(at, state.length, mention) for at, mention in enumerate(mentions, len(history.heard)))
    return _with(
        state,
        request=replace(request, heard=request.heard + heard),
        history=replace(history, heard=history.heard + heard),
    )


def _focus_after(state: DialogueState, mentions: Sequence[Mention]) -> Focus:
    """A message picks a row by its name, by its place, or by what tells it from its namesakes."""
    constraints = [mention for mention in mentions if mention.is_constraint]
    names = [mention for mention in mentions if mention.names_row]
    ordinals = [mention for mention in mentions if mention.column == ORDINAL]
    if names:
        rows = rows_named(state, names[-1], constraints)
        return replace(_turn_to(state.focus, rows), namesakes=tuple(rows) if len(rows) > 1 else ())
    if ordinals and state.results.shown:
        row = state.results.row_at(int(ordinals[-1].value))
        return _turn_to(state.focus, [row] if row else [])
    if state.focus.namesakes and constraints:
        return _turn_to(
            state.focus, [r for r in state.focus.namesakes if is_described(state, r, constraints)]
        )
    return state.focus


def _turn_to(focus: Focus, rows: Sequence[Row]) -> Focus:
    """No row is in focus unless there is exactly one."""
    row = rows[0] if len(rows) == 1 else None
    return Focus(row, focus.previous if focus.row in (None, row) else focus.row)


def _act(state: DialogueState, turn: BotTurn) -> DialogueState:
    spec = state.ontology.spec_of(turn.action)
    if turn.action.startswith(OWNING_UP):
        return _with(state, owned_up=state.understanding)
    if state.latest and not state.latest[0].answered_by:
        answered = {
            each.index: Heard(each.index, each.step, each.mention, turn.action) for each in state.latest
        }
        heard = tuple(answered.get(each.index, each) for each in state.request.heard)
        state = _with(state, latest=tuple(answered.values()), request=replace(state.request, heard=heard))
    if turn.query is not None or spec.queries:
        state = _ask(state, state.query_in(turn))
    elif turn.listed or turn.row is not None or spec.needs_rows:
        rows, results = tuple(rows_in(state, turn)), state.results
        listed = rows if turn.listed or spec.list_length else results.listed
        results = replace(results, shown=tuple(dict.fromkeys(results.shown + rows)), listed=listed)
        state = _with(state, results=results, focus=_turn_to(state.focus, rows))
    if state.request.queries and turn.action in state.ontology.request_ends:
        return _with(state, request=Request())
    if spec.acts_on_row and not spec.said_columns:
        # The message's words and numbers were about a row, and are no part of the request.
        spent = [
            each for each in state.latest if each.mention.column == NUMBER and not state.is_queried(each)
        ]
        heard = tuple(each for each in state.request.heard if each not in spent)
        return _with(state, request=replace(state.request, heard=heard, cues=frozenset()))
    return state


def _ask(state: DialogueState, query: Query) -> DialogueState:
    table, request = state.schema.table_name(query.table), state.request
    longest = max(state.ontology.longest_list, state.understanding.size if state.understanding else 0)
    return _with(
        state,
        request=Request(request.heard, frozenset(), {**request.queries, table: query}, (), request.is_parsed),
        results=ResultSet(
            table, query.filled_from(state.slots), state.kb.tables.get(table), page=max(PAGE, 2 * longest + 2)
        ),
        focus=_turn_to(state.focus, []),
        history=replace(state.history, queried_at=state.length),
    )


def _take_results(state: DialogueState, given: Results) -> DialogueState:
    schema, query = state.schema, state.results.query
    table = state.results.table or schema.table_name(None)
    whole = [schema.row_from(table, values) for values in given.whole_rows]
    if whole:
        # Taken out first, since an equal key would keep the older values.
        rows = {row: row for row in state.history.rows if row not in whole} | {row: row for row in whole}
        names = (name for name in map(schema.name_of, whole) if not state.kb.links(key_of(name[1])))
        history = replace(
            state.history, rows=rows, names=tuple(dict.fromkeys([*state.history.names, *names]))
        )
        state = _with(state, history=history)
    stored = state.kb.tables.get(table)
    if query and stored and given.ids and len(given.rows) < given.count:
        return _with(state, results=ResultSet(table, query, stored, page=state.results.page))
    by_id = filter(None, (find_row(state, table, name) for name in given.ids))
    fitting = [
        row for row in by_id if row.position is None or not (query and stored) or stored.fits(row, query)
    ]
    return _with(state, results=ResultSet(table, query, given=given, given_rows=(*whole, *fitting)))


def _with(state: DialogueState, **changes: Any) -> DialogueState:
    """dataclasses.replace, without its checks, which took a sixth of the time to prepare stories."""
    changed = object.__new__(DialogueState)
    vars(changed).update(vars(state), **changes)
    return changed
