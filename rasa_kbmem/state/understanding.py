"""What a parsed message means in its conversation."""

from dataclasses import dataclass
from typing import NamedTuple

from rasa_kbmem.parse import OTHER, Parse, Reading
from rasa_kbmem.schema.query import Clause
from rasa_kbmem.schema.tables import Row
from rasa_kbmem.state.edits import Edit

# The kinds of doubt, each with the name of the response that says so.
CANNOT_USE, CANNOT_TELL, CANNOT_FIND = (f"utter_kb_cannot_{what}" for what in ("use", "tell", "find"))
ASK_WHICH = "utter_kb_ask_which"
# The message asks for something, but no words in it say what.
UNCLEAR = "utter_kb_ask_what"


class Choice(NamedTuple):
    """One of the things that some words could mean."""

    label: str
    reading: Reading


@dataclass(frozen=True)
class Doubt:
    kind: str
    # The spans that it is about, by their place in the parse.
    spans: tuple[int, ...] = ()
    choices: tuple[Choice, ...] = ()


@dataclass(frozen=True)
class Understanding:
    parse: Parse
    text: str = ""
    intent: str | None = None
    # It differs from the parse's where the conversation shows more: 'the Thai one' picks from a list.
    act: str = OTHER
    edits: tuple[Edit, ...] = ()
    # The columns that it asks for, and what it asks to be true.
    asked: tuple[str, ...] = ()
    checks: tuple[Clause, ...] = ()
    # The rows that it points at. It is empty where they cannot be found, and None where it points at none.
    rows: tuple[Row, ...] | None = None
    # The table that it is about, where tables are joined or scoped.
    table: str | None = None
    size: int = 0  # of the list that it asks for
    doubt: Doubt | None = None

    @property
    def doubted_words(self) -> list[str]:
        return [self.parse.spans[at].words for at in self.doubt.spans] if self.doubt else []
