"""What trains without an error, and can still go wrong in a conversation."""

from collections.abc import Hashable, Iterator, Sequence
from itertools import islice

from rasa_kbmem.dialogue import EXHAUSTED, NONE, BotTurn, Dialogue, UserTurn
from rasa_kbmem.errors import place_of_story
from rasa_kbmem.knowledge.matcher import is_everyday_word
from rasa_kbmem.knowledge.text import keys_of
from rasa_kbmem.memory.conversation import Conversation
from rasa_kbmem.memory.features import state_features, turn_features
from rasa_kbmem.memory.utterance import Reader

_MOST_REPORTED = 10


def contradictions(reader: Reader, dialogues: Sequence[Dialogue]) -> list[str]:
    return list(islice(_contradictions(reader, dialogues), _MOST_REPORTED))


def _contradictions(reader: Reader, dialogues: Sequence[Dialogue]) -> Iterator[str]:
    """Two stories that are the same up to a point, as the model sees them, and then act differently."""
    first: dict[int, tuple[str, Dialogue]] = {}
    for dialogue in dialogues:
        conversation, past = Conversation(reader), 0
        for position, step in enumerate(dialogue.steps):
            conversation.add(step)
            words: Hashable = conversation.read(step.turn).tokens if isinstance(step.turn, UserTurn) else ()
            seen = (*turn_features(step.turn, conversation), *state_features(conversation))
            past = hash((past, words, frozenset(seen), conversation.meant and conversation.meant.table))
            if (action := dialogue.next_action(position)) is None:
                continue
            other_action, other = first.setdefault(past, (action, dialogue))
            if other_action != action:
                yield (
                    f"{place_of_story(dialogue.source, dialogue.name)}: after {position} turns it goes on "
                    f"with '{action}', but {place_of_story(other.source, other.name)} is the same up to "
                    f"there and goes on with '{other_action}'. Change one, or add the slot or message that "
                    "tells them apart."
                )
                break


def missing_branches(reader: Reader, dialogues: Sequence[Dialogue]) -> list[str]:
    if not any(use.queries for use in reader.inventory.uses.values()):
        return []
    missing = {NONE: "finds no row", EXHAUSTED: "has every row refused"}
    for dialogue in dialogues:
        conversation = Conversation(reader)
        for step in dialogue.steps if missing else ():
            is_plain_reply = isinstance(step.turn, BotTurn) and not reader.inventory.use_of(step.turn.action)
            if is_plain_reply and not conversation.findings.is_stale:
                missing.pop(conversation.findings.status or "", None)
            conversation.add(step)
    return [
        f"No story has a query that {case}, so the bot will fall back there. Add one."
        for case in missing.values()
    ]


def everyday_words(reader: Reader) -> list[str]:
    found = []
    for table in reader.kb.tables.values():
        for column in sorted(table.naming):
            values = list(map(table.columns[column].value, range(table.size)))
            pairs = zip(values, keys_of(values), strict=True)
            found += [
                (column, value)
                for value, key in pairs
                if is_everyday_word(key, True, reader.matcher.language)
            ]
    return [
        f"The {column} '{value}' is also a common word. It counts as a {column} only when it is a whole "
        "message, is written as in the table, or stands beside words that stories have beside such values. "
        "Add a story that names it as users will."
        for column, value in list(dict.fromkeys(found))[:_MOST_REPORTED]
    ]
