"""First stories about a table, made from its own rows."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from rasa_kbmem import story_format
from rasa_kbmem.authoring.layout import StoryStep, bot_steps
from rasa_kbmem.dialogue import QUERY_RESPONSE
from rasa_kbmem.knowledge.column import Kind
from rasa_kbmem.knowledge.query import Query, Row
from rasa_kbmem.knowledge.table import ID, Table
from rasa_kbmem.knowledge.values import as_number, as_plain

Story = tuple[str, list[StoryStep]]

_SAMPLE = 2_000
_MOST_FILTERS, _MOST_NUMBERS, _MOST_QUESTIONS = 5, 3, 15
_LONGEST_FILTER = 40
_SEARCHES = (
    "I'm looking for a {table} with {wish}",
    "find me {wish}",
    "{wish} {table} please",
    "how about {wish}?",
)
_LISTS = ("list {table} options with {wish}", "show me all with {wish}", "which {table} options are {wish}?")
_QUESTIONS = ("what is the {column} of {name}?", "tell me the {column} for {name}", "{name} {column}")
_FOLLOW_UPS = ("what is its {column}?", "and the {column}?", "{column}")
_COMPARISONS = {
    "lt": "{column} under {}",
    "gte": "{column} at least {}",
    "gt": "{column} over {}",
    "lte": "at most {} {column}",
}
_ENDS = {"lowest": ("lowest", "smallest", "least"), "highest": ("highest", "biggest", "most")}


class TableStories:
    def __init__(self, table: Table, is_only_table: bool) -> None:
        self.table = table
        self.responses: dict[str, list[str]] = {}
        self.examples: dict[str, list[str]] = {}
        self._own = {} if is_only_table else {story_format.TABLE: table.name}
        self._suffix = "" if is_only_table else f"_{table.name}"
        self._sample = [
            row for row in map(table.row_at, range(min(table.size, _SAMPLE))) if table.label in row.values
        ]
        filled = [
            c
            for c in table.columns
            if c not in (ID, table.label) and any(c in r.values for r in self._sample)
        ]
        self._numbers = [c for c in filled if table.columns[c].kind is Kind.NUMBER and c not in table.key][
            :_MOST_NUMBERS
        ]
        self._asked = filled[:_MOST_QUESTIONS]
        self._filters = [
            c
            for c in filled
            if table.columns[c].kind is not Kind.NUMBER and c not in table.naming and self._values(c)
        ][:_MOST_FILTERS]

    def stories(self) -> Iterator[Story]:
        wishes = [self._wish(column, value) for column in self._filters for value in self._values(column)]
        wishes += [
            self._comparison(column, operator) for column in self._numbers for operator in _COMPARISONS
        ]
        wishes = wishes or [("anything", {})]
        for number, (words, query) in enumerate(wishes):
            yield f"suggest: {words}", self._suggestions(words, query, number)
        for number, (words, query) in enumerate([*wishes[:2], *wishes[-1:], ("anything", {})]):
            yield f"list {number + 1}: {words}", self._listing(words, query, number)
        for number, (first, second) in enumerate(zip(wishes, [*wishes[2:], *wishes[:2]], strict=True)):
            if first[1].keys().isdisjoint(second[1]) and number % 2 == 0:
                narrowed = [
                    *self._search(*first, number)[0],
                    *self._search(second[0], first[1] | second[1], 3)[0],
                ]
                yield f"narrow {first[0]} to {second[0]}", narrowed
                yield (
                    f"{first[0]}, and then a new search",
                    [*self._suggestions(*first, 0), *self._search(*second, number)[0]],
                )
        for number, (words, query) in enumerate([*wishes[:1], *wishes[-1:]]):
            nothing = self._query(self._user("search", _SEARCHES, number, wish=words), query, found=[])
            yield f"nothing is found {number + 1}", [*nothing, {"action": "utter_nothing_found"}]
            if rows := self._rows(query)[:1]:
                only = self._query(self._user("search", _SEARCHES, number + 1, wish=words), query, found=rows)
                refusal = [_turn("reject", "something else"), {"action": "utter_no_more"}]
                yield (
                    f"the only one is refused {number + 1}",
                    [*only, *self._about("suggest", rows[0]), *refusal],
                )
        yield from self._questions()

    def _values(self, column: str) -> list[str]:
        values = dict.fromkeys(row.values[column] for row in self._sample if column in row.values)
        if self.table.columns[column].kind is Kind.TRUTH:
            return ["true", "false"]
        return [value for value in values if len(value) <= _LONGEST_FILTER and _typed(value)][:2]

    def _wish(self, column: str, value: str) -> tuple[str, dict[str, Any]]:
        if self.table.columns[column].kind is Kind.TRUTH:
            return f"{'' if value == 'true' else 'no '}{_words(column)}", {column: value == "true"}
        return _typed(value), {column: value}

    def _comparison(self, column: str, operator: str) -> tuple[str, dict[str, Any]]:
        numbers = sorted(as_number(row.values[column]) or 0.0 for row in self._sample if column in row.values)
        middle = as_plain(f"{numbers[len(numbers) // 2]:f}".rstrip("0").rstrip("."))
        return _COMPARISONS[operator].format(middle, column=_words(column)), {column: {operator: middle}}

    def _rows(self, query: Mapping[str, Any]) -> list[Row]:
        found = self.table.search(Query.parse(query).conditions)
        return [row for row in self.table.rows_of(found) if self.table.label in row.values]

    def _user(self, intent: str, wordings: Sequence[str], number: int, **parts: str) -> StoryStep:
        """One wording goes into the story, and all of them into the intent's examples."""
        intent += self._suffix if intent in ("search", "show_list") else ""
        texts = [wording.format(table=_words(self.table.name), **parts) for wording in wordings]
        self.examples.setdefault(intent, []).extend(texts)
        return _turn(intent, texts[number % len(texts)])

    def _query(
        self, asking: StoryStep, query: Mapping[str, Any], found: Sequence[Row] | None = None
    ) -> list[StoryStep]:
        given = {} if found is None else {story_format.RESULTS: [row.id for row in found]}
        return [asking, *bot_steps(QUERY_RESPONSE, {**self._own, story_format.QUERY: dict(query), **given})]

    def _about(self, reply: str, row: Row, column: str = "") -> list[StoryStep]:
        name = f"{{{story_format.COLUMN_PREFIX}{self.table.label}}}"
        text = {
            "suggest": f"How about {name}?",
            "describe": f"That is {name}. What would you like to know about it?",
            "accepted": f"Good choice: {name}.",
            "tell": f"The {_words(column)} of {name} is {{{story_format.COLUMN_PREFIX}{column}}}.",
            "unknown": f"I don't know the {_words(column)} of {name}.",
        }[reply]
        action = "_".join(filter(None, ["utter", reply, column])) + self._suffix
        self.responses[action] = [text]
        return bot_steps(action, {**self._own, story_format.ROW: row.id})

    def _search(self, words: str, query: Mapping[str, Any], number: int) -> tuple[list[StoryStep], list[Row]]:
        rows = self._rows(query)
        reply = self._about("suggest", rows[0]) if rows else [{"action": "utter_nothing_found"}]
        return [*self._query(self._user("search", _SEARCHES, number, wish=words), query), *reply], rows

    def _suggestions(self, words: str, query: Mapping[str, Any], number: int) -> list[StoryStep]:
        steps, rows = self._search(words, query, number)
        rows = rows[: 1 + number % 3]
        for row, refusal in zip(rows[1:], ("no", "something else"), strict=False):
            steps += [_turn("reject", refusal), *self._about("suggest", row)]
        if rows and number % 2 and self._asked:
            steps += self._question(self._asked[number % len(self._asked)], rows[-1], _FOLLOW_UPS, number)
        return [*steps, _turn("accept", "yes"), *self._about("accepted", rows[-1])] if rows else steps

    def _listing(self, words: str, query: Mapping[str, Any], number: int) -> list[StoryStep]:
        rows = self._rows(query)[:3]
        wordings: Sequence[str] = (
            _LISTS if query else ("list every {table}", "show me all", "what {table} options are there?")
        )
        steps = self._query(self._user("show_list", wordings, number, wish=words), query)
        if not rows:
            return [*steps, {"action": "utter_nothing_found"}]
        steps += bot_steps("utter_list", {**self._own, story_format.LIST: [row.id for row in rows]})
        picks = [[_turn("choose", "the last one"), *self._about("describe", rows[-1])]]
        for place, row in zip(("first", "second"), rows, strict=False):
            picks.append([_turn("choose", f"the {place} one"), *self._about("describe", row)])
        for column in (column for column in self._numbers if all(column in row.values for row in rows)):
            for (end, names), pick in zip(_ENDS.items(), (min, max), strict=True):
                wordings = tuple(f"the one with the {name} {{column}}" for name in names)
                sizes = [as_number(row.values[column]) or 0.0 for row in rows]
                asking = self._user(f"{end}_{column}", wordings, number, column=_words(column))
                picks.append([asking, *self._about("describe", rows[sizes.index(pick(sizes))])])
        picks.append([_turn("choose", "the fifth one"), {"action": "utter_which_one"}])
        return [*steps, *(step for pick in (*picks[number:], *picks[:number]) for step in pick)]

    def _question(self, column: str, row: Row, wordings: Sequence[str], number: int) -> list[StoryStep]:
        asking = self._user(
            f"ask_{column}",
            wordings,
            number,
            column=_words(column),
            name=_typed(row.values[self.table.label]),
        )
        return [asking, *self._about("tell" if column in row.values else "unknown", row, column)]

    def _questions(self) -> Iterator[Story]:
        label = self.table.label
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
                yield f"ask for the {_words(column)} {count}", steps
        for column in self._asked[:2]:
            asking = self._user(f"ask_{column}", _FOLLOW_UPS, 0, column=_words(column))
            yield f"the {_words(column)} of nothing yet", [asking, {"action": "utter_which_one"}]
        for number, row in enumerate(named[:2]):
            asking = self._user(
                "choose", ("tell me about {name}", "{name}"), number, name=_typed(row.values[label])
            )
            yield f"pick one by name {number + 1}", [asking, *self._about("describe", row)]


def _turn(intent: str, text: str) -> StoryStep:
    return {"intent": intent, "user": text}


def _words(name: str) -> str:
    return name.replace("_", " ")


def _typed(value: str) -> str:
    """Without the brackets that Rasa would read as an annotation. They are no part of a match."""
    return " ".join(re.sub(r"[\[\](){}]", " ", value).split())
