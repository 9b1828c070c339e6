"""What the request parser makes of one message, as plain data that goes on the tracker."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

# The pretrained encoder that the parser builds on, by its name on the Hugging Face hub.
ENCODER = "sentence-transformers/all-MiniLM-L6-v2"

# What the user is doing. docs/parser.md describes each act and role.
SEARCH, LIST, COUNT, ASK, PICK, NEXT, ACCEPT, REFUSE, WAIT, GREET, THANK, GOODBYE, HELP, OTHER = ACTS = (
    *("search", "list", "count", "ask", "pick", "next", "accept", "refuse", "wait"),
    *("greet", "thank", "goodbye", "help", "other"),
)
# The acts that change the query.
SEARCHING = (SEARCH, LIST, COUNT)

# The roles of words that give a column a value,
VALUE_ROLES = ("eq", "ne", "also", "lt", "lte", "gt", "gte", "near")
# of those that rank by one: the best, better than the row in focus, and vaguely good,
RANKING_ROLES = ("min", "max", "less", "more", "low", "high")
# of all that are about a column,
COLUMN_ROLES = (*VALUE_ROLES, *RANKING_ROLES, "sum", "mean", "yes", "no", "any", "ask", "unknown")
# and of those that are about none.
OTHER_ROLES = ("wish", "afresh", "size", "place", "last", "previous")
LOWER_ROLES = ("min", "less", "low")
UNCOVERED_ROLES = ("wish", "unknown")
PLACE_ROLES = ("place", "last", "previous")
# In the place of a column that only earlier turns can tell, as in 'make that 40'.
CONTEXT = "*"
# The entity for such a number, as in the answer '4' to a form's question.
NUMBER_ENTITY = "number"
# The role of words that ask for nothing.
NOTHING = "nothing"


@dataclass(frozen=True)
class Reading:
    """One way to take some words, as in ('lt', 'price', ('30',))."""

    role: str
    column: str = ""
    # Several, where the words are a part of each.
    values: tuple[str, ...] = ()
    # Where the value is a period, such as 'in June', its last day or minute.
    until: str = ""
    # Whether the value is words to look for inside the cells.
    is_part: bool = False
    probability: float = 1.0

    @property
    def value(self) -> str:
        return self.values[0] if self.values else ""


@dataclass(frozen=True)
class Span:
    """Some words of the message, and their readings, the likeliest first."""

    words: str
    start: int  # in characters
    end: int
    readings: tuple[Reading, ...]
    # Whether 'or' joins it to the span before.
    follows_or: bool = False

    @property
    def best(self) -> Reading:
        return self.readings[0]


@dataclass(frozen=True)
class Parse:
    act: str = OTHER
    confidence: float = 1.0
    spans: tuple[Span, ...] = ()

    def having(self, *roles: str) -> list[Span]:
        return [span for span in self.spans if span.best.role in roles]

    def as_json(self) -> dict[str, Any]:
        return json.loads(json.dumps(asdict(self)))  # with lists, as a tracker store gives it back

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Parse":
        spans = (
            Span(
                span["words"],
                int(span["start"]),  # some tracker stores give every number back as a float
                int(span["end"]),
                tuple(Reading(**r | {"values": tuple(r["values"])}) for r in span["readings"]),
                span["follows_or"],
            )
            for span in stored["spans"]
        )
        return cls(stored["act"], stored["confidence"], tuple(spans))
