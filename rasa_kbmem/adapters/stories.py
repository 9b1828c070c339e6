"""Reads stories, and joins their blocks into whole ones."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rasa.shared.core.domain import Domain
from rasa.shared.core.events import ActionExecuted, Event, SlotSet, UserUttered
from rasa.shared.core.training_data.story_reader.yaml_story_reader import StoryParser
from rasa.shared.core.training_data.structures import GENERATED_CHECKPOINT_PREFIX, StoryStep

from rasa_kbmem.adapters.checkpoints import ways_through
from rasa_kbmem.adapters.transcript import Transcript, applied
from rasa_kbmem.dialogue import LISTEN, Dialogue
from rasa_kbmem.errors import KBMemError, StoryError, suggest
from rasa_kbmem.yaml_files import read_yaml, yaml_files_in

# What may be a number to Rasa, which would then lose its spelling: 007, +4420, 1_000 or 12e4.
_SPELLED_NUMBER = re.compile(r"[:,\[-] *(\+\d|0[\dxo]|\d+[_eE]\d)\w* *[,\]}#\r\n]")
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


def as_written(blocks: Sequence[StoryStep], domain: Domain) -> list[StoryStep]:
    """The blocks that Rasa has read. A file with a code such as 007, which Rasa makes 7, is read again."""
    by_file: dict[str, list[StoryStep]] = {}
    for block in blocks:
        by_file.setdefault(block.source_name or "", []).append(block)
    for name, own in by_file.items():
        if Path(name).is_file() and _SPELLED_NUMBER.search(Path(name).read_text("utf-8")):
            wanted = {str(block.block_name) for block in own}  # Rasa may have left some out
            by_file[name] = [b for b in read_blocks(Path(name), domain, True) if b.block_name in wanted]
    return [block for own in by_file.values() for block in own]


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
        for way in sorted(ways_through(blocks), key=lambda way: places[id(way[0])])
    ]


def _is_cut_off(last: StoryStep) -> bool:
    """Whether a story ends at a checkpoint that leads nowhere. One that an `or` step made does not count."""
    return any(not each.name.startswith(GENERATED_CHECKPOINT_PREFIX) for each in last.end_checkpoints[:1])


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
