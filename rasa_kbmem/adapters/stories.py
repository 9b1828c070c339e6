"""Reads stories, and follows their checkpoints and `or` steps."""

import random
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rasa.shared.core.domain import Domain
from rasa.shared.core.events import ActionExecuted, Event, SlotSet, UserUttered
from rasa.shared.core.training_data.story_reader.yaml_story_reader import StoryParser
from rasa.shared.core.training_data.structures import (
    GENERATED_CHECKPOINT_PREFIX,
    STORY_START,
    RuleStep,
    StoryStep,
)

from rasa_kbmem.adapters.transcript import Transcript, applied
from rasa_kbmem.dialogue import LISTEN, Dialogue
from rasa_kbmem.errors import KBMemError, StoryError, suggest
from rasa_kbmem.yaml_files import read_yaml, yaml_files_in

# Ways of reaching one checkpoint that are followed on. `or` steps multiply them without end.
_MOST_WAYS = 100
_STEP_TYPES = {
    "intent": str,
    "user": str,
    "action": str,
    "bot": str,
    "slot_was_set": list,
    "entities": list,
    "or": list,
    "checkpoint": str,
    "active_loop": str | None,
    "metadata": dict,
}

Way = tuple[StoryStep, ...]


@dataclass(frozen=True)
class Story:
    """One way through the stories, from a start to an end."""

    name: str
    source: str
    events: Sequence[Event]
    open_ended: bool = False

    def dialogue(self, domain: Domain) -> Dialogue:
        try:
            steps = Transcript(domain, applied(with_implied_events(self.events, domain))).steps
        except KBMemError as problem:
            raise StoryError(self.source, self.name, problem) from None
        return Dialogue(tuple(steps), self.name, self.source, self.open_ended)


def with_implied_events(events: Iterable[Event], domain: Domain) -> list[Event]:
    """Add what Rasa adds to a story: listening before a message, and the slots that its entities fill."""
    listen = ActionExecuted(LISTEN)
    explicit: list[Event] = []
    for event in events:
        if event.type_name == UserUttered.type_name:
            explicit += [
                listen,
                event,
                *(domain.slots_for_entities(event.entities) if event.entities else ()),
            ]
        else:
            explicit.append(event)
    return explicit


def read_blocks(path: Path, domain: Domain | None, may_be_empty: bool = False) -> list[StoryStep]:
    """The stories in a file or folder, without Rasa's slow check against its schema."""
    if not path.exists():
        raise KBMemError(f"{path} does not exist. Give a story file, or a folder of them.")
    blocks = []
    for file in yaml_files_in(path):
        content = read_yaml(file)
        stories = content.get("stories") if isinstance(content, dict) else None
        if stories is None:
            continue
        _check_shape(str(file), stories)
        parser = _QuickParser(domain, str(file))
        parser.parse_data(stories)
        blocks += parser.get_steps()
    if not blocks and not may_be_empty:
        raise KBMemError(f"{path} has no stories. They go in .yml files, under `stories:`.")
    return blocks


def stories_in(blocks: Sequence[StoryStep]) -> list[Story]:
    """The whole stories that these blocks make, joined at their checkpoints."""
    places = {id(block): place for place, block in enumerate(blocks)}
    return [
        Story(
            " > ".join(dict.fromkeys(block.block_name for block in way)),
            way[0].source_name or "",
            [event for block in way for event in block.events],
            _is_cut_off(way[-1]),
        )
        for way in sorted(_ways_through(blocks), key=lambda way: places[id(way[0])])
    ]


def _ways_through(blocks: Sequence[StoryStep]) -> Iterator[Way]:
    """Each sequence of blocks from a start to an end. A loop of checkpoints is followed once."""
    starting: dict[str, list[tuple[StoryStep, dict[str, Any]]]] = defaultdict(list)
    for block in (block for block in blocks if not isinstance(block, RuleStep)):
        for checkpoint in block.start_checkpoints:
            starting[checkpoint.name].append((block, checkpoint.conditions))
    waiting: dict[str, list[Way]] = {STORY_START: [()]}
    sampler = random.Random(0)
    while waiting:
        arrived, waiting = waiting, defaultdict(list)
        for name, ways in arrived.items():
            sampler.shuffle(ways)
            for number, way in enumerate(ways):
                onward = [b for b, wanted in starting[name] if way.count(b) < 2 and _holds(wanted, way)]
                if way and not onward:
                    yield way
                for block in onward if number < _MOST_WAYS else ():
                    if not block.end_checkpoints:
                        yield (*way, block)
                    for checkpoint in block.end_checkpoints:
                        waiting[checkpoint.name].append((*way, block))


def _is_cut_off(last: StoryStep) -> bool:
    """Whether a story ends at a checkpoint that leads nowhere. One that an `or` step made does not count."""
    return any(not each.name.startswith(GENERATED_CHECKPOINT_PREFIX) for each in last.end_checkpoints[:1])


def _holds(conditions: dict[str, Any], way: Way) -> bool:
    if not conditions:
        return True
    slots = {}
    for event in (event for block in way for event in block.events):
        if isinstance(event, SlotSet):
            slots[event.key] = event.value
        elif isinstance(event, UserUttered):
            slots.update((entity["entity"], entity.get("value")) for entity in event.entities)
    return all(slots.get(name) == value for name, value in conditions.items())


class _QuickParser(StoryParser):
    """Rasa looks through all its event classes for each step. Actions and slots need no such search."""

    def _parse_events(self, event_name: str, parameters: dict[str, Any]) -> list[Event]:
        if event_name == SlotSet.type_name:
            return [SlotSet(name, value) for name, value in parameters.items()]
        if event_name.startswith(("utter_", "action_")):
            return [ActionExecuted(event_name)]
        return super()._parse_events(event_name, parameters)

    def _slot_default_value(self, slot_name: str) -> Any:
        if self.domain and all(slot.name != slot_name for slot in self.domain.slots):
            raise KBMemError(
                f"{self.source_name}: the slot '{slot_name}' is not in the domain. Add it there."
            )
        return super()._slot_default_value(slot_name)


def _check_shape(source: str, stories: Any) -> None:
    for number, story in enumerate(stories if isinstance(stories, list) else [None], 1):
        if not isinstance(story, dict) or not story.get("story") or not isinstance(story.get("steps"), list):
            raise KBMemError(
                f"{source}: story number {number} needs `story:` with a name, and a list of `steps:`."
            )
        story["story"] = str(story["story"])
        if problem := next(_problems(story["steps"]), None):
            raise StoryError(source, story["story"], problem)


def _problems(steps: Sequence[Any]) -> Iterator[str]:
    for step in steps:
        if not isinstance(step, dict):
            yield f"{step!r} is not a step. Write it as `- action: name` or `- user: text`."
        for key, value in step.items():
            if key not in _STEP_TYPES:
                yield f"a step has '{key}'. {suggest(str(key), _STEP_TYPES)}"
            if key in ("user", "bot") and type(value) in (int, float):
                step[key] = str(value)
            elif not isinstance(value, _STEP_TYPES[key]):  # type: ignore[arg-type]
                wanted = "a list" if _STEP_TYPES[key] is list else "text, in quotes"
                yield f"`{key}: {value}` must be {wanted}."
        if "or" in step:
            yield from _problems(step["or"])
        if len(step) > 1 and ("action" in step or "bot" in step) and set(step) != {"action", "metadata"}:
            yield f"one step has all of {list(step)}. Start each with its own dash."
