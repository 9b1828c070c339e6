"""A conversation as lines of words, for the architectures that read and write words."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from rasa_kbmem.backends.sql import allows
from rasa_kbmem.dialogue import TEXT_RESPONSE, BotTurn, Step, UserTurn
from rasa_kbmem.nlu.frame import NUMBER
from rasa_kbmem.nlu.words import (
    Splitter,
    Values,
    Word,
    name_of,
    value_word,
    values_of,
    values_of_rows,
)
from rasa_kbmem.schema.query import Clause, Query
from rasa_kbmem.schema.tables import Row
from rasa_kbmem.schema.values import as_number
from rasa_kbmem.state.dialogue_state import DialogueState
from rasa_kbmem.state.implied import spelled_out, with_names
from rasa_kbmem.state.renewal import renewed
from rasa_kbmem.state.rows import rows_at_hand
from rasa_kbmem.state.update import update
from rasa_kbmem.story_format import render

USER, BOT = "user", "bot"
# Words that nobody can type, since they hold a space.
ACTION, TABLE, CONDITION = "<action> ", "<table> ", "<condition> "


class Line(NamedTuple):
    speaker: str
    words: Sequence[Word]
    step: int


class Script:
    def __init__(self, state: DialogueState, splitter: Splitter, actions: Mapping[str, str]) -> None:
        """`actions` gives the story action that a reply's outline stands for, where that matters."""
        self.state = state
        self.lines: list[Line] = []
        self.action = ""  # of the latest bot turn
        self.results_at = 0  # how many lines came before the latest results
        self.splitter, self._actions = splitter, actions
        self._rows: list[Row] | None = None
        self._near: tuple[list[Row], Values] = ([], {})

    @property
    def rows(self) -> list[Row]:
        if self._rows is None:
            self._rows = rows_at_hand(self.state)
        return self._rows

    @property
    def near(self) -> Values:
        if (rows := self.rows) != self._near[0]:
            self._near = rows, values_of_rows(rows)
        return self._near[1]

    def add(self, step: Step, hidden: bool = False) -> None:
        """Take the next step. A story's reply is read from its text alone, as a generated one must be."""
        turn, position = step.turn, self.state.length
        if isinstance(turn, UserTurn) and not hidden:
            self.lines.append(Line(USER, self.heard(turn), position))
        elif isinstance(turn, BotTurn) and position and not hidden:
            turn = spelled_out(self.state, turn)
            self.lines.append(Line(BOT, self._words(turn), position))
            step = replace(step, turn=self._as_read(turn, self.lines[-1].words))
        self.state = update(self.state, step)
        self._rows = None
        if isinstance(step.turn, BotTurn):
            self.action = step.turn.action
        if step.results is not None or (isinstance(step.turn, BotTurn) and step.turn.query):
            self.results_at = len(self.lines)

    def renew(self) -> None:
        self.state, self._rows, self._near = renewed(self.state), None, ([], {})

    def heard(self, turn: UserTurn) -> list[Word]:
        if turn.text and self.state.ontology.has_text:
            return self.splitter.split(turn.text, self.near, is_users=True)
        return [Word(f"/{turn.intent}"), *(value_word(e.type, e.value) for e in turn.entities if e.value)]

    def said(self, turn: BotTurn, exactly: bool = False) -> list[Word]:
        return self._words(spelled_out(self.state, turn), exactly)

    def _words(self, turn: BotTurn, exactly: bool = False) -> list[Word]:
        turn = with_names(self.state, turn)
        return words_of(turn, self.state.ontology.texts, self.splitter, self.near, exactly)

    def _as_read(self, turn: BotTurn, words: Sequence[Word]) -> BotTurn:
        if turn.query or (words and words[0].name.startswith(ACTION)):
            return turn
        names = {word.name for word in words if word.columns}
        labels = ((row, self.state.schema.name_of(row)[1]) for row in (self.rows if names else ()))
        named = [row for row, label in labels if name_of(label) in names]
        for word in (word for word in words if word.columns and not named):
            tables = self.state.kb.tables.values()
            named = [
                row
                for t in tables
                if t.schema.name_column in word.columns
                for row in t.rows_with(t.schema.name_column, word.spelling, 2)
            ]
        action = self._actions.get(outline_of(words), TEXT_RESPONSE)
        return BotTurn(action, table=named[0].table, row=named[0].id) if len(named) == 1 else BotTurn(action)


def words_of(
    turn: BotTurn, texts: Mapping[str, str], splitter: Splitter, near: Values, exactly: bool
) -> list[Word]:
    """A bot turn as words. With `exactly`, a response's fixed wording is never taken for a value."""
    if turn.query:
        words = [Word(ACTION + turn.action), *([Word(TABLE + turn.query.table)] if turn.query.table else [])]
        conditions = {clause for clause in turn.query.conditions if not clause.slot}
        for condition in sorted(conditions):
            words.append(Word(f"{CONDITION}{condition.column} {condition.operator}"))
            is_number = as_number(condition.value) is not None
            words.append(value_word(NUMBER if is_number else condition.column, condition.value))
        others = sorted(set(turn.query.clauses) - conditions)
        return words + [Word(f"{CONDITION}{c.column} {c.operator} {c.value}") for c in others]
    if turn.text is not None:
        return splitter.split(turn.text, near)
    if not texts.get(turn.action):
        return [Word(ACTION + turn.action)]
    text = render(texts[turn.action], turn)
    if exactly and not turn.listed:
        return splitter.split(text, values_of(turn.values.items()), only_near=True)
    return splitter.split(text, near)


def outline_of(words: Sequence[Word]) -> str:
    return " ".join(word.name for word in words if not word.columns)


def query_of(words: Sequence[Word], state: DialogueState) -> Query:
    """The query that generated words spell. A condition that makes no sense is left out."""
    clauses: dict[Hashable, Clause] = {}
    for word, value in pairwise([*words, Word("")]):
        if not word.name.startswith(CONDITION):
            continue
        name, operator, *fixed = word.name.removeprefix(CONDITION).split(" ")
        clause, column = (
            Clause(name, operator, "".join(fixed or value.spelling)),
            state.schema.columns.get(name),
        )
        if fixed or (column and value.columns and allows(column, clause)):
            clauses[clause if name in state.ontology.listed_columns else (name, operator)] = clause
    table = next((word.name.removeprefix(TABLE) for word in words if word.name.startswith(TABLE)), None)
    return Query(tuple(clauses.values()), table)
