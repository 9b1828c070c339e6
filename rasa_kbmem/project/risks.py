"""What trains without an error, and can still go wrong in a conversation."""

from collections.abc import Sequence

from rasa_kbmem.dialogue import EXHAUSTED, NONE, BotTurn, Dialogue
from rasa_kbmem.limits import MAX_REPORTED
from rasa_kbmem.nlu.extractor import MentionExtractor
from rasa_kbmem.nlu.matcher import is_everyday_word
from rasa_kbmem.schema.text import key_of
from rasa_kbmem.state.dialogue_state import DialogueState
from rasa_kbmem.state.update import update


def missing_branches(extractor: MentionExtractor, dialogues: Sequence[Dialogue]) -> list[str]:
    if not any(spec.queries for spec in extractor.ontology.specs.values()):
        return []
    missing = {NONE: "finds no row", EXHAUSTED: "has every row refused"}
    for dialogue in dialogues:
        state = DialogueState(extractor)
        for step in dialogue.steps if missing else ():
            spec = extractor.ontology.spec_of(step.turn.action) if isinstance(step.turn, BotTurn) else None
            is_plain_reply = spec is not None and not (spec.queries or spec.needs_rows or spec.says_number)
            if is_plain_reply and not state.results.is_stale:
                missing.pop(state.results.status or "", None)
            state = update(state, step)
    return [
        f"No story has a query that {case}, so the bot will fall back there. Add one."
        for case in missing.values()
    ]


def everyday_words(extractor: MentionExtractor) -> list[str]:
    found, words = [], extractor.matcher.language.words
    for table in extractor.kb.tables.values():
        for column in (column for column in table.schema.identifying if column in table.values):
            links = (
                link for at in table.values[column].members(words) for link in extractor.kb.links(words[at])
            )
            found += [
                (column, link.value)
                for link in links
                if link.column == column
                and is_everyday_word(key_of(link.value), True, extractor.matcher.language)
            ]
    return [
        f"The {column} '{value}' is also a common word. It counts as a {column} only when it is a whole "
        "message, is written as in the table, or stands beside words that stories have beside such values. "
        "Add a story that names it as users will."
        for column, value in list(dict.fromkeys(found))[:MAX_REPORTED]
    ]
