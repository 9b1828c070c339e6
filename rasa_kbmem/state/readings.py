"""Settles on a reading for each span of a message, or finds that it cannot."""

from collections import Counter
from dataclasses import replace
from typing import NamedTuple

from rasa_kbmem.parse import CONTEXT, NOTHING, RANKING_ROLES, UNCOVERED_ROLES, Reading, Span
from rasa_kbmem.schema.column import ORDERED, Type
from rasa_kbmem.schema.query import COMPARISONS, ORDER
from rasa_kbmem.schema.values import as_number
from rasa_kbmem.state.dialogue_state import DialogueState


class Thresholds(NamedTuple):
    """They are set on tables that the parser was not trained on, with benchmarks/parser.py."""

    # The least probability at which words are taken to ask for something, and for what no column has.
    meant: float = 0.4
    uncovered: float = 0.4
    # A reading's least share of that probability: to be acted on, and to be asked about.
    sure: float = 0.62
    possible: float = 0.2


THRESHOLDS = Thresholds()


def settled(state: DialogueState, span: Span, least: Thresholds = THRESHOLDS) -> tuple[list[Reading], bool]:
    """The readings to act on and True, or those to ask about and False."""
    totals: Counter[Reading] = Counter()
    for reading in span.readings:
        if reading.role != NOTHING:
            totals.update({_in_context(state, replace(reading, probability=1.0)): reading.probability})
    (best, share), meant = totals.most_common()[0], sum(totals.values())
    if best.role in UNCOVERED_ROLES:
        is_wish = share >= least.uncovered or (meant >= least.sure and any(each.values for each in totals))
        return [best] if is_wish else [], True
    possible = [
        r for r, p in totals.most_common() if p >= least.possible * meant and r.role not in UNCOVERED_ROLES
    ]
    if meant < least.meant:
        return [], True
    if (
        best.role == "ask"
        and sum(p for each, p in totals.items() if each.role == "ask") >= least.sure * meant
    ):
        # It does no harm to tell both facts that were perhaps asked for.
        return [each for each in possible if each.role == "ask"] or [best], True
    if share >= least.sure * meant:
        return [best], True
    if not possible:
        return [Reading("wish")] if meant >= least.uncovered else [], True
    # Of two columns for a number, the one that the user has just been speaking of.
    asked = state.understanding.asked if state.understanding else ()
    spoken_of = [each for each in possible if each.column in [*_ordered_columns(state), *asked][-1:]]
    is_same_test = len({each.role for each in possible}) == 1 < len(possible)
    return (spoken_of[:1], True) if spoken_of and is_same_test else (possible, False)


def _in_context(state: DialogueState, reading: Reading) -> Reading:
    """With the column of the latest constraint, where the message names none."""
    if reading.column != CONTEXT:
        return reading
    clauses = state.wanted_clauses
    if reading.role == "any":
        columns = [clause.subject for clause in clauses if clause.subject]
    elif reading.role == "ask":
        columns = list(state.understanding.asked) if state.understanding else []
    else:
        columns = _ordered_columns(state) if reading.role in RANKING_ROLES else _numbers(state, reading)
    if not columns and reading.role in RANKING_ROLES and state.understanding:
        # 'Anything for less?', just after a question about the rent.
        columns = [name for name in state.understanding.asked if state.schema.columns[name].type in ORDERED]
    if not columns:
        return Reading("wish")
    bounds = [c.operator for c in clauses if c.column == columns[-1] and c.operator in COMPARISONS]
    # 'Make that 40' moves the limit.
    role = bounds[0] if reading.role == "eq" and len(bounds) == 1 else reading.role
    return replace(reading, role=role, column=columns[-1], values=reading.values if role != "any" else ())


def _ordered_columns(state: DialogueState) -> list[str]:
    """Those that the query tests or is sorted by, the latest last."""
    clauses = state.wanted_clauses
    names = (clause.value if clause.column == ORDER else clause.column for clause in clauses)
    return [
        name for name in names if name in state.schema.columns and state.schema.columns[name].type in ORDERED
    ]


def _numbers(state: DialogueState, reading: Reading) -> list[str]:
    """The columns that a bare number could be for, the likeliest last."""
    number = as_number(reading.value) or 0.0
    able = {
        name
        for table in state.kb.tables.values()
        for name, (low, high) in table.ranges.items()
        if table.schema.columns[name].type is Type.NUMBER and low - abs(low) <= number <= high + 2 * abs(high)
    }
    return [name for name in _ordered_columns(state) if name in able] or ([*able] if len(able) == 1 else [])
