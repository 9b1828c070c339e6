"""A parsed message with one reading settled on for each span, sorted by what the readings do."""

from rasa_kbmem.nlu.english import has_phrase
from rasa_kbmem.parse import (
    ASK,
    COUNT,
    NEXT,
    OTHER,
    PLACE_ROLES,
    SEARCH,
    THANK,
    UNCOVERED_ROLES,
    Parse,
    Reading,
)
from rasa_kbmem.schema.column import Type
from rasa_kbmem.state.constraints import Said, tests_in
from rasa_kbmem.state.dialogue_state import DialogueState
from rasa_kbmem.state.readings import settled
from rasa_kbmem.state.references import ROW, is_pointer
from rasa_kbmem.state.understanding import ASK_WHICH, CANNOT_USE, Choice, Doubt
from rasa_kbmem.state.wording import reading_in_words


class Message:
    def __init__(self, state: DialogueState, parse: Parse, text: str) -> None:
        """`state` is the one before the message."""
        self.state, self.parse, self.text = state, parse, text
        # Those who read the message add their own.
        self.doubts: list[Doubt] = []
        self.said: list[Said] = []
        for at, span in enumerate(parse.spans if parse.act != OTHER else ()):
            readings, is_sure = settled(state, span)
            if is_sure:
                self.said += [Said(at, self._in_context(each), span.follows_or) for each in readings]
            else:
                choices = tuple(Choice(reading_in_words(each, state.kb), each) for each in readings)
                self.doubts.append(Doubt(ASK_WHICH, (at,), choices))
        self.pointers = [each for each in self.said if is_pointer(state, each.reading)]
        self.names = [each for each in self.pointers if each.reading.role not in (*PLACE_ROLES, ROW)]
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

    def _in_context(self, reading: Reading) -> Reading:
        state = self.state
        if (
            reading.role == "sum"
            and state.focus.row
            and not self.has("totals")
            and len(self.parse.spans) == 1
        ):
            return Reading("ask", reading.column)  # 'how many floors?'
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
            return Reading("max" if reading.role == "last" else "min", times[0])  # 'the first one to Leeds'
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
        if (
            act in (SEARCH, THANK)
            and not self.own
            and not self.pointers
            and state.results.shown
            and self.has("others")
        ):
            return NEXT
        is_question = "?" in self.text or self.has("questions") or self.has("pronouns") or self.pointers
        return SEARCH if act == ASK and self.tests and not self.having("ask") and not is_question else act
