"""What a few stories show more surely by counting than by training."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterator, Sequence
from dataclasses import dataclass

from rasa_kbmem.memory.example import NO_TARGET, Example
from rasa_kbmem.memory.features import INTENT, OBSTACLES, VALUE


@dataclass(frozen=True)
class Moment:
    """A point at which a story's bot acts."""

    action: str
    # The latest turn: its action, its intent, or else its typed words.
    cue: Hashable
    # All that is near, with and without the wording, and with no value.
    context: Hashable
    outline: Hashable
    state: frozenset[str]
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
            label = next((name for name in turn if name.startswith((INTENT, "action:"))), None)
            cues.append(label or example.tokens[step].tobytes())
            outline = outlines[step], outlines[step - 1] if step else None, _without_values(state)
            context = outline, cues[step], cues[example.user_steps[step]]
            if example.targets[step] != NO_TARGET:
                action = actions[example.targets[step]]
                yield Moment(action, cues[step], context, outline, outline[2], new_values, values)


def type_of(value_feature: str) -> str:
    return value_feature.removeprefix(VALUE).removeprefix("given:").partition("=")[0]


def branching_types(moments: Sequence[Moment]) -> set[str]:
    """The types of entity whose value is all that tells some two stories apart. Other values only mislead."""
    answers: dict[tuple[str, Hashable], dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for moment in moments:
        for situation, values in ((moment.context, moment.values), (moment.outline, moment.new_values)):
            for kind, value in values.items():
                answers[kind, situation][value].add(moment.action)
    return {
        kind
        for (kind, _), by_value in answers.items()
        if any(one.isdisjoint(other) for one in by_value.values() for other in by_value.values())
    }


def stand_ins(moments: Sequence[Moment], row_actions: Collection[str]) -> dict[str, list[str]]:
    """The replies for when a row or value cannot be had, each with the obstacles that it always meets."""
    row_cues = {moment.cue for moment in moments if moment.action in row_actions}
    answering = {moment.action for moment in moments if moment.cue in row_cues}
    obstacles: dict[str, frozenset[str]] = {}
    for moment in (moment for moment in moments if moment.action in answering):
        met = frozenset(name for name in moment.state if name.startswith(OBSTACLES))
        obstacles[moment.action] = obstacles.get(moment.action, met) & met
    return {action: sorted(met) for action, met in obstacles.items() if met}


def answers_to_intents(moments: Sequence[Moment], row_actions: Collection[str]) -> dict[str, list[str]]:
    """For each intent, the actions that may answer it. Empty if some message has no intent."""
    if not all(isinstance(moment.cue, str) for moment in moments):
        return {}
    answers: dict[str, set[str]] = defaultdict(set)
    spare = stand_ins(moments, row_actions)
    for moment in moments:
        if (cue := str(moment.cue)).startswith(INTENT):
            answers[cue.removeprefix(INTENT)].update(
                [moment.action], spare if moment.action in row_actions else ()
            )
    return {intent: sorted(actions) for intent, actions in answers.items()}


def _without_values(features: Sequence[str]) -> frozenset[str]:
    return frozenset(name for name in features if not name.startswith(VALUE))
