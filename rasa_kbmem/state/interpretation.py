"""Works out what a parsed message means, given the conversation so far."""

from dataclasses import replace

from rasa_kbmem.parse import (
    ASK,
    COUNT,
    LIST,
    NEXT,
    OTHER,
    PICK,
    RANKING_ROLES,
    REFUSE,
    SEARCH,
    SEARCHING,
    WAIT,
    Parse,
)
from rasa_kbmem.schema.query import AGGREGATE, Clause
from rasa_kbmem.state.answers import completed
from rasa_kbmem.state.constraints import edits_in, reversed_ends, tests_in
from rasa_kbmem.state.dialogue_state import DialogueState
from rasa_kbmem.state.edits import AFRESH, Edit, edited
from rasa_kbmem.state.message import Message
from rasa_kbmem.state.questions import as_question
from rasa_kbmem.state.references import rows_of
from rasa_kbmem.state.subject import with_subject
from rasa_kbmem.state.understanding import CANNOT_FIND, CANNOT_TELL, CANNOT_USE, UNCLEAR, Doubt, Understanding

_LONGEST_LIST = 25
_SHORT_MESSAGE = 5  # words


def interpret(state: DialogueState, parse: Parse, text: str, intent: str | None) -> Understanding:
    """`state` is the one before the message."""
    earlier, is_act = state.owned_up, intent == parse.act
    if earlier and (whole := completed(earlier, parse, text)):
        if whole.act != WAIT:
            text, intent = earlier.text, earlier.intent
        parse, table, earlier = whole, earlier.table, None
    else:
        parse, table = with_subject(state, parse, text)
    found = replace(_understood(Message(state, parse, text)), table=table)
    if earlier and earlier.act in SEARCHING and found.act in SEARCHING:
        # What was understood of that request still holds.
        kept = (edit for edit in earlier.edits if edit.column != AGGREGATE)
        found = replace(found, edits=(*kept, *found.edits))
    # An intent that is the parser's act follows it.
    intents = state.ontology.intents
    follows = is_act and intent in intents and (found.act in intents or found.act == WAIT)
    return replace(found, text=text, intent=found.act if follows else intent)


def _understood(message: Message) -> Understanding:
    if message.act in (OTHER, WAIT):
        return Understanding(message.parse, act=message.act)
    found = as_question(message) or _as_search(message)
    unknown, wishes = ([e for e in message.said if e.reading.role == role] for role in ("unknown", "wish"))
    if any(message.state.kb.identifies(each.reading.column) for each in unknown):
        found = replace(found, rows=())  # or a later 'yes' would take the row from before
    if unknown or wishes:
        kind = CANNOT_FIND if unknown else CANNOT_TELL if found.act == ASK else CANNOT_USE
        return replace(found, doubt=Doubt(kind, tuple(each.span for each in unknown or wishes)))
    return replace(found, doubt=next(iter(message.doubts), None))


def _as_search(message: Message) -> Understanding:
    """A search, or a message that asks for nothing new."""
    state, act, edits = message.state, message.act, _edits(message)
    query, schema = None if state.results.is_stale else state.results.query, state.schema
    is_indifferent = message.has("anything") and len(message.text.split()) <= _SHORT_MESSAGE
    if message.having("sum", "mean"):
        act = COUNT
    elif act == COUNT:
        edits += (Edit(AGGREGATE, (Clause(AGGREGATE, COUNT, ""),)),)
    elif (
        act in (NEXT, REFUSE)
        and query
        and edited(query, edits, schema).keys == edited(query, (), schema).keys
    ):
        edits = ()
    elif act != LIST and (edits or act == NEXT):
        act = SEARCH
    elif act == SEARCH and any(each.reading.column in schema.unstored for each in message.said):
        act = PICK if state.focus.row else SEARCH
    elif act == SEARCH and not (message.doubts or message.said or (is_indifferent and not query)):
        message.doubts.append(Doubt(UNCLEAR))
    sizes = [int(each.reading.value or 0) for each in message.said if each.reading.role == "size"]
    size = min(max(sizes, default=0), _LONGEST_LIST)
    return Understanding(
        message.parse,
        act=LIST if act == SEARCH and size > 1 else act,
        edits=edits,
        asked=message.asked(*RANKING_ROLES) if act == SEARCH else (),
        size=size,
    )


def _edits(message: Message) -> tuple[Edit, ...]:
    state, tests, rows = message.state, message.tests, []
    if message.having("less", "more"):
        rows = [row for each in message.pointers for row in rows_of(state, each.reading, ())]
    elif message.act in SEARCHING:
        tests = [*tests, *tests_in(state, message.names)[0]]
    if not tests and message.has("reversals"):
        tests = reversed_ends(state)
    reference = rows or ([state.focus.row] if state.focus.row else state.results.listed)
    edits = tuple(edits_in(state, message.own, tests, reference, message.has("replacing")))
    return (Edit("", (), AFRESH), *edits) if edits and message.has("restarts") else edits
