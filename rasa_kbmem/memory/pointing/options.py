"""The values that a pointer may give a column: those that the user said, and those that stories supply."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from rasa_kbmem.knowledge.column import Kind, NumberColumn
from rasa_kbmem.knowledge.query import Condition
from rasa_kbmem.knowledge.values import as_number
from rasa_kbmem.memory.conversation import Cell, Conversation
from rasa_kbmem.memory.utterance import NUMBER, PRONOUN

_MOST_MENTIONS = 8
_KEPT = "in latest query"


@dataclass
class Option:
    # A Selection, a Condition, a table's name, or None for 'any'.
    outcome: Any
    features: list[str]
    # Added to the score. It decides wherever the stories do not.
    prior: float = 0.0
    cell: Cell | None = None
    gold: float = 0.0


def value_options(
    conversation: Conversation, column: str, operators: Sequence[str], to_say: bool = False
) -> list[Option]:
    """Each outcome is a Condition. The value is for a query, or with `to_say` for a placeholder."""
    inventory = conversation.inventory
    if inventory.kinds.get(column) is Kind.NUMBER:
        said = _numbers(conversation, column, operators)
    else:
        said = _words(conversation, column, operators, may_name_row=to_say or column in inventory.operators)
    return [*said, *_constants(conversation, column, operators, to_say)]


def _words(
    conversation: Conversation, column: str, operators: Sequence[str], may_name_row: bool
) -> Iterator[Option]:
    cells = [
        cell
        for cell in conversation.request
        if cell.mention.column == column and (may_name_row or not cell.mention.names_row)
    ]
    for age, cell in _latest_first(cells):
        for operator in operators:
            option = _option(conversation, Condition(column, operator, cell.mention.value), cell, age, [])
            option.prior = (4.0 - 2 * (operator != "eq")) - min(age, 2) - 0.5 * age
            yield option


def _numbers(conversation: Conversation, column: str, operators: Sequence[str]) -> Iterator[Option]:
    """A number has no column of its own, so its size and the words beside it must tell."""
    holders = {
        cell: _holders(conversation, cell.mention.value)
        for cell in conversation.request
        if cell.mention.column == NUMBER
    }
    # A new number that only this column can hold replaces the one that was queried.
    claimed = [cell for cell, columns in holders.items() if not cell.queried and columns == {column}]
    for age, cell in _latest_first(list(holders)):
        in_range = column in holders[cell]
        is_named = any(word[:3] == part[:3] for word in cell.mention.nearby for part in column.split("_"))
        if PRONOUN in cell.mention.labels and not is_named:
            continue
        signs = [f"in range:{in_range}", f"named:{is_named}"]
        for operator in operators:
            option = _option(conversation, Condition(column, operator, cell.mention.value), cell, age, signs)
            option.prior = 8.0 * (in_range + is_named / 2 - 1) - 0.5 * age + 2.0 * (cell in claimed)
            if cell.queried:
                option.prior += 8.0 * (_KEPT in option.features) - 4 - 8.0 * bool(claimed)
            yield option


def _constants(
    conversation: Conversation, column: str, operators: Sequence[str], to_say: bool
) -> Iterator[Option]:
    for constant in conversation.inventory.constants.get(column, ()):
        condition = Condition(column, constant.operator, constant.value)
        kept = _kept(conversation, condition)
        is_called_for = kept or not constant.cues or not conversation.cues.isdisjoint(constant.cues)
        if constant.operator not in operators or not is_called_for:
            continue
        if not to_say or conversation.kb.has(column, constant.value):
            features = ["constant", f"constant:{column}:{constant.operator}:{constant.value}", *kept]
            yield Option(condition, features, 4.0 * bool(constant.cues))


def _latest_first(cells: Sequence[Cell]) -> Iterator[tuple[int, Cell]]:
    return enumerate(reversed(cells[-_MOST_MENTIONS:]))


def _option(
    conversation: Conversation, condition: Condition, cell: Cell, age: int, signs: Sequence[str]
) -> Option:
    column, operator = condition.column, condition.operator
    features = [f"age:{min(age, 3)}", f"answered:{cell.answered_by}", f"queried:{cell.queried}"]
    if cell in conversation.latest:
        features.append("in latest message")
    if any(other.step == cell.step and _share_words(other, cell) for other in conversation.request):
        features.append(f"double:{column}")
    features += [
        *signs,
        *(f"label:{label}:{column}" for label in cell.mention.labels),
        f"operator:{operator}",
        *_kept(conversation, condition),
    ]
    for word in filter(str.isalpha, cell.mention.nearby):
        features += [f"beside:{word}:{operator}", f"beside:{word}:{column}"]
    return Option(condition, features, cell=cell)


def _share_words(one: Cell, other: Cell) -> bool:
    return one is not other and one.mention.first == other.mention.first >= 0


def _kept(conversation: Conversation, condition: Condition) -> list[str]:
    query = conversation.findings.query
    return [_KEPT] if query and conversation.is_query_open and condition.key in query.keys else []


def _holders(conversation: Conversation, value: str) -> set[str]:
    """The columns that stories query, and whose range has the number."""
    number = as_number(value) or 0.0
    return {
        name
        for table in conversation.kb.tables.values()
        for name, column in table.columns.items()
        if isinstance(column, NumberColumn)
        and name in conversation.inventory.operators
        and column.spans(number)
    }
