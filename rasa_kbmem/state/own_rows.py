"""Reads 'my order' and 'order 17' in a table whose rows all belong to the user.

The parser knows only the values of this user's rows, and so needs more help here.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from rasa_kbmem.nlu.english import PHRASES, alternatives, has_phrase, kinds, split_words, stem
from rasa_kbmem.nlu.language import COMMON, language
from rasa_kbmem.parse import (
    ASK,
    COUNT,
    LIST,
    PICK,
    RANKING_ROLES,
    SEARCH,
    UNCOVERED_ROLES,
    Parse,
    Reading,
    Span,
)
from rasa_kbmem.schema.column import Type
from rasa_kbmem.schema.naming import noun_of
from rasa_kbmem.schema.tables import Table
from rasa_kbmem.state.dialogue_state import DialogueState
from rasa_kbmem.state.readings import settled
from rasa_kbmem.state.references import OWN, is_pointer, rows_of

_NUMBER = rf"(?: (?:{alternatives(PHRASES['numbering'])})\.?)?[ #:]+([a-z-]*\d[\w-]*)"
_CODE = re.compile(r"\b[A-Za-z-]*\d{4}[\w-]*")
_PROGRESS = re.compile(rf"\b({alternatives(PHRASES['progress'])})\b", re.I)


def with_numbered_rows(state: DialogueState, parse: Parse, text: str) -> Parse:
    """The 17 of 'order 17' is an order's name. If it is none of the user's, that must not be passed over."""
    spans = list(parse.spans)
    for table in (table for table in state.kb.tables.values() if table.schema.is_scoped):
        for found in re.finditer(rf"\b{noun_of(table.name)}{_NUMBER}", text, re.I):
            (start, end), name = found.span(1), found[1]
            others = [span for span in spans if span.end <= start or end <= span.start]
            columns = [column for column in table.schema.identifying if table.rows_with(column, name, 1)]
            reading = (
                Reading("eq", columns[0], (name,))
                if columns
                else Reading("unknown", table.schema.name_column)
            )
            if columns or not any(_is_sure(state, span) for span in spans if span not in others):
                spans = [*others, Span(name, start, end, (reading,))]
    return replace(parse, spans=tuple(sorted(spans, key=lambda span: span.start)))


def with_own_rows(state: DialogueState, parse: Parse, text: str, table: Table) -> Parse:
    """'My order' points at the user's rows, as a name that they all had would."""
    spans = [span for span in parse.spans if settled(state, span)[0]]
    spans = list(_as_questions(state, spans, text, table)) if parse.act == ASK else spans
    # A code that is in none of the user's rows means another row than 'my order'.
    spans += [
        Span(code[0], *code.span(), (Reading("unknown", table.name_column),))
        for code in _CODE.finditer(text)
        if parse.act in (ASK, PICK) and not any(s.start < code.end() and code.start() < s.end for s in spans)
    ]
    readings, noun = [span.best for span in spans], _noun_in(text, table)
    pointers = [reading for reading in readings if is_pointer(state, reading)]
    act = PICK if parse.act == ASK and pointers and pointers == readings else parse.act
    parse, only_asks = replace(parse, act=act, spans=tuple(spans)), all(r.role == "ask" for r in readings)
    is_question = act in (ASK, PICK) or (act == SEARCH and only_asks)
    is_open = not (pointers or any(reading.role in RANKING_ROLES for reading in readings))
    if noun is None or not (is_question and is_open) or has_phrase(text, "others"):
        return parse
    if _is_plural(split_words(noun.words)[0][-1]):
        if not readings:
            return replace(parse, act=LIST)
        column = table.columns.get(readings[0].column)
        if only_asks and column and column.type is Type.NUMBER and has_phrase(text, "totals"):
            return replace(
                parse, act=COUNT, spans=(replace(spans[0], readings=(Reading("sum", column.name),)),)
            )
    noun = noun if rows_of(state, noun.best, ()) else replace(noun, readings=(Reading("unknown"),))
    return replace(parse, act=ASK if readings else PICK, spans=(*spans, noun))


def _as_questions(state: DialogueState, spans: Sequence[Span], text: str, table: Table) -> Iterator[Span]:
    """In 'has it shipped?', none of the user's rows may have that value. The row's own status answers it."""
    status = next((c for c in table.columns if stem(c.rpartition("_")[2]) in kinds()["status"].headers), None)
    # 'When was it shipped?' asks for more than that.
    progress = _PROGRESS.search(text) if status and not has_phrase(text, "open_questions") else None
    for span in spans:
        best = span.best
        if best.role == "unknown" and best.column in table.columns and best.column not in table.identifying:
            yield replace(span, readings=(Reading("ask", best.column),))
        elif not (progress and _is_only_about_progress(span)) or _is_sure(state, span):
            yield span
    if status and progress and not any(span.best.column == status for span in spans if _is_sure(state, span)):
        yield Span(progress[0], *progress.span(), (Reading("ask", status),))


def _is_only_about_progress(span: Span) -> bool:
    rest, found = _PROGRESS.subn("", span.words)
    return found > 0 and all(w.isalpha() and language("en").zipf(w) >= COMMON for w in split_words(rest)[0])


def _is_sure(state: DialogueState, span: Span) -> bool:
    readings, is_sure = settled(state, span)
    return is_sure and any(reading.role not in UNCOVERED_ROLES for reading in readings)


def _is_plural(word: str) -> bool:
    return word.endswith("s") and stem(word) == stem(word.removesuffix("s")) != word


def _noun_in(text: str, table: Table) -> Span | None:
    """The word for the table's rows with any 'my' before it, or else a 'my' alone."""
    words, places = split_words(text)
    owning = [at for at, word in enumerate(words) if word in PHRASES["possessives"]]
    nouns = [at for at, word in enumerate(words) if stem(word) == stem(noun_of(table.name))]
    if not (nouns or owning):
        return None
    last = (nouns or owning)[0]
    start, end = places[last - (last - 1 in owning)][0], places[last][1]
    return Span(text[start:end], start, end, (Reading(OWN, table.name),))
