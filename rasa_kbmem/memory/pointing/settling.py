"""Turns each choice's probabilities into one outcome."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from typing import Any

from rasa_kbmem.knowledge.query import Condition
from rasa_kbmem.memory.pointing.choices import FILTER, Choice
from rasa_kbmem.memory.pointing.options import Option
from rasa_kbmem.memory.pointing.selectors import Selection


def settle(
    choices: Sequence[Choice], shares: Sequence[Sequence[float]], rows: int
) -> list[tuple[Choice, Any]]:
    """The likeliest outcome of each choice. A word of the user's gives one condition: the surest."""
    ranked = [_ranked(choice, each, rows) for choice, each in zip(choices, shares, strict=True)]
    outcomes: list[Any] = [None] * len(choices)
    used: set[Hashable] = set()
    for at in sorted(range(len(choices)), key=lambda at: -ranked[at][0][0] if ranked[at] else 0.0):
        for _, option in ranked[at]:
            place = _place(option) if choices[at].kind == FILTER else None
            if place is None or place not in used:
                used.add(place)
                outcomes[at] = option.outcome
                break
    return list(zip(choices, outcomes, strict=True))


def _ranked(choice: Choice, shares: Sequence[float], rows: int) -> list[tuple[float, Option]]:
    """Each distinct outcome's best option, with the probability of all the options that give it."""
    totals: dict[Hashable, float] = defaultdict(float)
    best: dict[Hashable, Option] = {}
    for share, option in sorted(zip(shares, choice.options, strict=True), key=lambda pair: -pair[0]):
        key = outcome = option.outcome
        if isinstance(outcome, Selection):
            key = tuple(outcome.rows[:rows])
        elif isinstance(outcome, Condition):
            key = outcome.key
        # Ways that find no row do not add up to an outcome.
        totals[key] = max(totals[key], share) if key == () else totals[key] + share
        best.setdefault(key, option)
    return sorted(((totals[key], option) for key, option in best.items()), key=lambda pair: -pair[0])


def _place(option: Option) -> Hashable:
    cell = option.cell
    return cell and (cell.step, cell.mention.first if cell.mention.first >= 0 else -1 - cell.index)
