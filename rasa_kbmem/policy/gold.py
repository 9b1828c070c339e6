"""Marks the options that yield what a story did."""

from collections.abc import Sequence

from rasa_kbmem.dialogue import BotTurn
from rasa_kbmem.policy.choices import FILTER, ROW, SECOND_TESTS, TABLE, Choice
from rasa_kbmem.policy.selectors import NEXT
from rasa_kbmem.schema.query import Clause
from rasa_kbmem.schema.tables import Row
from rasa_kbmem.state.dialogue_state import DialogueState
from rasa_kbmem.state.rows import rows_in


def mark_gold(choices: Sequence[Choice], state: DialogueState, turn: BotTurn, for_training: bool) -> None:
    """Give each such option its share of the credit."""
    for choice in choices:
        if choice.kind == ROW:
            rows = rows_in(state, turn)
            for option in choice.options:
                option.gold = option.outcome.probability_of(rows)
            if for_training:
                _adjust(choice, state, rows, state.ontology.spec_of(turn.action).picks_rows)
        elif choice.kind == TABLE:
            for option in choice.options:
                option.gold = float(option.outcome == state.schema.table_name(state.query_in(turn).table))
        else:
            wanted = {clause.key for clause in _wanted(choice, state, turn)}
            for option in choice.options:
                option.gold = float({clause.key for clause in option.outcome} == wanted)


def _adjust(choice: Choice, state: DialogueState, rows: Sequence[Row], picks_rows: bool) -> None:
    in_focus, *others = choice.options
    if in_focus.gold and (state.points_at_row or not picks_rows):
        # Other ways to a row that the user pointed at, or that the action just keeps to, are accidents.
        for option in others:
            option.gold = 0.0
    elif state.focus.row is None and any(option.gold for option in others):
        in_focus.gold = 0.0  # the only result is in focus by accident too
    elif rows and not any(option.gold for option in choice.options) and state.results.is_fresh(rows[0]):
        # No order explains the story's row, but it still shows that the action offers a new one.
        for option in others:
            option.gold = float(option.outcome.family == NEXT)


def _wanted(choice: Choice, state: DialogueState, turn: BotTurn) -> list[Clause]:
    if choice.kind == FILTER:
        clauses = (clause for clause in state.query_in(turn).clauses if clause.column == choice.column)
        return [clause for clause in clauses if (clause.operator in SECOND_TESTS) == choice.is_second]
    value = {**state.constraint_values(), **turn.values}.get(choice.column, "")
    return [Clause(choice.column, "eq", state.schema.columns[choice.column].canonical(value))]
