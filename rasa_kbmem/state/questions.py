"""Understands a message that is about certain rows: it picks one, takes one, or asks about some."""

from collections.abc import Sequence

from rasa_kbmem.parse import ACCEPT, ASK, COUNT, LIST, NEXT, PICK, RANKING_ROLES, REFUSE, SEARCH, SEARCHING
from rasa_kbmem.schema.query import Clause
from rasa_kbmem.schema.tables import Row
from rasa_kbmem.state.constraints import TESTING_ROLES
from rasa_kbmem.state.message import Message
from rasa_kbmem.state.references import best_of, choices_of, fitting, rows_of
from rasa_kbmem.state.understanding import ASK_WHICH, UNCLEAR, Doubt, Understanding


def as_question(message: Message) -> Understanding | None:
    """None if the message is about no certain row."""
    if _is_about_pointers(message):
        return _about_pointers(message)
    return _best_of_list(message) or _about_shown_rows(message)


def _is_about_pointers(message: Message) -> bool:
    """Whether it is about the rows that it points at, and not a search that mentions them."""
    act, pointers = message.act, message.pointers
    if not pointers or (len(pointers) == 1 and message.having("less", "more") and act != ASK):
        return False
    if act not in (*SEARCHING, NEXT, REFUSE) or (len(pointers) > 1 and message.having(*RANKING_ROLES)):
        return True
    if pointers != message.names:
        return act in (SEARCH, NEXT)
    if act != SEARCH or len(pointers) > 1 or message.having(*TESTING_ROLES, *RANKING_ROLES):
        return False
    return len(rows_of(message.state, pointers[0].reading, ())) == 1


def _about_pointers(message: Message) -> Understanding:
    state, act, rankings = message.state, message.act, message.having(*RANKING_ROLES)
    # In 'the second one, the Albatross', the name is the surer.
    is_single = act == ACCEPT or not (act == ASK or rankings)
    pointers = message.names if message.names and is_single else message.pointers
    found = [rows_of(state, each.reading, message.tests) for each in pointers]
    for each, rows in zip(pointers, found, strict=True):
        if len(rows) > 1:
            message.doubts.append(Doubt(ASK_WHICH, (each.span,), choices_of(state, rows)))
    rows = list(dict.fromkeys(each[0] for each in found)) if all(len(each) == 1 for each in found) else []
    if len(rows) == 1 and message.having("less", "more") and message.has("pronouns") and state.focus.row:
        rows = list(dict.fromkeys([state.focus.row, *rows]))  # 'is it cheaper than the Albatross?'
    if rankings and len(rows) > 1:
        rows, act = best_of(state, rows, rankings[0].reading), ASK
    if act == ACCEPT and len(rows) > 1:
        message.doubts.append(
            Doubt(ASK_WHICH, tuple(each.span for each in pointers), choices_of(state, rows))
        )
    # Outside a question, tests that the rows pass only say which are meant.
    is_description = act != ASK and fitting(state, rows, message.tests) == rows
    return _question(message, act, tuple(rows), () if is_description else message.tests)


def _best_of_list(message: Message) -> Understanding | None:
    results, best = message.state.results, message.having("min", "max")
    is_in_list = results.listed and results.shown[-1] in results.listed
    is_all = best and len(message.own) - len(message.having("ask")) == 1 and message.act not in (LIST, COUNT)
    if (
        is_in_list
        and is_all
        and (message.act in (PICK, ACCEPT) or message.has("among") or not message.has("questions"))
    ):
        rows = best_of(message.state, results.listed, best[0].reading)[:1]
        act = ASK if message.having("ask") else ACCEPT if message.act == ACCEPT else PICK
        return Understanding(message.parse, act=act, asked=message.asked(), rows=tuple(rows))
    return None


def _about_shown_rows(message: Message) -> Understanding | None:
    """If it is about the row in focus, or describes one of those shown."""
    state, act, focus = message.state, message.act, message.state.focus.row
    is_ranking = message.having("min", "max") or (act != ASK and message.having(*RANKING_ROLES))
    if act in (*SEARCHING, NEXT) or is_ranking or message.having("any", "afresh"):
        return None
    if not message.tests:
        return _question(message, act, None, ()) if act in (ASK, PICK) or message.having("ask") else None
    if act == ASK and (not message.having("ask") or (focus and message.has("pronouns"))):
        return _question(message, act, None, message.tests)
    described = fitting(state, state.results.listed or state.results.shown, message.tests)
    if act != REFUSE and (len(described) == 1 or focus in described):
        return _question(message, act, (focus if focus and focus in described else described[0],), ())
    return None


def _question(
    message: Message, act: str, rows: tuple[Row, ...] | None, checks: Sequence[Clause]
) -> Understanding:
    asked = message.asked(*(RANKING_ROLES if act != ACCEPT else ()), "sum", "mean")
    if act == ASK and not (asked or checks) and len(message.said) == len(message.pointers):
        message.doubts.append(Doubt(UNCLEAR))
    act = ASK if asked or checks or message.act == ASK else ACCEPT if act == ACCEPT else PICK
    return Understanding(message.parse, act=act, asked=asked, checks=tuple(checks), rows=rows)
