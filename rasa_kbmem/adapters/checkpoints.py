"""Follows the checkpoints and `or` steps that join blocks of stories.

The ways through them multiply without end. So where there are many, a sample is taken that has every block.
"""

import random
from collections import defaultdict, deque
from collections.abc import Iterator, Mapping, Sequence
from math import ceil
from typing import Any, NamedTuple

from rasa.shared.core.events import SlotSet, UserUttered
from rasa.shared.core.training_data.structures import STORY_START, RuleStep, StoryStep

# At one checkpoint: the ways into it that are followed on, and the pairs of a way and a next block.
# Both are exceeded only so that no block is left out.
_MOST_WAYS, _MOST_PAIRS = 100, 1_000
_MOST_PASSES = 3

Way = tuple[StoryStep, ...]


class _Exit(NamedTuple):
    """A block that starts at a checkpoint, and the slots that it needs there."""

    block: StoryStep
    conditions: Mapping[str, Any]

    def may_follow(self, way: Way) -> bool:
        return way.count(self.block) < 2 and _holds(self.conditions, way)


def ways_through(blocks: Sequence[StoryStep]) -> Iterator[Way]:
    """Sequences of blocks from a start to an end. A loop of checkpoints is followed once."""
    exits: dict[str, list[_Exit]] = defaultdict(list)
    for block in (block for block in blocks if not isinstance(block, RuleStep)):
        for checkpoint in block.start_checkpoints:
            exits[checkpoint.name].append(_Exit(block, checkpoint.conditions))
    waiting: dict[str, list[Way]] = {STORY_START: [()]}
    sampler = random.Random(0)
    while waiting:
        arrived, waiting = waiting, defaultdict(list)
        for name, ways in arrived.items():
            sampler.shuffle(ways)
            going_on = []
            for way in ways:
                if _passes(way, name) < _MOST_PASSES and any(each.may_follow(way) for each in exits[name]):
                    going_on.append(way)
                elif way:
                    yield way
            for longer in _continued(_sample(going_on), exits[name]):
                if not longer[-1].end_checkpoints:
                    yield longer
                for checkpoint in longer[-1].end_checkpoints:
                    waiting[checkpoint.name].append(longer)


def _passes(way: Way, name: str) -> int:
    return sum(checkpoint.name == name for block in way for checkpoint in block.start_checkpoints)


def _sample(ways: Sequence[Way]) -> list[Way]:
    kept: list[Way] = []
    covered: set[int] = set()
    for way in ways:
        if len(kept) < _MOST_WAYS or not covered.issuperset(map(id, way)):
            kept.append(way)
            covered.update(map(id, way))
    return kept


def _continued(ways: Sequence[Way], exits: Sequence[_Exit]) -> Iterator[Way]:
    """The ways take the exits in turn. One that none has taken then goes to the first way that it fits."""
    queue, untaken = deque(exits), {id(each): each for each in exits}
    for way in ways:
        share = ceil(max(_MOST_PAIRS, len(exits)) / len(ways))
        for _ in exits:
            queue.append(each := queue.popleft())
            if each.may_follow(way):
                untaken.pop(id(each), None)
                yield (*way, each.block)
                if not (share := share - 1):
                    break
    for each in untaken.values():
        if fitting := next(filter(each.may_follow, ways), None):
            yield (*fitting, each.block)


def _holds(conditions: Mapping[str, Any], way: Way) -> bool:
    if not conditions:
        return True
    slots = {}
    for event in (event for block in way for event in block.events):
        if isinstance(event, SlotSet):
            slots[event.key] = event.value
        elif isinstance(event, UserUttered):
            slots.update((entity["entity"], entity.get("value")) for entity in event.entities)
    return all(slots.get(name) == value for name, value in conditions.items())
