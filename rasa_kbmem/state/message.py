"""A parsed message with one reading settled on for each span, sorted by what the readings do."""

from dataclasses import replace

from rasa_kbmem.nlu.english import has_phrase
from rasa_kbmem.parse import (
    ACCEPT,
    ASK,
    COUNT,
    LIST,
    NEXT,
    OTHER,
    PICK,
    PLACE_ROLES,
    SEARCH,
    THANK,
    UNCOVERED_ROLES,
    WAIT,
    Parse,
    Reading,
)
from rasa_kbmem.schema.column import Type
from rasa_kbmem.schema.text import key_of
from rasa_kbmem.state.constraints import Said, tests_in
from rasa_kbmem.state.dialogue_state import DialogueState
from rasa_kbmem.state.readings import settled
from rasa_kbmem.state.references import OWN, ROW, is_pointer
from rasa_kbmem.state.understanding import ASK_WHICH, CANNOT_USE, Choice, Doubt
from rasa_kbmem.state.wording import reading_in_words

_SURE_ACT = 0.8


class Message:
    def __init__(self, state: DialogueState, parse: Parse, text: str) -> None:
        """`state` is the one before the message."""
        self.state, self.parse, self.text = state, parse, text
        # Those who read the message add their own.
        self.doubts: list[Doubt] = []
        self.said: list[Said] = []
        spans = parse.spans if parse.act != OTHER else ()
        # What comes before 'start over' is what the user gives up.
        start = max(
            (at for at, span in enumerate(spans) if span.best.role == "afresh" and spans[at + 1 :]), default=0
        )
        found = {
            at: settled(state, replace(span, readings=tuple(map(self._in_context, span.readings))))
            for at, span in enumerate(spans)
            if at >= start and not (self._is_taken_back(at) or self._is_accounted_for(at))
        }
        for at, (readings, is_sure) in found.items():
            self.said += [Said(at, each, spans[at].follows_or) for each in readings if is_sure]
        for at, (readings, is_sure) in found.items():
            if not is_sure and not any(
                _repeats(each, other.reading) for each in readings for other in self.said
            ):
                choices = tuple(Choice(reading_in_words(each, state.kb), each) for each in readings)
                self.doubts.append(Doubt(ASK_WHICH, (at,), choices))
        self.pointers = [each for each in self.said if is_pointer(state, each.reading)]
        self.names = [each for each in self.pointers if each.reading.role not in (*PLACE_ROLES, ROW, OWN)]
        # Those about the table's columns. An unstored column's value goes to its slot, and nowhere else.
        self.own = [
            each
            for each in self.said
            if each not in self.pointers
            and each.reading.role not in UNCOVERED_ROLES
            and (each.reading.column in state.schema.columns or each.reading.role == "afresh")
        ]
        self.tests, unusable = tests_in(state, self.own)
        self.doubts += [Doubt(CANNOT_USE, tuple(unusable))] if unusable else []
        self.act = self._act()

    def having(self, *roles: str) -> list[Said]:
        return [each for each in self.own if each.reading.role in roles]

    def asked(self, *roles: str) -> tuple[str, ...]:
        """The columns that it asks for, or gives one of the `roles`."""
        return tuple(dict.fromkeys(each.reading.column for each in self.having("ask", *roles)))

    def has(self, phrases: str) -> bool:
        return has_phrase(self.text, phrases)

    def _is_taken_back(self, at: int) -> bool:
        """As 'red' is in 'red, no sorry, blue'."""
        span, *later = self.parse.spans[at:]
        # So is 'dog' in 'the dog stays at home, so pets don't matter', and 'back' in 'back to the second'.
        overruling = {"yes": "any", "previous": "place"}.get(span.best.role)
        if any((each.best.role, each.best.column) == (overruling, span.best.column) for each in later):
            return True
        same = (each for each in later if span.best.values and each.best.column == span.best.column)
        return any(has_phrase(self.text[span.end : each.start], "corrections") for each in same)

    def _is_accounted_for(self, at: int) -> bool:
        """Whether a seeming wish is a phrase such as 'the way back', or the rest of the value before it."""
        span, before = self.parse.spans[at], self.parse.spans[max(0, at - 1) : at]
        letters = key_of(span.words).replace(" ", "")
        is_rest = any(
            span.start - each.end <= 1 and letters in key_of(each.best.value).replace(" ", "")
            for each in before
        )
        return span.best.role in UNCOVERED_ROLES and (is_rest or has_phrase(span.words, "reversals"))

    def _follows_correction(self, reading: Reading) -> bool:
        spans = self.parse.spans
        at = next(at for at, span in enumerate(spans) if reading in span.readings)
        gap = self.text[spans[at - 1].end : spans[at].start] if at else ""
        is_same_column = at > 0 and spans[at - 1].best.column == reading.column
        return is_same_column and has_phrase(gap, "corrections") and "not" not in gap.lower()

    def _in_context(self, reading: Reading) -> Reading:
        state = self.state
        if reading.role == "ne" and self._follows_correction(reading):
            return replace(reading, role="eq")  # 'red, oh no, blue'
        if reading.role == "also" and self.has("substitutions"):
            return replace(reading, role="eq")
        if reading.role == "any" and reading.values and not self.has("negations"):
            is_tested = any(clause.column == reading.column for clause in state.wanted_clauses)
            return reading if is_tested else replace(reading, role="eq")  # 'any red one will do'
        if (
            reading.role == "sum"
            and state.focus.row
            and not self.has("totals")
            and len(self.parse.spans) == 1
        ):
            return replace(reading, role="ask")  # 'how many floors?'
        times = [
            name for name, column in state.schema.columns.items() if column.type in (Type.TIME, Type.DATE)
        ]
        is_end = (reading.role, reading.value) in (("place", "1"), ("last", ""))
        if (
            is_end
            and times
            and self.parse.act == SEARCH
            and (len(self.parse.spans) > 1 or not state.results.shown)
        ):
            return replace(
                reading, role="max" if reading.role == "last" else "min", column=times[0], values=()
            )  # 'the first one to Leeds'
        return reading

    def _act(self) -> str:
        """The parser sees no earlier turn, and so cannot tell some acts apart."""
        act, state = self.parse.act, self.state
        if (
            act in (SEARCH, COUNT)
            and self.own
            and self.own == self.having("ask")
            and (state.focus.row or self.names)
        ):
            return ASK
        if act in (SEARCH, LIST) and self.parse.confidence < _SURE_ACT and self.has("counts"):
            return COUNT
        if act == COUNT and self.tests and not (self.has("counting") or self.having("sum", "mean")):
            return SEARCH
        is_bare = not (self.own or self.pointers or self.doubts)
        may_be_next = act in (SEARCH, THANK) or (act in (ASK, ACCEPT) and self.parse.confidence < _SURE_ACT)
        if is_bare and act != OTHER and self.has("holds"):
            return WAIT
        if is_bare and may_be_next and state.results.shown and self.has("others"):
            return NEXT
        if act == ASK and not (self.own or self.doubts) and self.has("details"):
            return PICK
        has_row = self.pointers or state.focus.row or state.results.shown
        if act == ASK and len(self.tests) > 1 and not (has_row or self.having("ask")):
            return SEARCH  # 'has Ann got an advanced class?'
        is_question = "?" in self.text or self.has("questions") or self.has("pronouns") or self.pointers
        return SEARCH if act == ASK and self.tests and not self.having("ask") and not is_question else act


def _repeats(one: Reading, other: Reading) -> bool:
    """As 'for less' repeats 'too dear'."""
    return one == other or (one.role == other.role and one.role in ("less", "more"))
