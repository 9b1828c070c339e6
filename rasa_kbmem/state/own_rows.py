"""Reads 'my order' in a table whose rows all belong to the user."""

from dataclasses import replace

from rasa_kbmem.nlu.english import PHRASES, has_phrase, split_words, stem
from rasa_kbmem.parse import ASK, COUNT, LIST, PICK, RANKING_ROLES, SEARCH, Parse, Reading, Span
from rasa_kbmem.schema.column import Type
from rasa_kbmem.schema.tables import Table
from rasa_kbmem.state.dialogue_state import DialogueState
from rasa_kbmem.state.references import OWN, is_pointer, rows_of


def with_own_rows(state: DialogueState, parse: Parse, text: str, table: Table) -> Parse:
    """'My order' points at the user's rows, as a name that they all had would."""
    if parse.act == ASK:
        parse = replace(parse, spans=tuple(_as_question(span, table) for span in parse.spans))
    readings, noun = [span.best for span in parse.spans], _noun_in(text, table)
    only_asks = all(reading.role == "ask" for reading in readings)
    if (
        noun is None
        or not (parse.act in (ASK, PICK) or (parse.act == SEARCH and only_asks))
        or any(is_pointer(state, reading) or reading.role in RANKING_ROLES for reading in readings)
        or has_phrase(text, "others")
    ):
        return parse
    if _is_plural(split_words(noun.words)[0][-1]):
        if not readings:
            return replace(parse, act=LIST)
        column = table.columns.get(readings[0].column)
        if only_asks and column and column.type is Type.NUMBER and has_phrase(text, "totals"):
            return replace(
                parse, act=COUNT, spans=(replace(parse.spans[0], readings=(Reading("sum", column.name),)),)
            )
    noun = noun if rows_of(state, noun.best, ()) else replace(noun, readings=(Reading("unknown"),))
    return replace(parse, act=ASK if readings else PICK, spans=(*parse.spans, noun))


def _is_plural(word: str) -> bool:
    return word.endswith("s") and stem(word) == stem(word.removesuffix("s")) != word


def _as_question(span: Span, table: Table) -> Span:
    """In 'has it shipped?', none of the user's rows may have that value. The row's own answers it."""
    best = span.best
    is_open = best.role == "unknown" and best.column in table.columns and best.column not in table.identifying
    return replace(span, readings=(Reading("ask", best.column),)) if is_open else span


def _noun_in(text: str, table: Table) -> Span | None:
    """The word for the table's rows with any 'my' before it, or else a 'my' alone."""
    words, places = split_words(text)
    owning = [at for at, word in enumerate(words) if word in PHRASES["possessives"]]
    nouns = [at for at, word in enumerate(words) if stem(word) == stem(table.name.rpartition("_")[2])]
    if not (nouns or owning):
        return None
    last = (nouns or owning)[0]
    start, end = places[last - (last - 1 in owning)][0], places[last][1]
    return Span(text[start:end], start, end, (Reading(OWN, table.name),))
