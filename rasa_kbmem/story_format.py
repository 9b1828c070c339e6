"""The plugin's slots, and how a bot turn is written in them."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from rasa_kbmem.dialogue import BotTurn, Wording
from rasa_kbmem.errors import KBMemError
from rasa_kbmem.schema.query import Query
from rasa_kbmem.schema.tables import Fingerprint
from rasa_kbmem.schema.text import column_name
from rasa_kbmem.schema.values import as_text

COLUMN_PREFIX = "kb_"
QUERY = "kbmem_query"
TABLE = "kbmem_table"
RESULTS = "kbmem_results"
STATUS = "kbmem_status"
ROW = "kbmem_row"
LIST = "kbmem_list"
TEXT = "kbmem_text"
NUMBER = "kbmem_number"
ALSO_RIGHT = "kbmem_also_right"
CANDIDATES = "kbmem_candidates"
FACTS, FILTER, WORDS, CHOICES = PHRASE_SLOTS = ("kbmem_facts", "kbmem_filter", "kbmem_words", "kbmem_choices")
OWN_SLOTS = (QUERY, TABLE, RESULTS, STATUS, ROW, LIST, TEXT, NUMBER, *PHRASE_SLOTS, ALSO_RIGHT, CANDIDATES)
# No slot, but a part of the record that the policy keeps of each of its turns.
FINGERPRINTS = "fingerprints"
# A story that ends at a checkpoint which leads nowhere says nothing of what comes next.
CUT_OFF = {"checkpoint": "cut off"}

_PLACEHOLDER = re.compile(rf"(?<!\{{)\{{(kb_[^{{}}\n]*|{'|'.join([LIST, TEXT, NUMBER, *PHRASE_SLOTS])})\}}")


def is_own_slot(name: str) -> bool:
    return name.startswith((COLUMN_PREFIX, "kbmem_"))


def turn_from_slots(action: str, slots: Mapping[str, Any]) -> BotTurn:
    """The turn that `action` takes after `slots` were set."""
    if not slots:
        return BotTurn(action)
    given = {name: value for name, value in slots.items() if value is not None}
    table = column_name(as_text(given[TABLE])) if TABLE in given else None
    listed = given.get(LIST, [])
    if not isinstance(listed, list):
        raise KBMemError(f"{LIST} is a list of ids or names, as in [first, second], but this is {listed!r}.")
    return BotTurn(
        action,
        {n.removeprefix(COLUMN_PREFIX): as_text(v) for n, v in given.items() if n.startswith(COLUMN_PREFIX)},
        table,
        as_text(given[ROW]) if ROW in given else None,
        tuple(map(as_text, listed)),
        Query.parse(given[QUERY], table) if QUERY in given else None,
        str(given[TEXT]) if TEXT in given else None,
        as_text(given[NUMBER]) if NUMBER in given else None,
        tuple(Fingerprint(*each) for each in given.get(FINGERPRINTS, ())),
        {name: str(given[name]) for name in PHRASE_SLOTS if name in given},
    )


def slots_of_turn(turn: BotTurn) -> dict[str, Any]:
    slots = {
        TABLE: turn.table,
        QUERY: turn.query and turn.query.as_mapping(),
        ROW: turn.row,
        LIST: list(turn.listed) or None,
        TEXT: turn.text,
        NUMBER: turn.number,
        FINGERPRINTS: list(map(list, turn.fingerprints)) or None,
        **turn.phrases,
        **{COLUMN_PREFIX + column: value for column, value in turn.values.items()},
    }
    return {name: value for name, value in slots.items() if value is not None}


def wording_of(variations: Iterable[Mapping[str, Any]]) -> Wording:
    """Placeholders count wherever a response has them: in its text, its buttons or its custom payload."""
    variations = list(variations)
    names = dict.fromkeys(name for text in _strings(variations) for name in _PLACEHOLDER.findall(text))
    spoken = tuple(name.removeprefix(COLUMN_PREFIX) for name in names if name.startswith(COLUMN_PREFIX))
    conditions = conditions_in(variations)
    optional = tuple(dict.fromkeys(column for column, value in conditions if value is None))
    needed = dict.fromkeys([*spoken, *(column for column, _ in conditions)])
    return Wording(
        next((variation["text"] for variation in variations if variation.get("text")), ""),
        tuple(column for column in needed if column not in optional),
        LIST in names,
        NUMBER in names,
        tuple(name for name in names if name in PHRASE_SLOTS),
        spoken,
        optional,
    )


def conditions_in(variations: Iterable[Mapping[str, Any]]) -> list[tuple[str, Any]]:
    """Each column that a variation's `condition:` tests, with the value that it wants."""
    conditions = (each for variation in variations for each in variation.get("condition") or ())
    return [
        (each["name"].removeprefix(COLUMN_PREFIX), each.get("value"))
        for each in conditions
        if each["name"].startswith(COLUMN_PREFIX)
    ]


def render(template: str, turn: BotTurn) -> str:
    """The text that `turn` says with `template`. A placeholder without a value stays as it is."""
    slots = slots_of_turn(turn) | ({LIST: ", ".join(turn.listed)} if turn.listed else {})
    template = _PLACEHOLDER.sub(lambda found: _escaped(slots.get(found[1], found[0])), template)
    return template.replace("{{", "{").replace("}}", "}")


def _escaped(text: str) -> str:
    return text.replace("{", "{{").replace("}", "}}")


def _strings(content: Any) -> Iterable[str]:
    if isinstance(content, str):
        return [content]
    parts = content.values() if isinstance(content, Mapping) else content if isinstance(content, list) else ()
    return [text for part in parts for text in _strings(part)]
