"""Ranks the rows at hand by how well they fit the dialogue, so that attention runs over a few."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from rasa_kbmem.nlu.language import GRAMMATICAL, Language
from rasa_kbmem.nlu.words import cells_of, name_of
from rasa_kbmem.schema.tables import Row
from rasa_kbmem.schema.text import key_of
from rasa_kbmem.state.script import BOT, USER, Line, Script

MOST_ROWS = 16
_FEWEST_HINTS = 3
_LEAST_HINT_PRECISION = 0.5
_AMOUNT = re.compile(r"[$€£¥]?(-?\d+(?:\.\d+)?)\s?[^\W\d]*%?")

# For a user's word, the names of the values that it points to, as 'petrol' does to 'filling station'.
Hints = Mapping[str, Sequence[str]]


@dataclass
class Fit:
    row: Row
    names: dict[str, str]  # by column
    # How well it fits the user's words, and the whole dialogue.
    to_user: float = 0.0
    to_dialogue: float = 0.0
    # For each column, the ends of the scale at which the row lies, within each group of rows.
    ends: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))


class Evidence:
    """How the dialogue so far bears on each value."""

    def __init__(self, lines: Sequence[Line], hints: Hints, language: Language) -> None:
        # For each speaker and value: how many of that speaker's lines ago it was last said.
        self.ages: dict[str, dict[str, int]] = {USER: {}, BOT: {}}
        self.latest: dict[str, str] = {}  # the user's latest value of each column
        self._stems: set[str] = set()
        self._hinted: set[str] = set()
        counts: Counter[str] = Counter()
        for line in reversed(lines):
            for word in reversed(line.words):
                if word.columns:
                    self.ages[line.speaker].setdefault(word.name, counts[line.speaker])
                if line.speaker == USER:
                    for column in word.columns:
                        self.latest.setdefault(column, word.name)
                    self._hinted.update(hints.get(word.name, ()))
                    if not word.columns and len(word.name) > 2 and language.zipf(word.name) < GRAMMATICAL:
                        self._stems.add(word.name[:5])
            counts[line.speaker] += 1

    def loose_links(self, value: str) -> list[str]:
        """The ways in which the user has come near to saying the value."""
        links = ["hinted"] if name_of(value) in self._hinted else []
        return links if self._stems.isdisjoint(_stems_of(value)) else [*links, "partly said"]

    def weight(self, column: str, value: str) -> float:
        name = name_of(value)
        if name in self.ages[USER]:
            return 1.0 if self.latest.get(column, name) == name else 0.6
        return 0.45 * len(self.loose_links(value))


def rank_rows(script: Script, evidence: Evidence) -> list[Fit]:
    """The rows that fit best, in their own order."""
    fits = [Fit(row, {c: name_of(value) for c, value in cells_of(row).items()}) for row in script.rows]
    holders = Counter(cell for fit in fits for cell in cells_of(fit.row).items())
    weights = {}
    for (column, value), count in holders.items():
        # A value that few rows share says more about a row.
        rarity = math.log(len(fits) / count) + 0.01
        age = evidence.ages[BOT].get(name_of(value))
        weights[column, value] = (
            evidence.weight(column, value),
            0.0 if age is None else 0.8 / (1 + age),
            rarity,
        )
    for fit in fits:
        for to_user, to_bot, rarity in map(weights.__getitem__, cells_of(fit.row).items()):
            fit.to_user += to_user * (rarity > 0.01)
            fit.to_dialogue += (to_user + to_bot) * rarity
    _mark_ends(fits, script)
    focus = script.state.focus.row
    ranked = sorted(fits, key=lambda fit: (fit.row != focus, -round(fit.to_dialogue, 3), not fit.ends))
    # Rows that were already spoken of outrank the rest, so the best of the rest is kept a place.
    untold = [fit for fit in ranked if any("untold" in end for ends in fit.ends.values() for end in ends)]
    kept = list(
        dict.fromkeys(fit.row for fit in (*ranked[: MOST_ROWS // 2], *untold[: MOST_ROWS // 4], *ranked))
    )
    chosen = set(kept[:MOST_ROWS])
    return [fit for fit in fits if fit.row in chosen]


def learn_hints(cases: Iterable[tuple[set[str], set[str]]]) -> dict[str, list[str]]:
    """From a dialogue's plain user words, and the values of the first row that its bot spoke of."""
    said: Counter[str] = Counter()
    together: Counter[tuple[str, str]] = Counter()
    spoken: Counter[str] = Counter()
    total = 0
    for words, names in cases:
        total += 1
        said.update(words)
        spoken.update(names)
        together.update((word, name) for word in words for name in names)
    hints = defaultdict(list)
    for (word, name), count in sorted(together.items()):
        share = count / said[word]
        if count >= _FEWEST_HINTS and share >= _LEAST_HINT_PRECISION and share >= 4 * spoken[name] / total:
            hints[word].append(name)
    return dict(hints)


def _mark_ends(fits: Sequence[Fit], script: Script) -> None:
    if not fits:
        return
    most = max(fit.to_user for fit in fits)
    best = [fit for fit in fits if fit.to_user > most - 0.01]
    label, name = script.state.schema.name_of(max(fits, key=lambda fit: fit.to_dialogue).row)
    shown = set(script.state.results.shown)
    groups = {
        "best": best,
        "untold": [fit for fit in best if fit.row not in shown],
        "namesake": [fit for fit in fits if fit.row.values.get(label) == name],
    }
    for title, group in groups.items():
        amounts: dict[str, list[tuple[float, Fit]]] = defaultdict(list)
        for fit in group:
            for column in fit.names:
                if (amount := _amount(fit.row.values[column])) is not None:
                    amounts[column].append((amount, fit))
        for column, each in amounts.items():
            for end, pick in (("lowest", min), ("highest", max)):
                extreme = pick(amount for amount, _ in each)
                for fit in (fit for amount, fit in each if amount == extreme):
                    fit.ends[column].append(f"{end} {title}")
        for place, fit in enumerate(group[:3]):
            fit.ends[""].append(f"{title} {place}")


@lru_cache(maxsize=20_000)
def _amount(value: str) -> float | None:
    """The size of a number, which may have a unit: '5 km', '20C'."""
    found = _AMOUNT.fullmatch(value)
    return float(found[1]) if found else None


@lru_cache(maxsize=20_000)
def _stems_of(value: str) -> frozenset[str]:
    return frozenset(word[:5] for word in key_of(value).split())
