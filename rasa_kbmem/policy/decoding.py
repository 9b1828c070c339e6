"""Turns each choice's probabilities into one outcome."""

from collections import Counter
from collections.abc import Hashable, Sequence
from typing import Any

from rasa_kbmem.policy.choices import FILTER, ROW, TABLE, Choice
from rasa_kbmem.policy.options import Option


def decode(
    choices: Sequence[Choice], pointers: Sequence[Sequence[float]], rows: int
) -> list[tuple[Choice, Any]]:
    """The likeliest outcome of each choice. A word of the user's goes into one clause only: the surest."""
    ranked = [_ranked(choice, each, rows) for choice, each in zip(choices, pointers, strict=True)]
    outcomes: list[Any] = [()] * len(choices)
    used: set[Hashable] = set()
    for at in sorted(range(len(choices)), key=lambda at: -ranked[at][0][0] if ranked[at] else 0.0):
        for _, option in ranked[at]:
            words = _words_of(option) if choices[at].kind == FILTER else set()
            if used.isdisjoint(words):
                used |= words
                outcomes[at] = option.outcome
                break
    return list(zip(choices, outcomes, strict=True))


def _ranked(choice: Choice, pointer: Sequence[float], rows: int) -> list[tuple[float, Option]]:
    """Each distinct outcome's best option, with the probability of all the options that give it."""
    totals: Counter[Hashable] = Counter()
    best: dict[Hashable, Option] = {}
    rest = 1.0
    for share, option in sorted(zip(pointer, choice.options, strict=True), key=lambda pair: -pair[0]):
        if choice.kind == ROW:
            first, second, *_ = [*sorted(totals.values(), reverse=True), 0, 0]
            if first > second + rest:
                break  # the leader is safe, so no more orders are fetched
            key: Hashable = tuple(option.outcome.rows[:rows])
        else:
            key = option.outcome if choice.kind == TABLE else frozenset(c.key for c in option.outcome)
        # Ways that find no row do not add up to an outcome.
        totals[key] = max(totals[key], share) if key == () else totals[key] + share  # type: ignore[assignment]
        best.setdefault(key, option)
        rest -= share
    return [(total, best[key]) for key, total in totals.most_common()]


def _words_of(option: Option) -> set[Hashable]:
    return {(h.step, h.mention.first if h.mention.first >= 0 else -1 - h.index) for h in option.sources}
