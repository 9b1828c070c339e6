"""What must be chosen to carry out an action: a row, a value for a placeholder, the parts of a query.

Each choice is a pointer: a softmax over options that are described by their relations to the dialogue.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field

from rasa_kbmem.ontology import ActionSpec
from rasa_kbmem.policy.options import Option, constant_options, mention_options
from rasa_kbmem.policy.selectors import FOCUS, NEXT, selections
from rasa_kbmem.schema.column import ORDERED, Column, Type
from rasa_kbmem.schema.query import COMPARISONS, MODIFIERS
from rasa_kbmem.state.dialogue_state import DialogueState

ROW, SAY, TABLE, FILTER = "row", "say", "table", "filter"
# A column has two choices, so that a query can have both ends of a range, or one tag and not another.
SECOND_TESTS = ("lte", "lt", "lacks")
# What stories show for one column holds for the others of its family. All other types are one family.
_FAMILIES = {Type.NUMBER: 1, Type.DATE: 2, Type.TIME: 2, Type.YES_OR_NO: 3, Type.TAGS: 4}


@dataclass
class Choice:
    kind: str
    column: str
    options: list[Option]
    features: list[str] = field(default_factory=list)
    is_second: bool = False


def choices_for(state: DialogueState, action: str, spec: ActionSpec) -> list[Choice]:
    choices = [_row_choice(state, spec)] if spec.needs_rows else []
    choices += [_say_choice(state, state.schema.columns[name]) for name in spec.said_columns]
    choices += _query_choices(state) if spec.queries else []
    for choice in choices:
        choice.features += [f"choose:{choice.kind}", f"choose:{choice.kind}:{choice.column}", f"for:{action}"]
        if choice.kind in (ROW, TABLE) or choice.column in MODIFIERS:
            choice.features += [f"cue:{cue}" for cue in sorted(state.frame.cues)]
    return choices


def _row_choice(state: DialogueState, spec: ActionSpec) -> Choice:
    priors = {FOCUS: 9.0 if state.points_at_row else 2.0, NEXT: 1.0}
    options = [
        Option(
            each,
            [f"select:{each.name}", f"family:{each.family}", f"end:{each.name.partition(':')[2]}"],
            priors.get(each.family, 0.0),
        )
        for each in selections(state, spec.row_columns)
        if spec.offers_rows or each.family != NEXT
    ]
    return Choice(ROW, "", options)


def _say_choice(state: DialogueState, column: Column) -> Choice:
    said = mention_options(state, column, ["eq"], may_list=False, may_name_row=True)
    constants = constant_options(state, column.name, ["eq"])
    return Choice(
        SAY, column.name, [*said, *(o for o in constants if state.kb.has(column.name, o.outcome[0].value))]
    )


def _query_choices(state: DialogueState) -> Iterator[Choice]:
    ontology, schema = state.ontology, state.schema
    if len(schema.tables) > 1:
        yield Choice(
            TABLE,
            "",
            [Option(name, [f"table:{name}"], 8.0 * _is_named(state, name)) for name in schema.tables],
        )
    # In a parsed request, the user's own values come from the parser.
    is_parsed = state.request.is_parsed
    mentioned = {heard.mention.column for heard in state.request.heard}
    for name, column in schema.columns.items():
        is_queried = name in ontology.operators
        if is_parsed and name not in ontology.constants:
            continue
        if column.type is not Type.NUMBER and name not in mentioned and name not in ontology.constants:
            continue  # it would have no option
        if column.type is Type.NUMBER and not is_queried and not column.is_indexed:
            continue
        family = [
            c for c in ontology.operators if c in schema.columns and _are_alike(column, schema.columns[c])
        ]
        operators = {"eq", *(operator for other in family for operator in ontology.operators[other])}
        operators -= set() if column.type in ORDERED else set(COMPARISONS)
        operators |= {"has"} if column.type is Type.TAGS else set()
        may_list = column.type is Type.TAGS or any(other in ontology.listed_columns for other in family)
        for is_second in (False, True):
            if tests := sorted(each for each in operators if (each in SECOND_TESTS) == is_second):
                said = [] if is_parsed else list(mention_options(state, column, tests, may_list, is_queried))
                is_given = bool(said) and column.type is not Type.NUMBER
                yield from _filter(name, [*said, *constant_options(state, name, tests)], is_second, is_given)
    for name in MODIFIERS:
        yield from _filter(name, list(constant_options(state, name, None)), is_second=False, is_given=False)


def _is_named(state: DialogueState, table: str) -> bool:
    """Whether the request has the table's name, in the singular or the plural."""
    return any(word.removesuffix("s") == table.removesuffix("s") for word in state.request.cues)


def _filter(column: str, options: list[Option], is_second: bool, is_given: bool) -> Iterator[Choice]:
    if options:
        anything = Option((), ["any", f"any:{is_given}", f"any:{column}:{is_second}:{is_given}"])
        yield Choice(FILTER, column, [*options, anything], [f"upper:{is_second}"], is_second)


def _are_alike(one: Column, other: Column) -> bool:
    return _FAMILIES.get(one.type) == _FAMILIES.get(other.type)
