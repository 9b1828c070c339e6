"""First stories about a table. The parser reads the wording, so a few are enough.

Their rows are made up, so the project holds nobody's data, and no story breaks when a row is deleted.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

from rasa_kbmem import story_format
from rasa_kbmem.dialogue import QUERY_RESPONSE
from rasa_kbmem.parse import ACCEPT, ASK, COUNT, LIST, NEXT, PICK, REFUSE, SEARCH
from rasa_kbmem.project.layout import StoryStep, bot_steps
from rasa_kbmem.schema.column import Type
from rasa_kbmem.schema.naming import noun_of
from rasa_kbmem.schema.tables import Schema, Table
from rasa_kbmem.yaml_files import InlineList

Steps = list[StoryStep]

_LIST_LENGTH = 10
_ROWS = [f"Example {letter}" for letter in "ABCDEFGHIJKL"]
_PAGE, _NEXT_PAGE = _ROWS[:_LIST_LENGTH], _ROWS[_LIST_LENGTH:]
_ROW_RESPONSES = {
    "utter_suggest": "How about {name}? {{kbmem_facts}}",
    "utter_describe": "{name}:\n{{kbmem_facts}}",
    "utter_accepted": "Good choice: {name}.",
}
# A user's own order or account is not on offer.
_OWN_ROW_RESPONSES = {
    "utter_suggest": "I found {name}. {{kbmem_facts}}",
    "utter_accepted": "All right: {name}.",
}


class TableStories:
    def __init__(self, table: Table, schema: Schema) -> None:
        self._table, self._name, tables = table, table.name_column, schema.tables.values()
        self._own = {story_format.TABLE: table.name} if len(tables) > 1 else {}
        # Tables whose rows are named by different columns need different responses.
        self._suffix = f"_{self._name}" if len({each.name_column for each in tables}) > 1 else ""

    @property
    def responses(self) -> dict[str, list[str]]:
        name = f"{{{story_format.COLUMN_PREFIX}{self._name}}}"
        if self._table.is_scoped and (self._name,) == self._table.key:
            name = f"{noun_of(self._table.name)} {name}"
        texts = _ROW_RESPONSES | (_OWN_ROW_RESPONSES if self._table.is_scoped else {})
        return {action + self._suffix: [text.format(name=name)] for action, text in texts.items()}

    def stories(self) -> Iterator[tuple[str, Steps]]:
        """The first has every intent that the others have."""
        nothing, no_more, which = _bot("utter_nothing_found"), _bot("utter_no_more"), _bot("utter_which_one")
        offers = [self._about("utter_suggest", row) for row in _ROWS]
        search, listing = (
            self._query(SEARCH, _ROWS[:5]) + offers[0],
            self._query(LIST, _ROWS) + self._list(_PAGE),
        )
        ask, pick = _user(ASK) + _bot("utter_tell"), _user(PICK) + self._about("utter_describe", _PAGE[-1])
        accept, turn_page = (
            _user(ACCEPT) + self._about("utter_accepted"),
            _user(NEXT) + self._list(_NEXT_PAGE),
        )
        count = self._query(COUNT, _ROWS[:3], {"_count": True}) + _bot("utter_count")
        only = _ROWS[:1]
        stories = {
            "a whole conversation": [
                count,
                listing,
                pick,
                search,
                _user(REFUSE),
                offers[1],
                ask,
                _user(NEXT),
                offers[2],
                accept,
            ],
            "offer one row after another": [
                *(search, _user(NEXT), offers[1], ask),
                *(_user(REFUSE), offers[2], _user(NEXT), offers[3]),
            ],
            "change the search, and take a row": [search, ask, search, accept],
            "nothing fits": [
                *(listing, self._query(SEARCH, []), nothing, _user(NEXT), nothing),
                *(self._query(LIST, []), nothing, search),
            ],
            "nothing is left": [
                *(self._query(SEARCH, only), offers[0], _user(NEXT), no_more, _user(REFUSE), no_more),
                *(ask, self._query(LIST, only), self._list(only), _user(NEXT), no_more),
            ],
            "list rows, and pick one": [listing, pick, ask, turn_page, search],
            "turn the page": [listing, turn_page, _user(NEXT), no_more],
            "talk about a row that no search has found": [
                *(listing, self._query(SEARCH, []), nothing),
                *(pick, ask, listing, search, pick, accept),
            ],
            "no row is under discussion": [_user(act) + which for act in (ASK, ACCEPT, PICK)],
            "count and add up": [count, *self._totals(), _user(NEXT), offers[0], count, listing],
        }
        return ((name, list(chain(*parts))) for name, parts in stories.items())

    def test_stories(self) -> Iterator[tuple[str, Steps]]:
        """With wording, so that they test the parser too."""
        things, rows = self._table.name.replace("_", " "), _ROWS[:3]
        listing = self._query(LIST, rows, text=f"list all the {things}") + self._list(rows)
        pick = _user(PICK, "tell me about the first one") + self._about("utter_describe", rows[0])
        accept = _user(ACCEPT, "I'll take it") + self._about("utter_accepted", rows[0])
        yield "list, pick and accept", listing + pick + accept
        yield (
            "count",
            self._query(COUNT, rows, {"_count": True}, f"how many {things} are there?") + _bot("utter_count"),
        )

    def _totals(self) -> Iterator[Steps]:
        """Of two columns, so that the replies are tied to neither."""
        columns = self._table.columns.values()
        numbers = [c.name for c in columns if c.type is Type.NUMBER and c.name != self._name and not c.path]
        for kind in ("sum", "mean"):
            for name in numbers[-2:]:
                yield self._query(COUNT, _ROWS[:3], {f"_{kind}": name}) + _bot(f"utter_{kind}")

    def _query(
        self, act: str, found: Sequence[str], query: Mapping[str, Any] | None = None, text: str = ""
    ) -> Steps:
        rows = InlineList({self._name: name} for name in found)
        slots = {**self._own, story_format.QUERY: query or {}, story_format.RESULTS: rows}
        return _user(act, text) + bot_steps(QUERY_RESPONSE, slots)

    def _about(self, action: str, row: str = "") -> Steps:
        return bot_steps(action + self._suffix, {**self._own, story_format.ROW: row} if row else {})

    def _list(self, rows: Sequence[str]) -> Steps:
        return bot_steps("utter_list", {**self._own, story_format.LIST: InlineList(rows)})


def _user(intent: str, text: str = "") -> Steps:
    return [{"intent": intent, "user": text} if text else {"intent": intent}]


def _bot(action: str) -> Steps:
    return [{"action": action}]
