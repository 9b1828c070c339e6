"""Decides whether a predicted turn is right, from the story and the knowledge base alone.

Nothing here reads the policy's dialogue state. A fault in that state would otherwise be on both sides
of the comparison, and count as right.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from rasa_kbmem.backends.knowledge_base import MOST_NAMESAKES
from rasa_kbmem.dialogue import QUERY_ACTION, QUERY_RESPONSE, TEXT_RESPONSE, BotTurn, UserTurn, Wording
from rasa_kbmem.nlu.extractor import MentionExtractor
from rasa_kbmem.schema.query import Query, Results
from rasa_kbmem.schema.tables import Row
from rasa_kbmem.schema.text import key_of
from rasa_kbmem.schema.values import identity
from rasa_kbmem.story_format import render


@dataclass(frozen=True)
class Expected:
    """A story's turn, with every value that the story settles."""

    turn: BotTurn
    # The rows that the turn may be about. A name that several rows share gives several.
    rows: Sequence[Row] = ()
    # How many of its values the story leaves open. A query and a list each count as one.
    open_values: int = 0


class Judge:
    """Follows one test story."""

    def __init__(self, wordings: Mapping[str, Wording], extractor: MentionExtractor) -> None:
        self._wordings, self._extractor, self._kb = wordings, extractor, extractor.kb
        self._schema = extractor.schema
        self._table = self._schema.table_name(None)
        # The story's latest query, and its results if the story gives them.
        self._query: Query | None = None
        self._results: Results | None = None
        # The rows of the story's latest results, and all the rows that it has given or spoken of.
        self._found: list[Row] = []
        self.rows: dict[Row, Row] = {}
        # What the story last spoke of, unless the user may since have turned to another row.
        self._in_focus: Sequence[Row] = ()

    def hear(self, message: UserTurn) -> None:
        if message.entities or self._extractor.extract(message, self._names()).mentions:
            self._in_focus = ()

    def take_results(self, results: Results) -> None:
        self._found = [self._schema.row_from(self._table, values) for values in results.whole_rows]
        self._found += [row for name in results.ids for row in self._rows_called(self._table, name)]
        self.rows.update(zip(self._found, self._found, strict=True))
        self._in_focus, self._results = (), results

    def take_turn(self, expected: Expected) -> None:
        turn = expected.turn
        self.rows.update(zip(expected.rows, expected.rows, strict=True))
        if turn.query:
            self._table, self._found = self._schema.table_name(turn.table), []
        if turn.query or turn.action in (QUERY_RESPONSE, QUERY_ACTION):
            self._query, self._results = turn.query, None
        if self.needs_values(turn) or turn.values or turn.text:
            self._in_focus = expected.rows

    def expect(self, turn: BotTurn) -> Expected:
        wording = self._wordings.get(turn.action, Wording())
        queries = turn.query is not None or turn.action in (QUERY_RESPONSE, QUERY_ACTION)
        rows = () if queries or turn.listed or wording.shows_list else self._rows_in(turn, wording)
        values = dict(turn.values)
        for column in wording.columns:
            cells = {row.values.get(column) for row in rows}
            if len(cells) == 1 and None not in cells:
                values.setdefault(column, rows[0].values[column])
        left_open = [column not in values for column in wording.columns]
        left_open += [queries and turn.query is None, wording.shows_list and not turn.listed]
        number = turn.number or (self._number(turn) if wording.says_number else None)
        left_open += [wording.says_number and number is None]
        return Expected(replace(turn, values=values, number=number), rows, sum(left_open))

    def needs_values(self, turn: BotTurn) -> bool:
        wording = self._wordings.get(turn.action, Wording())
        asks = turn.query or turn.action in (QUERY_RESPONSE, QUERY_ACTION)
        return bool(
            wording.columns or wording.shows_list or wording.says_number or asks or turn.row or turn.listed
        )

    def has_right_action(self, predicted: BotTurn, expected: Expected) -> bool:
        if predicted.action != TEXT_RESPONSE:
            return predicted.action == expected.turn.action
        # A generator's text must be the story's, with anything in the place of an open value.
        text = self.text_of(expected.turn)
        parts = re.split(r"\{kb\w*\}", text) if expected.open_values else [text]
        pattern = ".+".join(re.escape(key_of(part)) for part in parts)
        return bool(re.fullmatch(pattern, key_of(self.text_of(predicted))))

    def is_right(self, predicted: BotTurn, expected: Expected) -> bool:
        """Whether the action and every value that the story settles are right."""
        return self.has_right_action(predicted, expected) and not self.wrong_value(predicted, expected)

    def wrong_value(self, predicted: BotTurn, expected: Expected) -> str | None:
        """For a turn with the right action: the first of its values that is wrong, in words."""
        turn = expected.turn
        if predicted.action == TEXT_RESPONSE:
            return None
        if turn.query and not (predicted.query and self._are_the_same(predicted.query, turn.query)):
            return self._difference(predicted.query or Query(), turn.query)
        if turn.number is not None and identity(predicted.number or "") != identity(turn.number):
            return f"The number is {predicted.number}, and should be {turn.number}."
        places = [[row.id for row in self._rows_called(turn.table, name)] for name in turn.listed]
        if places and not (
            len(places) == len(predicted.listed) and all(map(list.__contains__, places, predicted.listed))
        ):
            return "The list has other rows, or another order."
        if turn.row is not None and predicted.row not in [row.id for row in expected.rows]:
            return f"It is about the row {predicted.row}, and should be about {turn.row}."
        for column in (c for c in self._wordings.get(turn.action, Wording()).columns if c in turn.values):
            if identity(said := predicted.values.get(column, "")) != identity(turn.values[column]):
                return f"The {column} is {said or 'missing'}, and should be {turn.values[column]}."
        return None

    def text_of(self, turn: BotTurn) -> str:
        """What the user reads. For an action with no text, its name and what it acts on."""
        if turn.query:
            return f"{turn.action} {_described(turn.query)}"
        if turn.text is not None:
            return turn.text
        names = (
            next((self._schema.name_of(row)[1] for row in self._rows_called(turn.table, given)), given)
            for given in turn.listed
        )
        template = self._wordings.get(turn.action, Wording()).text
        turn = replace(turn, listed=tuple(names))
        return render(template, turn) if template else " ".join(filter(None, [turn.action, turn.row]))

    def _are_the_same(self, one: Query, other: Query) -> bool:
        return self._schema.canonical(one).asks_the_same_as(self._schema.canonical(other))

    def _difference(self, made: Query, wanted: Query) -> str:
        own, told = (set(self._schema.canonical(each).clauses) for each in (made, wanted))
        parts = {"has": own - told, "lacks": told - own}
        found = [f"{verb} {_described(Query(tuple(each)))}" for verb, each in parts.items() if each]
        return f"The query {', and '.join(found) or f'is on {made.table}, not {wanted.table}'}."

    def _number(self, turn: BotTurn) -> str | None:
        query, results = (turn.query, None) if turn.query else (self._query, self._results)
        if results is None and query and self._kb.tables:
            results = self._kb.search(query)
        return results.number_for(query) if results else None

    def _rows_in(self, turn: BotTurn, wording: Wording) -> Sequence[Row]:
        if turn.row is not None:
            return self._rows_called(turn.table, turn.row)
        if not turn.values:
            return self._in_focus if wording.columns else ()
        named = [row for row in self.rows.values() if self._schema.name_of(row)[0] in turn.values]
        for table in (t for t in self._kb.tables.values() if turn.table in (None, t.name)):
            for column in (column for column in table.schema.identifying if column in turn.values):
                named += table.rows_with(column, turn.values[column], MOST_NAMESAKES)
        return self._nearest([row for row in named if all(map(row.has, turn.values, turn.values.values()))])

    def _rows_called(self, table: str | None, id_or_name: str) -> list[Row]:
        tables = [table] if table else list(dict.fromkeys([self._table, *self._kb.tables]))
        if row := next(filter(None, (self.rows.get(Row(name, id_or_name, {})) for name in tables)), None):
            return [row]
        stored = self._kb.rows_called(tables, id_or_name)
        if [row.id for row in stored] == [id_or_name]:
            return stored
        named = [
            r for r in self.rows.values() if identity(self._schema.name_of(r)[1]) == identity(id_or_name)
        ]
        return self._nearest([*named, *stored])

    def _nearest(self, namesakes: Sequence[Row]) -> list[Row]:
        """Those among the story's results, if any are."""
        return list(dict.fromkeys([row for row in self._found if row in namesakes] or namesakes))

    def _names(self) -> tuple[tuple[str, str], ...]:
        return tuple(self._schema.name_of(row) for row in self.rows if row.position is None)


def _described(query: Query) -> str:
    signs = {"eq": "=", "ne": "!=", "gte": ">=", "gt": ">", "lte": "<=", "lt": "<"}
    conditions = (
        f"{c.column}{signs.get(c.operator, f' {c.operator} ')}{c.value}".strip()
        for c in sorted(query.clauses)
    )
    return " ".join([*([f"{query.table}:"] if query.table else []), *conditions])
