"""Writes a story's events as YAML steps again."""

import json
from collections.abc import Callable
from typing import Any

from rasa.shared.core.events import ActionExecuted, ActiveLoop, SlotSet, UserUttered

from rasa_kbmem.adapters.stories import Story
from rasa_kbmem.story_format import CUT_OFF

Entities = list[dict[str, Any]]
_LABELS = ("entity", "value", "role", "group")


def steps_of(story: Story, entities_in: Callable[[str, Entities], Entities]) -> list[dict[str, Any]]:
    """The story's steps. `entities_in` maps a message's text and entities to the entities to write."""
    steps: list[dict[str, Any]] = []
    for event in story.events:
        if isinstance(event, UserUttered):
            steps.append(_user_step(event, entities_in(event.text or "", event.entities)))
        elif isinstance(event, ActionExecuted):
            steps.append({"action": event.action_name} if event.action_name else {"bot": event.action_text})
        elif isinstance(event, SlotSet):
            steps.append({"slot_was_set": [{event.key: event.value}]})
        elif isinstance(event, ActiveLoop):
            steps.append({"active_loop": event.name})
    return [*steps, CUT_OFF] if story.open_ended else steps


def _user_step(event: UserUttered, entities: Entities) -> dict[str, Any]:
    step: dict[str, Any] = (
        {"intent": event.full_retrieval_intent_name or event.intent_name} if event.intent_name else {}
    )
    if not event.text:
        labelled = [
            {e["entity"]: e.get("value"), **{key: e[key] for key in _LABELS[2:] if key in e}}
            for e in entities
        ]
        return step | ({"entities": labelled} if labelled else {})
    text = event.text
    for entity in sorted(entities, key=lambda entity: -entity["start"]):
        start, end = entity["start"], entity["end"]
        text = f"{text[:start]}[{text[start:end]}]{_annotation(entity, text[start:end])}{text[end:]}"
    return step | {"user": text}


def _annotation(entity: dict[str, Any], typed: str) -> str:
    labels = {key: entity[key] for key in _LABELS if key in entity}
    # Rasa checks each annotation of the long form against a schema, which is slow.
    if labels == {"entity": entity["entity"], "value": typed} and entity["entity"].isidentifier():
        return f"({entity['entity']})"
    return json.dumps(labels, ensure_ascii=False)
