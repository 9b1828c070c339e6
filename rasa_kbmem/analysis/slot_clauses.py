"""Finds the values that stories' queries take from a slot, as `customer: u1` after `user_id: u1`."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from rasa_kbmem.dialogue import BotTurn, Dialogue, Step
from rasa_kbmem.schema.query import Clause, Query
from rasa_kbmem.schema.tables import Schema
from rasa_kbmem.schema.values import as_truth, identity


def with_slot_clauses(dialogues: Sequence[Dialogue]) -> Sequence[Dialogue]:
    """A test takes its value from a slot if the two are equal wherever the slot is set and nobody said it."""
    if not any(step.slots for dialogue in dialogues for step in dialogue.steps):
        return dialogues
    equal: dict[tuple[str, str], set[str]] = defaultdict(set)
    differing: dict[tuple[str, str], set[str]] = defaultdict(set)
    for dialogue in dialogues:
        for before, clause in _unsaid(dialogue):
            for slot, value in before.slots.items():
                found = equal if identity(value) == identity(clause.value) else differing
                found[clause.column, clause.operator].add(slot)
    slots = {test: min(names) for test, each in equal.items() if (names := each - differing[test])}
    return [_rewritten(dialogue, slots) for dialogue in dialogues] if slots else dialogues


def required_clauses(dialogues: Sequence[Dialogue], schema: Schema) -> dict[str, list[list[str]]]:
    """For each table, the clauses with a slot that all its queries have."""
    shared: dict[str, set[Clause]] = {}
    for query in (turn.query for dialogue in dialogues for turn in dialogue.bot_turns if turn.query):
        clauses = {clause for clause in schema.canonical(query).clauses if clause.slot}
        shared.setdefault(schema.table_name(query.table), clauses).intersection_update(clauses)
    return {
        name: [[c.column, c.operator, c.value] for c in sorted(each)] for name, each in shared.items() if each
    }


def _unsaid(dialogue: Dialogue) -> Iterator[tuple[Step, Clause]]:
    """Each condition whose value the user does not give, with the step before its query."""
    entities = (
        *(e for turn in dialogue.user_turns for e in turn.entities),
        *(e for s in dialogue.steps for e in s.collected),
    )
    given = {(entity.type, identity(entity.value)) for entity in entities}
    for before, step in pairwise(dialogue.steps):
        query = step.turn.query if isinstance(step.turn, BotTurn) else None
        for clause in query.conditions if query else ():
            is_said = (clause.column, identity(clause.value)) in given or dialogue.has_typed(clause.value)
            # Two flags are equal too often by chance.
            if not (is_said or clause.slot or as_truth(clause.value)):
                yield before, clause


def _rewritten(dialogue: Dialogue, slots: dict[tuple[str, str], str]) -> Dialogue:
    unsaid, steps = {clause for _, clause in _unsaid(dialogue)}, list(dialogue.steps)
    for at, step in enumerate(steps):
        if isinstance(step.turn, BotTurn) and (query := step.turn.query):
            clauses = (
                c.from_slot(slots[test]) if c in unsaid and (test := (c.column, c.operator)) in slots else c
                for c in query.clauses
            )
            steps[at] = replace(
                step, turn=replace(step.turn, query=Query(tuple(dict.fromkeys(clauses)), query.table))
            )
    return replace(dialogue, steps=tuple(steps))
