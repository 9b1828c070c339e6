"""What must be chosen to carry out an action: a row, a value for a placeholder, the parts of a query.

Each choice is a pointer: a softmax over options that are described by their relations to the dialogue.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from rasa_kbmem.dialogue import BotTurn
from rasa_kbmem.knowledge.column import Kind, NumberColumn
from rasa_kbmem.knowledge.query import Condition, Query, Row
from rasa_kbmem.knowledge.values import as_number, identity
from rasa_kbmem.memory.conversation import Cell, Conversation
from rasa_kbmem.memory.inventory import Use
from rasa_kbmem.memory.pointing.selectors import MEANT, NEXT, selections
from rasa_kbmem.memory.utterance import NUMBER, PRONOUN

ROW, SAY, TABLE, FILTER = "row", "say", "table", "filter"
_MOST_MENTIONS = 8
_UPPER_BOUNDS = ("lte", "lt")


@dataclass
class Option:
    # A Selection, a Condition, a table's name, or None for 'any'.
    outcome: Any
    features: list[str]
    # Added to the score. It decides wherever the stories do not.
    prior: float = 0.0
    cell: Cell | None = None
    gold: float = 0.0


@dataclass
class Choice:
    kind: str
    column: str
    options: list[Option]
    features: list[str] = field(default_factory=list)
    is_upper_bound: bool = False


def choices_for(conversation: Conversation, action: str, use: Use) -> list[Choice]:
    choices = []
    if use.acts_on_row or use.list_length:
        choices.append(_row_choice(conversation, use))
    for column in use.said_columns:
        choices.append(Choice(SAY, column, _value_options(conversation, column, ("eq",), to_say=True)))
    if use.queries:
        choices += _query_choices(conversation)
    for choice in choices:
        choice.features += [f"choose:{choice.kind}", f"choose:{choice.kind}:{choice.column}", f"for:{action}"]
        if choice.kind in (ROW, TABLE) and conversation.utterance:
            choice.features += [f"cue:{cue}" for cue in sorted(conversation.utterance.cues)]
    return choices


def mark_gold(
    choices: Sequence[Choice], conversation: Conversation, turn: BotTurn, use: Use, exactly: bool = False
) -> None:
    """Give each option that yields what the story did its share of the credit."""
    query = turn.query or (conversation.plain_query(turn.table) if use.queries else Query())
    for choice in choices:
        if choice.kind == ROW:
            _mark_rows(choice, conversation.rows_in(turn, use), exactly)
            meant, *others = choice.options
            # Other ways to a row that the user pointed at, or that the action just keeps to, are accidents.
            is_plain = conversation.points_at_row or not use.picks_rows
            for option in others if meant.gold and is_plain and not exactly else ():
                option.gold = 0.0
            continue
        if choice.kind == TABLE:
            wanted: list[Any] = [conversation.kb.table_name(query.table)]
        elif choice.kind == SAY:
            wish = conversation.wishes().get(choice.column)
            value = turn.values.get(choice.column, wish.value if wish else "")
            wanted = [("eq", identity(value))]
        else:
            wanted = [
                (condition.operator, identity(condition.value))
                for condition in query.conditions
                if condition.column == choice.column
                and (condition.operator in _UPPER_BOUNDS) == choice.is_upper_bound
            ] or [None]
        for option in choice.options:
            outcome = option.outcome
            given = (outcome.operator, identity(outcome.value)) if isinstance(outcome, Condition) else outcome
            option.gold = float(given in wanted)


def _mark_rows(choice: Choice, rows: Sequence[Row], exactly: bool) -> None:
    for option in choice.options:
        option.gold = option.outcome.chance_of(rows)
    if rows and not exactly and not any(option.gold for option in choice.options):
        # No order explains the story's row, but it still shows whether the action offers a new one.
        for option in choice.options:
            option.gold = float(option.outcome.family == NEXT and rows[0] in option.outcome.rows)


def _row_choice(conversation: Conversation, use: Use) -> Choice:
    options = [
        Option(
            selection,
            [
                f"select:{selection.name}",
                f"family:{selection.family}",
                f"end:{selection.name.partition(':')[2]}",
            ],
            prior={MEANT: 9.0 if conversation.points_at_row else 2.0, NEXT: 1.0}.get(selection.family, 0.0),
        )
        for selection in selections(conversation, use.row_columns)
        if use.offers_rows or selection.family != NEXT
    ]
    return Choice(ROW, "", options)


def _query_choices(conversation: Conversation) -> Iterator[Choice]:
    inventory = conversation.inventory
    if len(inventory.tables) > 1:
        yield Choice(TABLE, "", [Option(table, [f"table:{table}"]) for table in inventory.tables])
    for column, kind in inventory.kinds.items():
        if kind is Kind.NUMBER and column not in inventory.operators:
            continue
        # A comparison that stories make on one column can be made on the others of its kind.
        seen = (o for c, used in inventory.operators.items() if inventory.kinds.get(c) is kind for o in used)
        operators = sorted({"eq", *seen})
        for is_upper in (False, True):
            allowed = [operator for operator in operators if (operator in _UPPER_BOUNDS) == is_upper]
            if options := _value_options(conversation, column, allowed):
                is_given = any(option.cell for option in options) and kind is not Kind.NUMBER
                anything = Option(None, ["any", f"any:{is_given}", f"any:{column}:{is_upper}:{is_given}"])
                yield Choice(FILTER, column, [*options, anything], [f"upper:{is_upper}"], is_upper)


def _value_options(
    conversation: Conversation, column: str, operators: Sequence[str], to_say: bool = False
) -> list[Option]:
    if not operators:
        return []
    inventory = conversation.inventory
    is_numeric = inventory.kinds.get(column) is Kind.NUMBER
    cells = [
        cell for cell in conversation.request if cell.mention.column == (NUMBER if is_numeric else column)
    ]
    if not to_say and column not in inventory.operators:
        cells = [cell for cell in cells if not cell.mention.names_row]
    asked = conversation.query.conditions if conversation.query and conversation.is_query_open else ()
    # A new number that only this column can hold replaces the one that was queried.
    claimed = [
        cell
        for cell in cells
        if is_numeric and not cell.queried and _holders(conversation, cell.mention.value) == {column}
    ]
    options = []
    for age, cell in enumerate(reversed(cells[-_MOST_MENTIONS:])):
        is_double = any(
            other.step == cell.step and _share_words(other, cell) for other in conversation.request
        )
        in_range = is_numeric and column in _holders(conversation, cell.mention.value)
        is_named = any(word[:3] == part[:3] for word in cell.mention.nearby for part in column.split("_"))
        if PRONOUN in cell.mention.labels and not is_named:
            continue
        relations = [
            f"age:{min(age, 3)}",
            f"answered:{cell.answered_by}",
            f"queried:{cell.queried}",
            *(["in latest message"] if cell in conversation.latest else []),
            *([f"double:{column}"] if is_double else []),
            *([f"in range:{in_range}", f"named:{is_named}"] if is_numeric else []),
            *(f"label:{label}:{column}" for label in cell.mention.labels),
        ]
        for operator in operators:
            condition = Condition(column, operator, cell.mention.value)
            kept = _relation_to(asked, condition)
            prior = (4.0 - 2 * (operator != "eq")) - min(age, 2) - 0.5 * age
            if is_numeric:
                prior = (
                    8.0 * (in_range + is_named / 2 - 1) + (8.0 * bool(kept) - 4) * cell.queried - 0.5 * age
                )
                prior += 2.0 * (cell in claimed) - 8.0 * (bool(claimed) and cell.queried)
            features = [*relations, f"operator:{operator}", *kept]
            features += [
                f"beside:{word}:{each}"
                for word in cell.mention.nearby
                for each in (operator, column)
                if word.isalpha()
            ]
            options.append(Option(condition, features, prior, cell))
    for constant in inventory.constants.get(column, ()):
        condition = Condition(column, constant.operator, constant.value)
        kept = _relation_to(asked, condition)
        is_cued = not conversation.cues.isdisjoint(constant.cues)
        can_be_used = condition.operator in operators and (is_cued or kept or not constant.cues)
        if can_be_used and not (to_say and not _is_in_kb(conversation, column, constant.value)):
            features = ["constant", f"constant:{column}:{constant.operator}:{constant.value}", *kept]
            options.append(Option(condition, features, 4.0 * bool(constant.cues)))
    return options


def _share_words(one: Cell, other: Cell) -> bool:
    return one is not other and one.mention.first == other.mention.first >= 0


def _relation_to(asked: Sequence[Condition], condition: Condition) -> list[str]:
    is_asked = any(
        (c.column, c.operator) == (condition.column, condition.operator)
        and identity(c.value) == identity(condition.value)
        for c in asked
    )
    return ["in latest query"] if is_asked else []


def _holders(conversation: Conversation, value: str) -> set[str]:
    """The columns that stories query, and whose range has the number."""
    number = as_number(value) or 0.0
    return {
        name
        for table in conversation.kb.tables.values()
        for name, column in table.columns.items()
        if isinstance(column, NumberColumn)
        and name in conversation.inventory.operators
        and column.lowest <= number <= column.highest
    }


def _is_in_kb(conversation: Conversation, column: str, value: str) -> bool:
    return any(table.rows_with(column, value, 1) for table in conversation.kb.tables.values())
