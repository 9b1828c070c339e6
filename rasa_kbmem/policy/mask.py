"""Rules out the actions that would say something false, such as 'nothing found' when something was."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import permutations

from rasa_kbmem.ontology import ActionSpec, Ontology
from rasa_kbmem.policy.memory import NO_TARGET, Example
from rasa_kbmem.prediction.predictor import Probabilities
from rasa_kbmem.state.features import (
    ACTION,
    COMPUTED,
    FORM,
    GIVEN,
    INTENT,
    LACKS,
    NO_ROW,
    OBSTACLES,
    QUERIED,
    TRUTH,
)


@dataclass(frozen=True)
class ActionMask:
    """It is counted from the stories, in the same way for any number of them."""

    # For an action, the state features that it states to be true: they hold whenever a story takes it.
    requires: Mapping[str, Sequence[str]] = field(default_factory=dict)
    # For a reply that states a yes-or-no column, the reply that states the opposite.
    opposites: Mapping[str, str] = field(default_factory=dict)
    # For each intent and action, as a feature, the actions that stories take next.
    follows: Mapping[str, Sequence[str]] = field(default_factory=dict)
    # Those of them after which some story speaks of a row.
    row_cues: Sequence[str] = ()
    # The actions that stories take only before the user has asked for anything.
    openers: Sequence[str] = ()
    # Those that act on a row for good, such as a booking, and that no story takes while a form still asks.
    after_forms: Sequence[str] = ()

    @classmethod
    def of(cls, examples: Sequence[Example], names: Sequence[str], ontology: Ontology) -> "ActionMask":
        always, cues = _count(examples, names, ontology.actions)
        on_rows = [action for action in always if ontology.spec_of(action).needs_rows]
        requires, opposites = {}, {}
        for action, features in always.items():
            # Only a reply that stories give in the place of one about a row says why that cannot be given.
            stands_in = any(other != action and cues[action] & cues[other] for other in on_rows)
            obstacles = (LACKS,) if action in on_rows else OBSTACLES
            stated = obstacles * stands_in + (COMPUTED,) * ontology.spec_of(action).says_number
            if found := sorted(name for name in features if name.startswith(stated)):
                requires[action] = found
        for one, other in permutations([action for action in on_rows if action not in requires], 2):
            columns = ontology.spec_of(one).row_columns
            if cues[one] & cues[other] and columns == ontology.spec_of(other).row_columns:
                truths = sorted(name for name in always[one] if _is_denied(name, always[other], columns))
                if truths:
                    requires[one], opposites[one] = truths[-1:], other
        follows: dict[str, list[str]] = defaultdict(list)
        for action, before in cues.items():
            for cue in (each for each in before if isinstance(each, str)):
                follows[cue].append(action)
        follows = dict(sorted(follows.items()))
        row_cues = [cue for cue in follows if set(follows[cue]) & set(on_rows)]
        openers = sorted({*always} - _taken_with((GIVEN, QUERIED), examples, names, ontology.actions))
        forms = {name.removeprefix(FORM) for name in names if name.startswith(FORM)}
        in_forms = _taken_with((FORM,), examples if forms else (), names, ontology.actions)
        after_forms = sorted({*on_rows} & {*ontology.request_ends} - forms - in_forms)
        return cls(requires, opposites, follows, row_cues, openers, after_forms)

    def ruled_out(self, features: Collection[str], cue: str, points_at_row: bool) -> list[str]:
        """`cue` is the feature of the latest turn's intent or action."""
        # Asking which row is meant is false only where the one in focus could be spoken of.
        true = {*features, *([] if points_at_row or cue in self.row_cues else [NO_ROW])}
        false = [action for action, required in self.requires.items() if not true.issuperset(required)]
        return [*false, *self.after_forms] if any(name.startswith(FORM) for name in features) else false

    def states(self, action: str, column: str) -> bool:
        """Whether the action's own wording tells the column's value, or that it has none."""
        prefixes = (f"{TRUTH}{column}=", f"{LACKS}{column}=")
        return any(f"{name}=".startswith(prefixes) for name in self.requires.get(action, ()))

    def answering(self, probabilities: Probabilities, cue: str, confidence: float) -> Probabilities:
        """The surer an intent, the less may its wording or the state call for an answer that it never has."""
        if not cue.startswith(INTENT) or cue not in self.follows:
            return probabilities
        doubt = max((1 - confidence) ** 4, 1e-8)
        weights = {a: p * (1 if a in self.follows[cue] else doubt) + 1e-30 for a, p in probabilities.items()}
        total = sum(weights.values())
        return {action: weight / total for action, weight in weights.items()}

    def apply(self, probabilities: Probabilities, ruled_out: Collection[str], cue: str) -> Probabilities:
        """A false reply's probability goes to its opposite, or to the others that may follow `cue`."""
        masked = probabilities | dict.fromkeys(ruled_out, 0.0)
        for action in (action for action in ruled_out if probabilities[action] > 1e-6):
            heirs = [self.opposites[action]] if action in self.opposites else self.follows.get(cue, ())
            masked = passed_on(
                masked, probabilities[action], [each for each in heirs if each not in ruled_out]
            )
        return masked

    def stand_ins(self, spec: ActionSpec, features: Collection[str]) -> list[str]:
        """The true replies for when an action cannot have its row or one of its values."""
        stand_ins = []
        for action, required in self.requires.items():
            lacking = {name.removeprefix(LACKS) for name in required if name.startswith(LACKS)}
            is_apt = (
                not lacking.isdisjoint(spec.row_columns) if lacking else spec.needs_rows or spec.says_number
            )
            if (
                is_apt
                and any(name.startswith(OBSTACLES) for name in required)
                and set(required) <= set(features)
            ):
                stand_ins.append(action)
        return stand_ins


def passed_on(probabilities: Probabilities, amount: float, heirs: Collection[str]) -> Probabilities:
    """Adds `amount` to the `heirs`, in proportion to what they have."""
    shares = {action: probabilities[action] + 1e-30 for action in heirs if action in probabilities}
    total = sum(shares.values())
    return probabilities | {action: share + amount * share / total for action, share in shares.items()}


def _count(
    examples: Sequence[Example], names: Sequence[str], actions: Sequence[str]
) -> tuple[dict[str, set[str]], dict[str, set[Hashable]]]:
    """For each action: the state features that always hold before it, and the turns that it follows."""
    labels = {at: name for at, name in enumerate(names) if name.startswith((INTENT, ACTION))}
    always: dict[int, set[int]] = {}
    cues: dict[str, set[Hashable]] = defaultdict(set)
    for example in examples:
        for turn, state, tokens, target in zip(
            example.turns, example.states, example.tokens, example.targets, strict=True
        ):
            if target != NO_TARGET:
                always.setdefault(target, set(state)).intersection_update(state)
                cues[actions[target]].add(next((labels[at] for at in turn if at in labels), tokens.tobytes()))
    return {actions[target]: {names[at] for at in ids} for target, ids in always.items()}, cues


def _taken_with(
    prefixes: tuple[str, ...], examples: Sequence[Example], names: Sequence[str], actions: Sequence[str]
) -> set[str]:
    """The actions that some story takes in a state with such a feature."""
    wanted = {at for at, name in enumerate(names) if name.startswith(prefixes)}
    steps = (step for example in examples for step in zip(example.states, example.targets, strict=True))
    return {
        actions[target] for state, target in steps if target != NO_TARGET and not wanted.isdisjoint(state)
    }


def _is_denied(feature: str, others: Collection[str], spoken: Collection[str]) -> bool:
    """Whether it is the value of a yes-or-no column that is not spoken, and `others` has the opposite."""
    column, _, value = feature.removeprefix(TRUTH).rpartition("=")
    opposite = f"{TRUTH}{column}={'false' if value == 'true' else 'true'}"
    return feature.startswith(TRUTH) and column not in spoken and opposite in others
