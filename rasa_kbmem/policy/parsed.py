"""What is left for the pointers to choose once the parser has read a message."""

from collections.abc import Sequence
from dataclasses import replace

from rasa_kbmem.parse import ACCEPT, ASK, NEXT, PICK, REFUSE, SEARCHING
from rasa_kbmem.policy import selectors
from rasa_kbmem.policy.choices import ROW, TABLE, Choice
from rasa_kbmem.policy.options import Option
from rasa_kbmem.schema.column import TEXTUAL
from rasa_kbmem.schema.query import AGGREGATE, Clause
from rasa_kbmem.schema.text import key_of
from rasa_kbmem.state.dialogue_state import DialogueState
from rasa_kbmem.state.edits import LIFT

_OPEN_TABLE_PRIOR = 6.0


def narrowed(choices: Sequence[Choice], state: DialogueState) -> list[Choice]:
    """Without the rows and tables that the message rules out."""
    narrowers = {ROW: _rows, TABLE: _tables}
    return [
        replace(choice, options=narrowers[choice.kind](choice.options, state) or choice.options)
        if choice.kind in narrowers
        else choice
        for choice in choices
    ]


def with_constants(state: DialogueState, table: str | None, constants: Sequence[Clause]) -> list[Clause]:
    """The query that the user has asked for, with what the stories add to it."""
    wanted, edits = state.wanted(table).clauses, state.request.edits
    edited = {AGGREGATE, *(edit.column for edit in edits)}
    lifted = {edit.column for edit in edits if edit.mode == LIFT}
    cued = [c for c in constants if c.column not in edited and c.subject not in lifted and c not in wanted]
    return [*(clause for clause in wanted if all(clause.column != each.column for each in cued)), *cued]


def _rows(options: Sequence[Option], state: DialogueState) -> list[Option]:
    meant = state.understanding if state.request.is_parsed else state.parsed
    if meant is None:
        return list(options)
    if meant.rows is not None or meant.act in (ASK, PICK, ACCEPT):
        return [option for option in options if option.outcome.family == selectors.FOCUS]
    is_new = meant.act in (*SEARCHING, NEXT, REFUSE)
    return [option for option in options if not is_new or option.outcome.family == selectors.NEXT]


def _tables(options: Sequence[Option], state: DialogueState) -> list[Option]:
    if state.parsed and state.parsed.table:
        return [option for option in options if option.outcome == state.parsed.table]
    if not state.request.is_parsed:
        return list(options)
    clauses = [clause for edit in state.request.edits for clause in edit.clauses if clause.subject]
    able = [o for o in options if all(c.subject in state.schema.columns_of(o.outcome) for c in clauses)]
    having = [o for o in able if all(_has_value(state, o.outcome, clause) for clause in clauses)] or able
    # A table that the user names has a prior already, and is beyond doubt.
    return [option for option in able if option.prior] or [
        replace(option, prior=_OPEN_TABLE_PRIOR * (option.outcome == state.results.table))
        for option in having
    ]


def _has_value(state: DialogueState, table: str, clause: Clause) -> bool:
    stored = state.kb.tables.get(table)
    if stored is None or clause.operator != "eq" or stored.schema.columns[clause.column].type not in TEXTUAL:
        return True
    return stored.values[clause.column].get(key_of(clause.value)) is not None
