"""The points at which a story's bot acts, each with what is near it."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass

from rasa_kbmem.memory.features import ACTION, INTENT, VALUE, WISH
from rasa_kbmem.memory.pointing.example import NO_TARGET, Example


@dataclass(frozen=True)
class Moment:
    """A point at which a story's bot acts."""

    action: str
    # The latest turn: its action, its intent, or else its typed words.
    cue: Hashable
    message: Hashable  # the same, of the latest message
    # All that is near, with and without the wording, and with no value.
    context: Hashable
    outline: Hashable
    state: frozenset[str]
    says_a_wish: bool
    # The value features of the latest turn, and the latest of each type in the dialogue.
    new_values: dict[str, str]
    values: dict[str, str]


def moments_in(examples: Sequence[Example], names: Sequence[str], actions: Sequence[str]) -> Iterator[Moment]:
    for example in examples:
        values: dict[str, str] = {}
        cues: list[Hashable] = []
        outlines: list[Hashable] = []
        for step, (turn_ids, state_ids) in enumerate(zip(example.turns, example.states, strict=True)):
            turn, state = ([names[each] for each in ids] for ids in (turn_ids, state_ids))
            new_values = {type_of(name): name for name in turn if name.startswith(VALUE)}
            values = values | new_values
            outlines.append(_without_values(turn))
            label = next((name for name in turn if name.startswith((INTENT, ACTION))), None)
            cues.append(label or example.tokens[step].tobytes())
            outline = outlines[step], outlines[step - 1] if step else None, _without_values(state)
            context = outline, cues[step], cues[example.user_steps[step]]
            if example.targets[step] != NO_TARGET:
                action = actions[example.targets[step]]
                yield Moment(
                    action,
                    cues[step],
                    cues[example.user_steps[step]],
                    context,
                    outline,
                    outline[2],
                    WISH in turn,
                    new_values,
                    values,
                )


def type_of(value_feature: str) -> str:
    return value_feature.removeprefix(VALUE).removeprefix("given:").partition("=")[0]


def _without_values(features: Sequence[str]) -> frozenset[str]:
    return frozenset(name for name in features if not name.startswith(VALUE))
