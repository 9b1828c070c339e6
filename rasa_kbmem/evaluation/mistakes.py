"""Sorts mistakes by the harm that they do, and says why each was made."""

from collections.abc import Collection
from typing import NamedTuple

from rasa_kbmem.dialogue import FALLBACK, GONE_RESPONSE, LISTEN, NLU_FALLBACK, OWNING_UP, BotTurn, UserTurn
from rasa_kbmem.evaluation.judging import Expected, Judge
from rasa_kbmem.parse import UNCOVERED_ROLES
from rasa_kbmem.prediction.predictor import Predictor
from rasa_kbmem.state.understanding import ASK_WHICH, CANNOT_FIND, CANNOT_TELL, CANNOT_USE, UNCLEAR

OWNED_UP = "owned_up"
# The worst first.
KINDS = {
    "custom_action": "Ran the wrong action, or ran it on the wrong row",
    "value": "Said a wrong value",
    "query": "Searched for the wrong thing",
    "guess": "Answered where it should have owned up",
    "action": "Gave the wrong reply",
    "silence": "Left out a reply",
    "listening": "Went on when it should have listened",
    OWNED_UP: "Owned up where it should have answered",
}
_OWNING_UP = (*OWNING_UP, GONE_RESPONSE, FALLBACK, "action_two_stage_fallback", "action_unlikely_intent")
_DOUBTS = {
    CANNOT_USE: "no query can say '{}'",
    CANNOT_TELL: "no column tells of '{}'",
    CANNOT_FIND: "no row has '{}'",
    ASK_WHICH: "no reading of '{}' is sure",
    UNCLEAR: "no words say what is asked for",
    None: "the message is not about the table, or no story has a reply that fits it",
}


class Mistake(NamedTuple):
    kind: str
    reason: str


def owns_up(turn: BotTurn, intent: str | None) -> bool:
    """`intent` is the latest message's. A rule may answer Rasa's own fallback intent with any response."""
    is_plain = turn.action.startswith("utter_") and turn == BotTurn(turn.action)
    return (
        turn.action.startswith(_OWNING_UP)
        or turn.action == "utter_default"
        or (intent == NLU_FALLBACK and is_plain)
    )


def mistake_in(
    predicted: BotTurn, expected: Expected, judge: Judge, custom_actions: Collection[str], has_owned_up: bool
) -> Mistake:
    """`has_owned_up` tells whether the bot has said, now or just before, that it cannot answer."""
    wanted = expected.turn.action
    if judge.has_right_action(predicted, expected):
        kind = "custom_action" if wanted in custom_actions else "query" if expected.turn.query else "value"
        return Mistake(kind, judge.wrong_value(predicted, expected) or "")
    kinds = {
        "custom_action": predicted.action in custom_actions and not has_owned_up,
        "listening": wanted == LISTEN,
        OWNED_UP: has_owned_up,
        "silence": predicted.action == LISTEN,
        "guess": wanted.startswith(_OWNING_UP),
    }
    kind = next((name for name, holds in kinds.items() if holds), "action")
    return Mistake(
        kind, "Its words differ." if predicted.text else f"It took {predicted.action}, not {wanted}."
    )


def cause_of(mistake: Mistake, told: UserTurn | None, intent: str | None, predictor: Predictor | None) -> str:
    """How the latest message was read. `told` is that message as the story labels it."""
    causes = []
    if told and told.intent and told.intent != intent:
        causes.append(f"The message was given the intent {intent}, not {told.intent}.")
    if predictor and mistake.kind == OWNED_UP:
        causes.append(f"It owned up, since {why_it_owned_up(predictor)}.")
    elif predictor and (meant := predictor.state.parsed):
        readings = (
            f"'{span.words}' as "
            + " ".join(filter(None, [span.best.column, span.best.role, span.best.value]))
            for span in meant.parse.spans
            if span.best.role not in UNCOVERED_ROLES
        )
        causes.append(f"The parser read the act as {', and '.join([meant.act, *readings])}.")
    return " ".join(causes)


def why_it_owned_up(predictor: Predictor) -> str:
    meant = predictor.state.parsed
    doubt = _DOUBTS[meant.doubt.kind if meant and meant.doubt else None]
    return doubt.format(", ".join(meant.doubted_words) if meant else "")
