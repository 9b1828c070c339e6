"""What must be chosen to carry out an action: a row, a value for a placeholder, the parts of a query.

Each choice is a pointer: a softmax over options that are described by their relations to the dialogue.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field

from rasa_kbmem.knowledge.column import Kind
from rasa_kbmem.memory.conversation import Conversation
from rasa_kbmem.memory.inventory import Use
from rasa_kbmem.memory.pointing.options import Option, value_options
from rasa_kbmem.memory.pointing.selectors import MEANT, NEXT, selections

ROW, SAY, TABLE, FILTER = "row", "say", "table", "filter"
UPPER_BOUNDS = ("lte", "lt")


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
        choices.append(Choice(SAY, column, value_options(conversation, column, ("eq",), to_say=True)))
    if use.queries:
        choices += _query_choices(conversation)
    for choice in choices:
        choice.features += [f"choose:{choice.kind}", f"choose:{choice.kind}:{choice.column}", f"for:{action}"]
        if choice.kind in (ROW, TABLE) and conversation.utterance:
            choice.features += [f"cue:{cue}" for cue in sorted(conversation.utterance.cues)]
    return choices


def _row_choice(conversation: Conversation, use: Use) -> Choice:
    priors = {MEANT: 9.0 if conversation.points_at_row else 2.0, NEXT: 1.0}
    options = [
        Option(
            selection,
            [
                f"select:{selection.name}",
                f"family:{selection.family}",
                f"end:{selection.name.partition(':')[2]}",
            ],
            priors.get(selection.family, 0.0),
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
            allowed = [operator for operator in operators if (operator in UPPER_BOUNDS) == is_upper]
            if allowed and (options := value_options(conversation, column, allowed)):
                is_given = any(option.cell for option in options) and kind is not Kind.NUMBER
                anything = Option(None, ["any", f"any:{is_given}", f"any:{column}:{is_upper}:{is_given}"])
                yield Choice(FILTER, column, [*options, anything], [f"upper:{is_upper}"], is_upper)
