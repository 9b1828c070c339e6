"""The figures of a report."""

from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import TYPE_CHECKING, Any

from sacrebleu import corpus_bleu

from rasa_kbmem.evaluation.entities import Entities

if TYPE_CHECKING:
    from rasa_kbmem.evaluation.outcomes import Played

PRECISION_AT = (1, 2, 5)


def share(truths: Iterable[float]) -> float | None:
    values = list(truths)
    return fmean(values) if values else None


def bleu(predicted: Sequence[str], expected: Sequence[str]) -> float:
    """On the texts' own tokens, as published figures are. sacrebleu's would split `palo_alto_cafe`."""
    return corpus_bleu(predicted, [expected], lowercase=True, force=True, tokenize="none").score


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
    settled = [reply for reply in replies if not reply.open_values]
    ranks = [reply.rank for reply in replies if reply.rank]
    entities = [reply.entities for reply in replies if reply.entities]
    found: dict[str, Any] = {
        "dialogues": len(played),
        "responses": len(replies),
        "action_accuracy": share(reply.has_right_action for reply in replies),
        "dialogue_action_accuracy": share(all(r.has_right_action for r in story.replies) for story in played),
        "value_accuracy": share(r.is_right for r in settled if r.needs_values and can_be_right),
        "open_values": sum(reply.open_values for reply in replies),
        "response_accuracy": share(reply.is_right for reply in replies if can_be_right),
        "dialogue_accuracy": share(
            all(r.is_right for r in story.replies) for story in played if can_be_right
        ),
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
