"""A turn and a dialogue state as named features. Stored models know these names, so they must not change."""

from rasa_kbmem.dialogue import EXHAUSTED, FOUND, NONE, BotTurn, UserTurn
from rasa_kbmem.nlu.frame import NUMBER, PRONOUN, Mention
from rasa_kbmem.schema.column import Type
from rasa_kbmem.schema.query import AGGREGATE
from rasa_kbmem.schema.text import key_of
from rasa_kbmem.state.dialogue_state import DialogueState

# Features with this prefix spell a value. Training drops them at random, so that new values work too.
VALUE = "value:"
INTENT, ACTION, HAS_CONSTRAINT = "intent:", "action:", "says a wish"
GIVEN, QUERIED, FORM = "given:", "queried", "form:"
NO_ROW, LACKS, TRUTH, COMPUTED = "no row", "lacks:", "row:", "computed:"
# The prefixes of the features that say why a row or a value cannot be had.
OBSTACLES = (NO_ROW, "namesakes", f"status:{NONE}", f"status:{EXHAUSTED}", LACKS)


def turn_features(turn: UserTurn | BotTurn, state: DialogueState) -> list[str]:
    """What was said, apart from its words. `state` is the one just after the turn."""
    if isinstance(turn, BotTurn):
        return ["bot", ACTION + turn.action]
    intent = state.understanding.intent if state.understanding else turn.intent
    features = ["user", *([f"{INTENT}{intent}"] if intent else [])]
    for mention in state.frame.mentions:
        features.append(f"says:{mention.column}")
        if mention.is_constraint:
            features += [HAS_CONSTRAINT, f"{VALUE}{mention.column}={key_of(mention.value)}"]
    if state.parsed and state.parsed.edits:
        features.append(HAS_CONSTRAINT)
    for entity in turn.entities:
        if entity.influences:
            features += [f"says:{entity.type}#{label}" for label in entity.labels]
            # A column's entity counts through its mention, whether or not the story marked it.
            if entity.type not in state.schema.columns or not entity.value:
                features += [f"says:{entity.type}", f"{VALUE}{entity.type}={key_of(entity.value)}"]
    return list(dict.fromkeys(features))


def mention_features(mention: Mention) -> list[str]:
    return [f"cell:{mention.column}", *(f"cell#{label}" for label in mention.labels)]


def state_features(state: DialogueState) -> list[str]:
    return ["state", *state.facts, *_request_features(state), *_result_features(state), *row_features(state)]


def _request_features(state: DialogueState) -> list[str]:
    features, constraints = [], state.request.constraints
    for column, mention in constraints.items():
        if not mention.names_row:
            features += [GIVEN + column, f"{VALUE}{GIVEN}{column}={key_of(mention.value)}"]
    features += [f"open:{column}" for column in state.ontology.operators if column not in constraints]
    is_edited = state.request.is_parsed and state.request.edits
    if state.request.queries:
        features.append(QUERIED)
        new = (heard.mention for heard in state.heard_since_query())
        if is_edited or any(m.is_constraint or (m.column == NUMBER and PRONOUN not in m.labels) for m in new):
            features.append("changed since")
    return features


def _result_features(state: DialogueState) -> list[str]:
    results, features = state.results, []
    if results.is_stale:
        return []
    if (status := results.status) is not None and (status != FOUND or results.query is None):
        features.append(f"status:{status}")
    if results.query and AGGREGATE in state.ontology.constants:
        wanted = results.query.modifier(AGGREGATE)
        features.append(f"{COMPUTED}{wanted.operator}:{wanted.value}" if wanted else f"{COMPUTED}nothing")
        features += [COMPUTED + wanted.operator] if wanted else []
    if results.query and len(state.schema.tables) > 1:
        features.append(f"results of:{results.table}")
    return [*features, "listed"] if results.listed else features


def row_features(state: DialogueState) -> list[str]:
    row = state.focus.row
    if row is None:
        return [NO_ROW, "namesakes"] if state.focus.namesakes else [NO_ROW]
    columns = {} if row.is_gone else state.schema.columns_of(row.table)
    features = [
        LACKS + name for name in state.ontology.spoken_columns if name in columns and name not in row.values
    ]
    for name, column in columns.items():
        if column.type is Type.YES_OR_NO and name in row.values:
            features.append(f"{TRUTH}{name}={column.canonical(row.values[name])}")
    return [*features, f"row of:{row.table}"] if len(state.schema.tables) > 1 else features
