"""The list of filled-in replies among which the published selection models choose."""

from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from copy import copy
from itertools import product
from math import prod

import numpy as np

from rasa_kbmem.baselines.features import names_of
from rasa_kbmem.dialogue import BotTurn
from rasa_kbmem.nlu.extractor import MentionExtractor
from rasa_kbmem.nlu.words import Splitter, token_of
from rasa_kbmem.ontology import ActionSpec, Ontology
from rasa_kbmem.schema.query import Clause, Query
from rasa_kbmem.schema.tables import Row
from rasa_kbmem.schema.values import identity
from rasa_kbmem.state.dialogue_state import DialogueState
from rasa_kbmem.state.rows import rows_at_hand
from rasa_kbmem.state.script import words_of
from rasa_kbmem.training.arrays import Batch
from rasa_kbmem.training.vocabulary import Vocabulary

# Past these sizes, the list has only what stories said and what the dialogue offers.
MOST_ROWS = 2_000
MOST_QUERIES = 5_000
_BAGS = ("candidate_words", "candidate_entities", "candidate_values")


class Candidates:
    def __init__(
        self, ontology: Ontology, splitter: Splitter, vocabulary: Vocabulary, is_typed: bool
    ) -> None:
        self._ontology, self._splitter = ontology, splitter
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
            words = words_of(turn, self._ontology.texts, self._splitter, {}, exactly=True)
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


def as_candidate(turn: BotTurn, spec: ActionSpec) -> BotTurn:
    """The turn with only what it says aloud. A candidate has no row."""
    values = {c: turn.values[c] for c in (*spec.row_columns, *spec.said_columns) if c in turn.values}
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


def from_knowledge_base(extractor: MentionExtractor, said: Sequence[BotTurn]) -> Iterator[BotTurn]:
    """Each response with each row, and each query of the stories with each of its columns' values."""
    tables = [table for table in extractor.kb.tables.values() if table.size <= MOST_ROWS]
    rows = {table.name: table.rows(Query(), MOST_ROWS) for table in tables}
    yield from _about(extractor.ontology, [row for each in rows.values() for row in each])
    shapes = (shape_of(turn) for turn in said if turn.query and not turn.values)
    for action, table, tests in dict.fromkeys(shapes):
        own = rows.get(extractor.schema.table_name(table), [])
        choices = [dict.fromkeys(row.values[c] for row in own if c in row.values) for c, _ in tests]
        for values in product(*choices) if prod(map(len, choices)) <= MOST_QUERIES else ():
            conditions = tuple(Clause(*test, value) for test, value in zip(tests, values, strict=True))
            yield BotTurn(action, table=table, query=Query(conditions, table))


def from_dialogue(state: DialogueState, shapes: Collection[Hashable]) -> Iterator[BotTurn]:
    """Candidates about the rows at hand, and the user's query if some story has one of its shape."""
    ontology = state.ontology
    constraints = state.constraint_values()
    yield from _about(ontology, rows_at_hand(state), constraints)
    for action, spec in _learned_specs(ontology):
        if spec.row_columns or not all(column in constraints for column in spec.said_columns):
            continue
        said = {column: constraints[column] for column in spec.said_columns}
        if spec.queries:
            tables = state.schema.tables if len(state.schema.tables) > 1 else [None]
            turns = (BotTurn(action, said, table, query=state.default_query(table)) for table in tables)
            yield from (turn for turn in turns if shape_of(turn) in shapes)
        else:
            yield BotTurn(action, said)


def _about(
    ontology: Ontology, rows: Sequence[Row], constraints: Mapping[str, str] | None = None
) -> Iterator[BotTurn]:
    for action, spec in _learned_specs(ontology):
        for row in rows if spec.row_columns else ():
            values = {c: row.values.get(c, "") for c in spec.row_columns}
            values |= {c: (constraints or {}).get(c, "") for c in spec.said_columns}
            if all(values.values()):
                yield BotTurn(action, values)


def _learned_specs(ontology: Ontology) -> Iterator[tuple[str, ActionSpec]]:
    return ((action, ontology.specs[action]) for action in ontology.actions if action in ontology.specs)
