"""The features of a step, by name."""

from rasa_kbmem.dialogue import EXHAUSTED, FOUND, NONE, BotTurn, UserTurn
from rasa_kbmem.knowledge.column import Kind
from rasa_kbmem.knowledge.text import key_of
from rasa_kbmem.knowledge.values import as_truth
from rasa_kbmem.memory.conversation import Cell, Conversation
from rasa_kbmem.memory.utterance import NUMBER, PRONOUN

# Features with this prefix spell a value. Training drops them at random, so that new values work too.
VALUE = "value:"
INTENT, ACTION = "intent:", "action:"
WISH, LACKS, TRUTH = "says a wish", "lacks:", "row:"
NO_ROW = "no row"
# The prefixes of the features that say why a row or value cannot be had.
OBSTACLES = (NO_ROW, "namesakes", f"status:{NONE}", f"status:{EXHAUSTED}", LACKS)


def turn_features(turn: UserTurn | BotTurn, conversation: Conversation) -> list[str]:
    """What was said, apart from its words. `conversation` has just taken this turn."""
    if isinstance(turn, BotTurn):
        return ["bot", ACTION + turn.action]
    features = ["user", *([f"{INTENT}{turn.intent}"] if turn.intent else [])]
    for cell in conversation.latest:
        features.append(f"says:{cell.mention.column}")
        if cell.mention.is_wish:
            features += [WISH, f"{VALUE}{cell.mention.column}={key_of(cell.mention.value)}"]
    for entity in turn.entities:
        if entity.influences:
            features += [f"says:{entity.type}#{label}" for label in entity.labels]
            # A column's entity counts through its mention, whether or not the story marked it.
            if entity.type not in conversation.inventory.kinds or not entity.value:
                features += [f"says:{entity.type}", f"{VALUE}{entity.type}={key_of(entity.value)}"]
    return list(dict.fromkeys(features))


def cell_features(cell: Cell) -> list[str]:
    return [f"cell:{cell.mention.column}", *(f"cell#{label}" for label in cell.mention.labels)]


def state_features(conversation: Conversation) -> list[str]:
    """Where the conversation stands."""
    features = ["state", *conversation.facts]
    wishes = conversation.wishes()
    for column, mention in wishes.items():
        if not mention.names_row:
            features += [f"given:{column}", f"{VALUE}given:{column}={key_of(mention.value)}"]
    features += [f"open:{column}" for column in conversation.inventory.operators if column not in wishes]
    if conversation.is_query_open:
        features.append("queried")
        new = [cell.mention for cell in conversation.request if not cell.queried]
        if any(m.is_wish or (m.column == NUMBER and PRONOUN not in m.labels) for m in new):
            features.append("changed since")
    status = conversation.findings.status
    if (
        status is not None
        and not conversation.findings.is_stale
        and (status != FOUND or conversation.findings.query is None)
    ):
        features.append(f"status:{status}")
    row = conversation.meant
    if row is None:
        features += [NO_ROW, "namesakes"] if conversation.namesakes else [NO_ROW]
        return features
    inventory = conversation.inventory
    columns = inventory.tables.get(row.table, {})
    missing = [c for c in inventory.spoken_columns if c not in row.values and c in columns]
    features += [LACKS + column for column in missing]
    features += [
        f"{TRUTH}{column}={as_truth(row.values[column])}"
        for column, kind in columns.items()
        if kind is Kind.TRUTH and column in row.values
    ]
    if len(inventory.tables) > 1:
        features.append(f"row of:{row.table}")
    return features
