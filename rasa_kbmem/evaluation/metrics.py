"""The figures of a report."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from statistics import fmean
from typing import TYPE_CHECKING, Any

import numpy as np
from sacrebleu import BLEU

from rasa_kbmem.evaluation.entities import Entities
from rasa_kbmem.evaluation.mistakes import OWNED_UP

if TYPE_CHECKING:
    from rasa_kbmem.evaluation.outcomes import Outcome, Played

PRECISION_AT = (1, 2, 5)


def share(truths: Iterable[float]) -> float | None:
    values = list(truths)
    return fmean(values) if values else None


def bleu(predicted: Sequence[str], expected: Sequence[str]) -> float:
    """On the texts' own tokens, as published figures are. sacrebleu's would split `palo_alto_cafe`."""
    # Replies repeat, so each different pair is counted once and weighed.
    metric, pairs = (
        BLEU(lowercase=True, force=True, tokenize="none"),
        Counter(zip(predicted, expected, strict=True)),
    )
    scores = ((metric.corpus_score([own], [[other]]), times) for (own, other), times in pairs.items())
    sums = sum(times * np.array([s.sys_len, s.ref_len, *s.counts, *s.totals]) for s, times in scores)
    own_length, length, *ngrams = np.asarray(sums).tolist()
    return BLEU.compute_bleu(ngrams[:4], ngrams[4:], own_length, length, "exp").score


def entity_f1(entities: Sequence[Entities]) -> dict[str, float | None]:
    """Over the replies whose reference has a value: their mean F1, as in GLMP, and the micro-average."""
    counts = [
        (len(e.predicted & e.expected), len(e.predicted) + len(e.expected)) for e in entities if e.expected
    ]
    return {
        "entity_f1": share(2 * right / total for right, total in counts),
        "entity_f1_micro": 2 * sum(right for right, _ in counts) / sum(total for _, total in counts)
        if counts
        else None,
    }


def figures(played: Sequence["Played"], chooses_values: bool) -> dict[str, Any]:
    """A figure that cannot be had, for this model or these stories, is None."""
    replies = [outcome for story in played for outcome in story.replies]
    listens = [outcome for story in played for outcome in story.outcomes if outcome.is_listening]
    can_be_right = chooses_values or not any(reply.needs_values for reply in replies)
    settled = [reply for reply in replies if reply.is_settled]
    ranks = [reply.rank for reply in replies if reply.rank]
    entities = [reply.entities for reply in replies if reply.entities]
    found: dict[str, Any] = {
        "dialogues": len(played),
        "responses": len(replies),
        "action_accuracy": share(reply.has_right_action for reply in replies),
        "dialogue_action_accuracy": share(all(r.has_right_action for r in story.replies) for story in played),
        "value_accuracy": share(
            r.is_right for r in replies if r.needs_values and not r.open_values and can_be_right
        ),
        "open_values": sum(reply.open_values for reply in replies),
        "response_accuracy": share(reply.is_right for reply in replies if can_be_right),
        "dialogue_accuracy": share(
            all(r.is_right for r in story.replies) for story in played if can_be_right
        ),
        "owned_up_rate": share(map(_has_owned_up, replies)),
        "wrong_rate": share(_is_wrong(r) for r in replies if can_be_right),
        "listening_accuracy": share(listen.is_right for listen in listens),
        "listening_errors": sum(not listen.is_right for listen in listens),
    }
    if ranks:
        found |= {f"precision_at_{top}": share(rank <= top for rank in ranks) for top in PRECISION_AT}
    if entities:
        found["bleu"] = bleu([reply.predicted for reply in settled], [reply.expected for reply in settled])
        found |= entity_f1(entities)
        found["invented_value_rate"] = share(each.has_invented for each in entities)
    return found


def counts_by_dialogue(played: Sequence["Played"]) -> dict[str, list[int]]:
    """For each share of replies, how many of each story's count toward it. Intervals are made of these."""
    tests: dict[str, Callable[[Outcome], bool]] = {
        "responses": lambda reply: True,
        "action_accuracy": lambda reply: reply.has_right_action,
        "response_accuracy": lambda reply: reply.is_right,
        "owned_up_rate": _has_owned_up,
        "wrong_rate": _is_wrong,
    }
    replies = [story.replies for story in played]
    return {name: [sum(map(test, each)) for each in replies] for name, test in tests.items()}


def _has_owned_up(reply: "Outcome") -> bool:
    return reply.mistake is not None and reply.mistake.kind == OWNED_UP


def _is_wrong(reply: "Outcome") -> bool:
    return not (reply.is_right or _has_owned_up(reply))
