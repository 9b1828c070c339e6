"""Checks that the domain, the stories and the knowledge base fit together."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from rasa.shared.core.domain import Domain

from rasa_kbmem import story_format
from rasa_kbmem.backends.knowledge_base import KnowledgeBase
from rasa_kbmem.dialogue import (
    FACT_RESPONSE,
    LIST_ITEM_RESPONSE,
    QUERY_ACTION,
    QUERY_RESPONSE,
    TEXT_RESPONSE,
    Dialogue,
    Wording,
)
from rasa_kbmem.errors import place_of_story, suggest
from rasa_kbmem.ontology import ActionSpec, Ontology
from rasa_kbmem.schema.tables import Schema
from rasa_kbmem.story_format import COLUMN_PREFIX, is_own_slot, wording_of


def wordings_of(responses: Mapping[str, Sequence[Mapping[str, Any]]], domain: Domain) -> dict[str, Wording]:
    wordings = {name: wording_of(variations) for name, variations in responses.items()}
    return wordings | ({QUERY_ACTION: Wording()} if QUERY_ACTION in domain.action_names_or_texts else {})


def unknown_actions(dialogues: Iterable[Dialogue], domain: Domain, generates: bool) -> Iterator[str]:
    known = set(domain.action_names_or_texts)
    for dialogue in dialogues:
        for turn in dialogue.bot_turns:
            if turn.action not in known and not (generates and turn.text):
                known.add(turn.action)
                yield (
                    f"{place_of_story(dialogue.source, dialogue.name)}: '{turn.action}' is not in the "
                    "domain. Add it there, as a response or an action."
                )


def unknown_slots(dialogues: Iterable[Dialogue], domain: Domain) -> Iterator[str]:
    known = [slot.name for slot in domain.slots if not is_own_slot(slot.name)]
    for dialogue in dialogues:
        for name in {clause.slot for clause in dialogue.conditions}.difference(["", *known]):
            yield (
                f"{place_of_story(dialogue.source, dialogue.name)}: a query takes a value from '{name}', "
                f"which is not a slot in the domain. {suggest(name, known)}"
            )


def unknown_columns(wordings: Mapping[str, Wording], schema: Schema) -> Iterator[str]:
    columns = {COLUMN_PREFIX + column for column in schema.columns}
    for response, wording in wordings.items():
        for slot in (COLUMN_PREFIX + column for column in (*wording.columns, *wording.optional)):
            if slot not in columns:
                fix = (
                    suggest(slot, columns)
                    if columns
                    else "Give the policy a `knowledge_base:` in config.yml."
                )
                yield f"The domain's response '{response}' has {{{slot}}}, which names no column. {fix}"


def slot_problems(ontology: Ontology, kb: KnowledgeBase, domain: Domain, generates: bool) -> Iterator[str]:
    declared = {slot.name: slot for slot in domain.slots}
    needed: dict[str, str] = {story_format.TEXT: TEXT_RESPONSE} if generates else {}
    if generates and TEXT_RESPONSE not in domain.responses:
        yield (
            f"HMNPolicy speaks through the response {TEXT_RESPONSE}, which the domain lacks. Add it under "
            f'`responses:` as `{TEXT_RESPONSE}: [{{text: "{{{story_format.TEXT}}}"}}]`.'
        )
    for action, spec in ontology.specs.items():
        if action != LIST_ITEM_RESPONSE and not action.startswith(FACT_RESPONSE):
            needed |= dict.fromkeys(_slots_for(action, spec, len(ontology.schema.tables) > 1), action)
    for slot, action in needed.items():
        if slot not in declared:
            yield (
                f"'{action}' needs the slot {slot}, which the domain lacks. Add it under `slots:` as "
                f"`{slot}: {{type: any, mappings: [{{type: custom}}]}}`."
            )
    for name, slot in declared.items():
        if is_own_slot(name) and name != story_format.STATUS and slot.influence_conversation:
            yield f"The domain's slot {name} is the policy's, and must not steer. Give it `type: any`."
    if QUERY_RESPONSE in ontology.actions and not kb.tables:
        yield (
            f"Stories use {QUERY_RESPONSE}, but the policy has no `knowledge_base:` in config.yml. "
            f"Give it one, or use {QUERY_ACTION}."
        )


def _slots_for(action: str, spec: ActionSpec, has_several_tables: bool) -> list[str]:
    is_needed = {
        story_format.QUERY: spec.queries,
        story_format.RESULTS: action == QUERY_ACTION,
        story_format.TABLE: action == QUERY_ACTION and has_several_tables,
        story_format.LIST: spec.list_length,
        story_format.NUMBER: spec.says_number,
        story_format.ROW: spec.acts_on_row and not (spec.row_columns or spec.says_facts),
    }
    columns = (COLUMN_PREFIX + column for column in (*spec.row_columns, *spec.said_columns))
    return [*columns, *spec.phrases, *(slot for slot in is_needed if is_needed[slot])]
