"""Marks the options that yield what a story did."""

from collections.abc import Collection, Hashable, Sequence

from rasa_kbmem.dialogue import BotTurn
from rasa_kbmem.knowledge.query import Condition, Row
from rasa_kbmem.memory.conversation import Conversation
from rasa_kbmem.memory.inventory import Use
from rasa_kbmem.memory.pointing.choices import ROW, SAY, TABLE, UPPER_BOUNDS, Choice
from rasa_kbmem.memory.pointing.selectors import NEXT


def mark_gold(
    choices: Sequence[Choice], conversation: Conversation, turn: BotTurn, use: Use, exactly: bool = False
) -> None:
    """Give each such option its share of the credit. For training, `exactly` is off, and it is adjusted."""
    for choice in choices:
        if choice.kind == ROW:
            rows = conversation.rows_in(turn, use)
            for option in choice.options:
                option.gold = option.outcome.chance_of(rows)
            if not exactly:
                _adjust(choice, rows, keeps_to_row=conversation.points_at_row or not use.picks_rows)
        else:
            wanted = _wanted(choice, conversation, turn)
            for option in choice.options:
                given = option.outcome.key if isinstance(option.outcome, Condition) else option.outcome
                option.gold = float(given in wanted)


def _adjust(choice: Choice, rows: Sequence[Row], keeps_to_row: bool) -> None:
    meant, *others = choice.options
    if meant.gold and keeps_to_row:
        # Other ways to a row that the user pointed at, or that the action just keeps to, are accidents.
        for option in others:
            option.gold = 0.0
    elif rows and not any(option.gold for option in choice.options):
        # No order explains the story's row, but it still shows whether the action offers a new one.
        for option in others:
            option.gold = float(option.outcome.family == NEXT and rows[0] in option.outcome.rows)


def _wanted(choice: Choice, conversation: Conversation, turn: BotTurn) -> Collection[Hashable]:
    if choice.kind == SAY:
        values = {**conversation.wished_values(), **turn.values}
        return [Condition(choice.column, "eq", values.get(choice.column, "")).key]
    query = conversation.query_in(turn)
    if choice.kind == TABLE:
        return [conversation.kb.table_name(query.table)]
    conditions = (c for c in query.conditions if c.column == choice.column)
    return [c.key for c in conditions if (c.operator in UPPER_BOUNDS) == choice.is_upper_bound] or [None]
