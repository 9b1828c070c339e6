"""Finds the types of entity whose values steer the stories. With few stories, other values only mislead."""

from collections import defaultdict
from collections.abc import Hashable, Sequence

from rasa_kbmem.policy.memory import NO_TARGET, Example
from rasa_kbmem.state.features import ACTION, INTENT, VALUE


def telling_types(examples: Sequence[Example], names: Sequence[str]) -> set[str]:
    """Those for which two stories differ in nothing but the value, and then act differently."""
    # For each type and situation, the actions that follow each value.
    actions: dict[tuple[str, Hashable], dict[str, set[int]]] = defaultdict(lambda: defaultdict(set))
    for example in examples:
        values: dict[str, str] = {}
        cues: list[Hashable] = []
        turns: list[Hashable] = [None]
        for step, (turn_ids, state_ids) in enumerate(zip(example.turns, example.states, strict=True)):
            turn, state = ([names[each] for each in ids] for ids in (turn_ids, state_ids))
            new_values = {type_of(name): name for name in turn if name.startswith(VALUE)}
            values |= new_values
            turns.append(_without_values(turn))
            label = next((name for name in turn if name.startswith((INTENT, ACTION))), None)
            cues.append(label or example.tokens[step].tobytes())
            # An earlier value counts only where the wording is the same too.
            outline = *turns[-2:], _without_values(state)
            worded = outline, cues[step], cues[example.user_steps[step]]
            for situation, given in ((worded, values), (outline, new_values)):
                for kind, value in given.items() if example.targets[step] != NO_TARGET else ():
                    actions[kind, situation][value].add(example.targets[step])
    return {
        kind
        for (kind, _), by_value in actions.items()
        if any(one.isdisjoint(other) for one in by_value.values() for other in by_value.values())
    }


def type_of(value_feature: str) -> str:
    return value_feature.removeprefix(VALUE).removeprefix("given:").partition("=")[0]


def _without_values(features: Sequence[str]) -> frozenset[str]:
    return frozenset(name for name in features if not name.startswith(VALUE))
