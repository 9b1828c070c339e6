"""Tells whose rows a conversation may see, and refuses a bot in which a user could choose that."""

from collections.abc import Iterator

from rasa.shared.core.domain import Domain
from rasa.shared.core.trackers import DialogueStateTracker

from rasa_kbmem.backends.source import NOBODY, User
from rasa_kbmem.dialogue import QUERY_ACTION
from rasa_kbmem.schema.tables import SENDER, Schema
from rasa_kbmem.schema.values import as_text
from rasa_kbmem.story_format import is_own_slot


def user_of(tracker: DialogueStateTracker | None, schema: Schema) -> User:
    if tracker is None:
        return NOBODY
    values = {
        slot: tracker.sender_id if slot == SENDER else tracker.get_slot(slot) for slot in schema.owner_slots
    }
    # Some tracker stores give a whole number back as a float. A text keeps its spaces: 'u1 ' is not 'u1'.
    return {
        slot: value if isinstance(value, str) else as_text(value)
        for slot, value in values.items()
        if type(value) in (str, int, float)
    }


def scope_problems(schema: Schema, domain: Domain) -> Iterator[str]:
    declared = {slot.name: slot for slot in domain.slots}
    for name in (name for name in schema.owner_slots if name != SENDER):
        kinds = {str(each.get("type")) for each in declared[name].mappings} if name in declared else set()
        if name not in declared or is_own_slot(name):
            yield (
                f"`scope:` names '{name}', which is not a slot of yours in the domain. Write sender_id, "
                f"or add `{name}: {{type: any, mappings: [{{type: custom}}]}}` under `slots:`."
            )
        elif open_to_users := kinds - {"custom"}:
            yield (
                f"`scope:` names the slot {name}, which a message can fill ({min(open_to_users)}), so any "
                "user could pass for another. Give it only `type: custom`, and set it once you know the user."
            )
    if schema.owner_slots and QUERY_ACTION in domain.action_names_or_texts:
        yield (
            f"`scope:` cannot hold for {QUERY_ACTION}, which reads your own API. Use utter_kb_query, and "
            "take the action out of the domain."
        )
