"""First stories about a table, made from its own rows. The parser reads the wording, so a few are enough."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

from rasa_kbmem import story_format
from rasa_kbmem.backends.table import StoredTable
from rasa_kbmem.dialogue import QUERY_RESPONSE
from rasa_kbmem.parse import ACCEPT, ASK, COUNT, LIST, NEXT, PICK, REFUSE, SEARCH
from rasa_kbmem.project.layout import StoryStep, bot_steps
from rasa_kbmem.schema.column import Type
from rasa_kbmem.schema.query import Query
from rasa_kbmem.schema.tables import Row
from rasa_kbmem.state.wording import spoken

Steps = list[StoryStep]

_LIST_LENGTH = 10
_ROW_RESPONSES = {
    "utter_suggest": "How about {name}? {{kbmem_facts}}",
    "utter_describe": "{name}:\n{{kbmem_facts}}",
    "utter_accepted": "Good choice: {name}.",
}


class TableStories:
    def __init__(self, table: StoredTable, tables: Sequence[StoredTable]) -> None:
        self.table, self._name = table, table.schema.name_column
        self._own = {story_format.TABLE: table.name} if len(tables) > 1 else {}
        # Tables whose rows are named by different columns need different responses.
        self._suffix = f"_{self._name}" if len({each.schema.name_column for each in tables}) > 1 else ""
        self._rows = table.rows(Query(), 2 * _LIST_LENGTH, (self._name,))

    @property
    def responses(self) -> dict[str, list[str]]:
        name = f"{{{story_format.COLUMN_PREFIX}{self._name}}}"
        return {action + self._suffix: [text.format(name=name)] for action, text in _ROW_RESPONSES.items()}

    def stories(self) -> Iterator[tuple[str, Steps]]:
        rows, first = self._rows, self._rows[0]
        page, more = rows[:_LIST_LENGTH], rows[_LIST_LENGTH:]
        nothing, no_more, which = _bot("utter_nothing_found"), _bot("utter_no_more"), _bot("utter_which_one")
        offers = [self._about("utter_suggest", row) for row in rows[:4]] + [no_more] * 3
        search, listing = self._query(SEARCH) + offers[0], self._query(LIST) + self._list(page)
        ask, pick = _user(ASK) + _bot("utter_tell"), _user(PICK) + self._about("utter_describe", page[-1])
        accept = _user(ACCEPT) + self._about("utter_accepted")
        turn_page = _user(NEXT) + (self._list(more) if more else no_more)
        count = self._query(COUNT, query={"_count": True}) + _bot("utter_count")
        stories = {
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
                *(
                    pick,
                    self._query(SEARCH, [first]),
                    offers[0],
                    _user(NEXT),
                    no_more,
                    _user(REFUSE),
                    no_more,
                ),
                *(ask, self._query(LIST, [first]), self._list([first]), _user(NEXT), no_more),
            ],
            "list rows, and pick one": [listing, pick, ask, turn_page, search],
            "turn the page": [listing, turn_page],
            "refuse the first row": [search, _user(REFUSE), offers[1], accept],
            "talk about a row with no search": [pick, ask, listing, search, pick, accept],
            "no row is under discussion": [_user(act) + which for act in (ASK, ACCEPT, PICK)],
            "count and add up": [count, *self._totals(), _user(NEXT), offers[0], count, listing],
        }
        return ((name, list(chain(*parts))) for name, parts in stories.items())

    def test_stories(self) -> Iterator[tuple[str, Steps]]:
        """With wording, so that they test the parser too."""
        first, things = self._rows[0], spoken(self.table.name)
        listing = self._query(LIST, query={}, text=f"list all the {things}") + self._list(
            self._rows[:_LIST_LENGTH]
        )
        pick = _user(PICK, "tell me about the first one") + self._about("utter_describe", first)
        accept = _user(ACCEPT, "I'll take it") + self._about("utter_accepted", first)
        yield "list, pick and accept", listing + pick + accept
        count = self._query(COUNT, query={"_count": True}, text=f"how many {things} are there?")
        yield "count", count + _bot("utter_count")

    def _totals(self) -> Iterator[Steps]:
        """Of two columns, so that the replies are tied to neither."""
        schema = self.table.schema
        numbers = [
            name for name, (low, high) in self.table.ranges.items() if low <= high and name != self._name
        ]
        numbers = [name for name in numbers if schema.columns[name].type is Type.NUMBER]
        for kind in ("sum", "mean"):
            for name in numbers[-2:]:
                yield self._query(COUNT, query={f"_{kind}": name}) + _bot(f"utter_{kind}")

    def _query(
        self,
        act: str,
        found: Sequence[Row] | None = None,
        query: Mapping[str, Any] | None = None,
        text: str = "",
    ) -> Steps:
        slots: dict[str, Any] = dict(self._own)
        slots |= {story_format.QUERY: query or {}} if query is not None or found is not None or slots else {}
        slots |= {} if found is None else {story_format.RESULTS: [row.id for row in found]}
        return _user(act, text) + bot_steps(QUERY_RESPONSE, slots)

    def _about(self, action: str, row: Row | None = None) -> Steps:
        return bot_steps(action + self._suffix, {**self._own, story_format.ROW: row.id} if row else {})

    def _list(self, rows: Sequence[Row]) -> Steps:
        return bot_steps("utter_list", {**self._own, story_format.LIST: [row.id for row in rows]})


def _user(intent: str, text: str = "") -> Steps:
    return [{"intent": intent, "user": text} if text else {"intent": intent}]


def _bot(action: str) -> Steps:
    return [{"action": action}]
