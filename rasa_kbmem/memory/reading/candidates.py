"""The list of filled-in replies among which the published selection models choose."""

from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from copy import copy
from itertools import product
from math import prod

import numpy as np

from rasa_kbmem.dialogue import BotTurn
from rasa_kbmem.knowledge.query import Condition, Query, Row
from rasa_kbmem.knowledge.values import identity
from rasa_kbmem.memory.batch import Batch
from rasa_kbmem.memory.conversation import Conversation
from rasa_kbmem.memory.inventory import Inventory, Use
from rasa_kbmem.memory.reading.lines import names_of
from rasa_kbmem.memory.reading.script import words_of
from rasa_kbmem.memory.reading.spelled import token_of
from rasa_kbmem.memory.reading.words import Splitter
from rasa_kbmem.memory.utterance import Reader
from rasa_kbmem.memory.vocabulary import Vocabulary

# Past these sizes, the list has only what stories said and what the dialogue offers.
MOST_ROWS = 2_000
MOST_QUERIES = 5_000
_BAGS = ("candidate_words", "candidate_entities", "candidate_values")


class Candidates:
    def __init__(
        self, inventory: Inventory, splitter: Splitter, vocabulary: Vocabulary, is_typed: bool
    ) -> None:
        self._inventory, self._splitter = inventory, splitter
        self._vocabulary, self._is_typed = vocabulary, is_typed
        self.turns: list[BotTurn] = []
        self.values: dict[str, int] = {}
        self._numbers: dict[Hashable, int] = {}
        self._flat = {f"{name}_{part}": np.zeros(0, np.int32) for name in _BAGS for part in ("ids", "bags")}

    def number_of(self, turn: BotTurn) -> int:
        return self._numbers[key_of_turn(turn)]

    def arrays(self) -> Batch:
        return self._flat | {"sizes": np.array([len(self.turns), len(self.values) + 1], np.int32)}

    def extended(self, turns: Iterable[BotTurn]) -> "Candidates":
        new = {key: turn for turn in turns if (key := key_of_turn(turn)) not in self._numbers}
        if not new:
            return self
        more = copy(self)
        more.turns, more.values = [*self.turns, *new.values()], dict(self.values)
        more._numbers = self._numbers | {key: number for number, key in enumerate(new, len(self.turns))}
        added: dict[str, list[int]] = {name: [] for name in self._flat}
        for number, turn in enumerate(new.values(), len(self.turns)):
            words = words_of(turn, self._inventory.texts, self._splitter, {}, exactly=True)
            entities = [word for word in words if word.columns]
            bags = (
                self._vocabulary.ids(names_of(words, self._is_typed)),
                self._vocabulary.ids(map(token_of, entities)),
                [more.values.setdefault(word.name, len(more.values) + 1) for word in entities],
            )
            for name, ids in zip(_BAGS, bags, strict=True):
                added[f"{name}_ids"] += ids
                added[f"{name}_bags"] += [number] * len(ids)
        more._flat = {
            name: np.append(ids, np.array(added[name], np.int32)) for name, ids in self._flat.items()
        }
        return more


def as_candidate(turn: BotTurn, use: Use) -> BotTurn:
    """A candidate is what is said. It does not know which row that is of."""
    values = {c: turn.values[c] for c in (*use.row_columns, *use.said_columns) if c in turn.values}
    return BotTurn(
        turn.action, values, turn.query.table if turn.query else None, query=turn.query, text=turn.text
    )


def key_of_turn(turn: BotTurn) -> Hashable:
    asked = (turn.query or Query()).keys
    return turn.action, turn.table, asked, frozenset((c, identity(value)) for c, value in turn.values.items())


def shape_of(turn: BotTurn) -> tuple[str, str | None, tuple[tuple[str, str], ...]]:
    """A query without its values."""
    tests = sorted((c.column, c.operator) for c in (turn.query or Query()).conditions)
    return turn.action, turn.table, tuple(tests)


def from_knowledge_base(reader: Reader, said: Sequence[BotTurn]) -> Iterator[BotTurn]:
    """Each response with each row, and each query of the stories with each of its columns' values."""
    tables = [table for table in reader.kb.tables.values() if table.size <= MOST_ROWS]
    rows = {table.name: list(map(table.row_at, range(table.size))) for table in tables}
    yield from _about(reader.inventory, [row for each in rows.values() for row in each])
    shapes = (shape_of(turn) for turn in said if turn.query and not turn.values)
    for action, table, tests in dict.fromkeys(shapes):
        own = rows.get(reader.kb.table_name(table), [])
        choices = [dict.fromkeys(row.values[c] for row in own if c in row.values) for c, _ in tests]
        for values in product(*choices) if prod(map(len, choices)) <= MOST_QUERIES else ():
            conditions = tuple(Condition(*test, value) for test, value in zip(tests, values, strict=True))
            yield BotTurn(action, table=table, query=Query(conditions, table))


def from_dialogue(conversation: Conversation, shapes: Collection[Hashable]) -> Iterator[BotTurn]:
    """A query is on offer only if a story has one of its shape, since no other was ever ruled out."""
    inventory = conversation.inventory
    wishes = conversation.wished_values()
    yield from _about(inventory, conversation.rows_at_hand, wishes)
    for action, use in _learned_uses(inventory):
        if use.row_columns or not all(column in wishes for column in use.said_columns):
            continue
        said = {column: wishes[column] for column in use.said_columns}
        if use.queries:
            tables = inventory.tables if len(inventory.tables) > 1 else [None]
            turns = (BotTurn(action, said, table, query=conversation.plain_query(table)) for table in tables)
            yield from (turn for turn in turns if shape_of(turn) in shapes)
        else:
            yield BotTurn(action, said)


def _about(
    inventory: Inventory, rows: Sequence[Row], wishes: Mapping[str, str] | None = None
) -> Iterator[BotTurn]:
    for action, use in _learned_uses(inventory):
        for row in rows if use.row_columns else ():
            values = {c: row.values.get(c, "") for c in use.row_columns}
            values |= {c: (wishes or {}).get(c, "") for c in use.said_columns}
            if all(values.values()):
                yield BotTurn(action, values)


def _learned_uses(inventory: Inventory) -> Iterator[tuple[str, Use]]:
    return ((action, inventory.uses[action]) for action in inventory.actions if action in inventory.uses)
