"""What a few stories show more surely by counting than by training."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import permutations

from rasa_kbmem.dialogue import UserTurn
from rasa_kbmem.memory.features import ACTION, INTENT, LACKS, NO_ROW, OBSTACLES, TRUTH
from rasa_kbmem.memory.inventory import Use
from rasa_kbmem.memory.pointing.moments import Moment

Chances = dict[str, float]
# For each action: the features that hold whenever stories take it,
States = Mapping[str, frozenset[str]]
# and the actions on rows that they take after the same turn.
Rivals = Mapping[str, Collection[str]]


@dataclass(frozen=True)
class Patterns:
    # The replies for when a row or value cannot be had, each with the obstacles that it always meets.
    stand_ins: Mapping[str, Sequence[str]] = field(default_factory=dict)
    # Replies that state a yes-or-no column: for each, the state in which it is false, and the true reply.
    opposites: Mapping[str, Sequence[str]] = field(default_factory=dict)
    # Where every message has an intent: the actions that may come at each stage of answering it,
    answers: Mapping[str, Sequence[str]] = field(default_factory=dict)
    # the stages at which a row may be spoken of, and the intents that never come with a wish.
    row_stages: Sequence[str] = ()
    wishless_intents: Sequence[str] = ()

    @classmethod
    def of(cls, moments: Sequence[Moment], uses: Mapping[str, Use]) -> "Patterns":
        on_rows = {action: use for action, use in uses.items() if use.acts_on_row or use.list_length}
        always: dict[str, frozenset[str]] = {}
        cues: dict[str, set[Hashable]] = defaultdict(set)
        for moment in moments:
            always[moment.action] = always.get(moment.action, moment.state) & moment.state
            cues[moment.action].add(moment.cue)
        rivals = {a: [b for b in on_rows if b != a and cues[a] & cues.get(b, set())] for a in always}
        stand_ins = _stand_ins(always, rivals, on_rows)
        opposites = _opposites(always, rivals, {a: use for a, use in on_rows.items() if a not in stand_ins})
        if not all(isinstance(moment.cue, str) for moment in moments):
            return cls(stand_ins, opposites)
        answers: dict[str, set[str]] = defaultdict(set)
        wishful: dict[str, bool] = defaultdict(bool)
        for moment in (moment for moment in moments if str(moment.message).startswith(INTENT)):
            intent, use = str(moment.message).removeprefix(INTENT), on_rows.get(moment.action)
            stage = _stage(
                intent, "" if moment.cue == moment.message else str(moment.cue).removeprefix(ACTION)
            )
            spare = (action for action, met in stand_ins.items() if use and _can_stand_in(met, use))
            answers[stage].update([moment.action], spare)
            wishful[intent] |= moment.says_a_wish
        return cls(
            stand_ins,
            opposites,
            {stage: sorted(actions) for stage, actions in answers.items()},
            [stage for stage, actions in answers.items() if actions & on_rows.keys()],
            [intent for intent, has_wish in wishful.items() if not has_wish],
        )

    def correct(
        self, chances: Chances, message: UserTurn, action: str, state: Collection[str], points_at_row: bool
    ) -> Chances:
        """`action` is the latest since `message`, if there has been one."""
        stage = _stage(message.intent, action)
        if answers := self.answers.get(stage):
            # The surer the intent, the less may its wording or the state call for an answer it never has.
            doubt = max((1 - message.confidence) ** 4, 1e-8)
            chances = _scaled(
                {a: chance * (1 if a in answers else doubt) for a, chance in chances.items()}, 1
            )
        chances = dict(chances)
        for reply, (when_false, other) in self.opposites.items():
            if when_false in state:
                chances[other], chances[reply] = chances[other] + chances[reply], 0.0
        # 'Nothing was found' is never said when something was.
        excused = set() if points_at_row or stage in self.row_stages else {NO_ROW}
        untrue = [reply for reply, met in self.stand_ins.items() if set(met).difference(state, excused)]
        chances |= dict.fromkeys(untrue, 0.0)
        is_answered = answers and sum(chances[a] for a in answers) > 0.5 * sum(chances.values())
        return _scaled(chances, 1) if is_answered else chances

    def pass_on(self, chances: Chances, chance: float, use: Use, state: Collection[str]) -> Chances:
        """Give the `chance` of an action that cannot be carried out to the stories' replies for that."""
        fitting = {
            action: chances[action]
            for action, met in self.stand_ins.items()
            if action in chances and set(met) <= set(state) and _can_stand_in(met, use)
        }
        return chances | _scaled(fitting, sum(fitting.values()) + chance)


def _stand_ins(always: States, rivals: Rivals, on_rows: Collection[str]) -> dict[str, list[str]]:
    stand_ins = {}
    for action, state in always.items():
        # A reply that speaks of a row can stand in only for a value that the row lacks.
        obstacles = sorted(n for n in state if n.startswith(LACKS if action in on_rows else OBSTACLES))
        if obstacles and rivals[action]:
            stand_ins[action] = obstacles
    return stand_ins


def _opposites(always: States, rivals: Rivals, on_rows: Mapping[str, Use]) -> dict[str, list[str]]:
    opposites = {}
    for one, other in permutations([action for action in always if action in on_rows], 2):
        columns = on_rows[one].row_columns
        if other in rivals[one] and columns == on_rows[other].row_columns:
            for name in sorted(name for name in always[other] if name.startswith(TRUTH)):
                if (
                    _negated(name) in always[one]
                    and name.removeprefix(TRUTH).partition("=")[0] not in columns
                ):
                    opposites[one] = [name, other]
    return opposites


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


def _can_stand_in(obstacles: Sequence[str], use: Use) -> bool:
    """The reply for a missing value replaces only an action that would say that value."""
    lacking = {name.removeprefix(LACKS) for name in obstacles if name.startswith(LACKS)}
    return bool(use.acts_on_row or use.list_length) and not (lacking and lacking.isdisjoint(use.row_columns))


def _stage(intent: str | None, latest_action: str) -> str:
    return f"{intent} {latest_action}"


def _negated(feature: str) -> str:
    name, _, value = feature.rpartition("=")
    return f"{name}={'false' if value == 'true' else 'true'}"


def _scaled(chances: Chances, total: float) -> Chances:
    now = sum(chances.values())
    return {action: chance * total / now for action, chance in chances.items()} if now else chances
