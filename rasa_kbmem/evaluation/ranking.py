"""Ranks an item's candidate replies."""

from collections.abc import Mapping, Sequence
from difflib import SequenceMatcher
from typing import Any

from rasa_kbmem.dialogue import BotTurn, Wording
from rasa_kbmem.errors import KBMemError
from rasa_kbmem.prediction.predictor import Predictor
from rasa_kbmem.schema.text import key_of
from rasa_kbmem.story_format import TEXT, turn_from_slots

# The most that a wording which training never saw can get of its nearest response's probability.
_NEW_WORDING = 1e-3


def turn_of_entry(entry: Any) -> BotTurn:
    """An entry of kbmem_also_right or kbmem_candidates: an action, or `action` or `bot` with slots."""
    if isinstance(entry, str):
        return BotTurn(entry)
    if not isinstance(entry, Mapping) or not ("action" in entry or "bot" in entry):
        raise KBMemError(
            f"{entry!r} is not a reply. Write it as {{action: name, kb_column: value}} or {{bot: text}}."
        )
    return turn_from_slots(str(entry.get("action", entry.get("bot"))), {**entry, TEXT: entry.get("bot")})


def rank(
    turns: Sequence[BotTurn],
    probabilities: Mapping[str, float],
    wordings: Mapping[str, Wording],
    predictor: Predictor | None,
) -> list[int]:
    """The indices of `turns`, best first."""

    def score(turn: BotTurn) -> float:
        own = predictor.probability_of(turn) if predictor else probabilities.get(turn.action, 0.0)
        if own or turn.text is None:
            return own
        words = key_of(turn.text).split()
        likely = sorted(probabilities, key=probabilities.__getitem__, reverse=True)[:10]
        return _NEW_WORDING * sum(
            probabilities[action]
            * SequenceMatcher(None, words, key_of(wordings[action].text).split()).ratio() ** 4
            for action in likely
            if action in wordings
        )

    scores = list(map(score, turns))
    return sorted(range(len(turns)), key=scores.__getitem__, reverse=True)
