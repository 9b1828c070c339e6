"""First stories about a table, made from its own rows."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from rasa_kbmem import story_format
from rasa_kbmem.backends.table import PAGE, StoredTable
from rasa_kbmem.dialogue import QUERY_RESPONSE
from rasa_kbmem.project.layout import StoryStep, bot_steps
from rasa_kbmem.project.starter_requests import ANYTHING, Request, Requests, spoken, typed
from rasa_kbmem.schema.column import Type
from rasa_kbmem.schema.query import Query
from rasa_kbmem.schema.tables import ID, Row
from rasa_kbmem.story_format import CUT_OFF

Story = tuple[str, list[StoryStep]]

_SAMPLE = 2_000
_MOST_QUESTIONS = 15
# No value stands next to {table}, where the two could spell the name of a row.
_SEARCHES = (
    "I'm looking for some {table} that is {request}",
    "find me {request}",
    "{request} for my {table} please",
    "how about {request}?",
    "do you have {request}?",
    "{request}, ideally",
    "I want one that has {request}",
    "is there any {request}",
)
_PICKS = ("tell me about {name}", "{name}", "what about the {name}?", "more about {name}", "{name} please")
_FULL_LISTS = ("list every {table}", "show me all", "what {table} options are there?")
_LISTS = (
    "list {table} options with {request}",
    "show me all with {request}",
    "which {table} options are {request}?",
)
_QUESTIONS = ("what is the {column} of {name}?", "tell me the {column} for {name}", "{name} {column}")
_FOLLOW_UPS = ("what is its {column}?", "and the {column}?", "{column}")
_YES_OR_NO = ("is it {column}?", "does it have {column}?", "is {name} {column}?", "has {name} got {column}?")
_ENDS = {"lowest": ("lowest", "smallest", "least"), "highest": ("highest", "biggest", "most")}


class TableStories:
    def __init__(self, table: StoredTable, is_only_table: bool) -> None:
        self.table, self._label, self._columns = table, table.schema.name_column, table.schema.columns
        self.responses: dict[str, list[str]] = {}
        self.examples: dict[str, list[str]] = {}
        self._own = {} if is_only_table else {story_format.TABLE: table.name}
        self._suffix = "" if is_only_table else f"_{table.name}"
        self._sample = table.rows(Query(), _SAMPLE, (self._label,))
        filled = [
            c
            for c in self._columns
            if c not in (ID, self._label, *self._columns[self._label].parts)
            and any(c in r.values for r in self._sample)
        ]
        self._asked = filled[:_MOST_QUESTIONS]
        self._requests = Requests(table, self._sample, filled)

    def stories(self) -> Iterator[Story]:
        for number, request in enumerate(self._requests.plain()):
            yield f"suggest: {request.words}", self._suggestions(request, number)
        searches = self._requests.listable()
        for number, request in enumerate([*searches[:2], *searches[-1:], ANYTHING]):
            yield f"list {number + 1}: {request.words}", self._listing(request, number)
        yield from self._second_requests()
        yield from self._dead_ends([searches[0], searches[-1]])
        yield from self._questions()

    def rewordings(self) -> Iterator[Story]:
        """Stories of other wordings.

        They stop at the query, so they hold however the other stories are edited.
        """
        for number, request in enumerate(self._requests.reworded()):
            yield request.words, [*self._query(request, _SEARCHES, number), CUT_OFF]
        for number, request in enumerate(self._requests.listable()):
            yield f"list {request.words}", [*self._list_query(request, number), CUT_OFF]

    def _second_requests(self) -> Iterator[Story]:
        for number, (first, second) in enumerate(self._requests.pairs()):
            both = second._replace(query=first.query | second.query)
            narrowed = [*self._search(first, number)[0], *self._search(both, number + 3)[0]]
            yield f"narrow {first.words} to {second.words}", narrowed
            if number % 5 == 0:
                anew = [*self._suggestions(first, 0), *self._search(second, number)[0]]
                yield f"{first.words}, and then a new search", anew

    def _dead_ends(self, requests: Sequence[Request]) -> Iterator[Story]:
        for number, request in enumerate(requests):
            nothing = self._query(request, _SEARCHES, number, found=[])
            yield f"nothing is found {number + 1}", [*nothing, {"action": "utter_nothing_found"}]
            if rows := self._rows(request.query)[:1]:
                only = [*self._query(request, _SEARCHES, number + 1, rows), *self._about("suggest", rows[0])]
                refusal = [_turn("reject", "something else"), {"action": "utter_no_more"}]
                yield f"the only one is refused {number + 1}", [*only, *refusal]

    def _rows(self, query: Mapping[str, Any]) -> list[Row]:
        return list(self.table.rows(Query.parse(query), PAGE, (self._label,)))

    def _user(self, intent: str, wordings: Sequence[str], number: int, **parts: str) -> StoryStep:
        """A user step with one of the `wordings`. All of them become examples of the intent."""
        texts = [wording.format(table=spoken(self.table.name), **parts) for wording in wordings]
        self.examples.setdefault(intent, []).extend(texts)
        return _turn(intent, texts[number % len(texts)])

    def _query(
        self, request: Request, wordings: Sequence[str], number: int, found: Sequence[Row] | None = None
    ) -> list[StoryStep]:
        if self._suffix:
            # Tables can share values, so the classifier must learn that the table's name decides.
            named = (
                each.replace("{request}", "a {table} with {request}")
                for each in wordings
                if "{table}" not in each
            )
            wordings = list(dict.fromkeys([*wordings, *named]))
        asking = self._user(request.intent + self._suffix, wordings, number, request=request.words)
        given = {} if found is None else {story_format.RESULTS: [row.id for row in found]}
        return [asking, *bot_steps(QUERY_RESPONSE, {**self._own, story_format.QUERY: request.query, **given})]

    def _list_query(self, request: Request, number: int) -> list[StoryStep]:
        return self._query(
            request._replace(intent="show_list"), _LISTS if request.query else _FULL_LISTS, number
        )

    def _about(self, reply: str, row: Row, column: str = "") -> list[StoryStep]:
        name = f"{{{story_format.COLUMN_PREFIX}{self._label}}}"
        text = {
            "suggest": f"How about {name}?",
            "describe": f"That is {name}. What would you like to know about it?",
            "accepted": f"Good choice: {name}.",
            "tell": f"The {spoken(column)} of {name} is {{{story_format.COLUMN_PREFIX}{column}}}.",
            "unknown": f"I don't know the {spoken(column)} of {name}.",
        }[reply]
        action = "_".join(filter(None, ["utter", reply, column])) + self._suffix
        self.responses[action] = [text]
        return bot_steps(action, {**self._own, story_format.ROW: row.id})

    def _search(self, request: Request, number: int) -> tuple[list[StoryStep], list[Row]]:
        rows = self._rows(request.query)
        reply = self._about("suggest", rows[0]) if rows else [{"action": "utter_nothing_found"}]
        return [*self._query(request, _SEARCHES, number), *reply], rows

    def _suggestions(self, request: Request, number: int) -> list[StoryStep]:
        steps, rows = self._search(request, number)
        rows = rows[: 1 + number % 3]
        for row, refusal in zip(rows[1:], ("no", "something else"), strict=False):
            steps += [_turn("reject", refusal), *self._about("suggest", row)]
        if rows and number % 2 and self._asked:
            steps += self._question(self._asked[number % len(self._asked)], rows[-1], _FOLLOW_UPS, number)
        return [*steps, _turn("accept", "yes"), *self._about("accepted", rows[-1])] if rows else steps

    def _listing(self, request: Request, number: int) -> list[StoryStep]:
        rows = self._rows(request.query)[:3]
        steps = self._list_query(request, number)
        if not rows:
            return [*steps, {"action": "utter_nothing_found"}]
        steps += bot_steps("utter_list", {**self._own, story_format.LIST: [row.id for row in rows]})
        picks = [[_turn("choose", "the last one"), *self._about("describe", rows[-1])]]
        for place, row in zip(("first", "second"), rows, strict=False):
            picks.append([_turn("choose", f"the {place} one"), *self._about("describe", row)])
        for column in (
            column
            for column in self._requests.numbers
            if all(self._columns[column].measure(row.values.get(column, "")) is not None for row in rows)
        ):
            for (end, names), pick in zip(_ENDS.items(), (min, max), strict=True):
                wordings = tuple(f"the one with the {name} {{column}}" for name in names)
                sizes = [self._columns[column].measure(row.values[column]) or 0.0 for row in rows]
                asking = self._user(f"{end}_{column}", wordings, number, column=spoken(column))
                picks.append([asking, *self._about("describe", rows[sizes.index(pick(sizes))])])
        picks.append([_turn("choose", "the fifth one"), {"action": "utter_which_one"}])
        return [*steps, *(step for pick in (*picks[number:], *picks[:number]) for step in pick)]

    def _question(self, column: str, row: Row, wordings: Sequence[str], number: int) -> list[StoryStep]:
        asking = self._user(
            f"ask_{column}",
            wordings,
            number,
            column=spoken(column),
            name=typed(row.values[self._label]),
        )
        return [asking, *self._about("tell" if column in row.values else "unknown", row, column)]

    def _questions(self) -> Iterator[Story]:
        label = self._label
        named = [row for row in self._sample if len(self.table.rows_with(label, row.values[label], 2)) == 1]
        for number, column in enumerate(self._asked):
            having, lacking = (
                [row for row in named if (column in row.values) == has] for has in (True, False)
            )
            for count, row in enumerate([*having[number % max(1, len(having)) :][:1], *lacking[:1]], 1):
                other = self._asked[(number + 1) % len(self._asked)]
                steps = [
                    *self._question(column, row, _QUESTIONS, number),
                    *self._question(other, row, _FOLLOW_UPS, number),
                ]
                if self._columns[column].type is Type.YES_OR_NO:
                    steps += self._question(column, row, _YES_OR_NO, 0)
                yield f"ask for the {spoken(column)} {count}", steps
        for column in self._asked[:2]:
            asking = self._user(f"ask_{column}", _FOLLOW_UPS, 0, column=spoken(column))
            yield f"the {spoken(column)} of nothing yet", [asking, {"action": "utter_which_one"}]
        # To the classifier, a name with a digit in it looks like a comparison unless it has seen one.
        numbered = [row for row in named if any(map(str.isdigit, row.values[label]))]
        for number, row in enumerate(dict.fromkeys([*named[:3], *numbered[:2]])):
            asking = self._user("choose", _PICKS, number, name=typed(row.values[label]))
            yield f"pick one by name {number + 1}", [asking, *self._about("describe", row)]


def _turn(intent: str, text: str) -> StoryStep:
    return {"intent": intent, "user": text}
