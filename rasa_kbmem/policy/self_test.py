"""Finds the training stories in which a trained policy would take another action."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING

from rasa_kbmem.backends.knowledge_base import KnowledgeBase
from rasa_kbmem.dialogue import Dialogue
from rasa_kbmem.errors import place_of_story
from rasa_kbmem.policy.augmentation import having_prefix, without_features
from rasa_kbmem.policy.collating import collate
from rasa_kbmem.policy.memory import NO_TARGET, Example
from rasa_kbmem.training.batches import in_batches
from rasa_kbmem.training.vocabulary import RETIRED

if TYPE_CHECKING:
    from rasa_kbmem.policy.model import PolicyModel

MOST_FAILURES = 100


def failed_stories(
    model: "PolicyModel", kb: KnowledgeBase, dialogues: Sequence[Dialogue], examples: Sequence[Example]
) -> dict[int, str]:
    """By each story's index: where the policy leaves it. Examples past the stories are joined ones."""
    return dict(islice(_failures(model, kb, dialogues, examples[: len(dialogues)]), MOST_FAILURES))


def _failures(
    model: "PolicyModel", kb: KnowledgeBase, dialogues: Sequence[Dialogue], examples: Sequence[Example]
) -> Iterator[tuple[int, str]]:
    """The network is run in batches. Only where it errs is a story replayed, as the mask may mend that."""
    is_retired = having_prefix(model.vocabulary, RETIRED)
    for indices in in_batches(range(len(examples)), list(map(len, examples)), 4 * model.batch_size(examples)):
        batch = collate([examples[at] for at in indices], model.ontology.vector_width)
        targets = batch["targets"]
        chosen = model.predict(without_features(batch, is_retired))["actions"].argmax(axis=1)
        is_wrong = (chosen.reshape(targets.shape) != targets) & (targets != NO_TARGET)
        for at, wrong in zip(indices, is_wrong, strict=True):
            if wrong.any() and (failure := _first_failure(model, kb, dialogues[at], wrong.tolist())):
                yield at, failure


def _first_failure(model: "PolicyModel", kb: KnowledgeBase, dialogue: Dialogue, is_wrong: list[bool]) -> str:
    predictor = model.predictor(kb)
    for position, step in enumerate(dialogue.steps):
        predictor.add(step)
        if is_wrong[position]:
            probabilities, wanted = predictor.decide(), dialogue.next_action(position)
            if (action := max(probabilities, key=probabilities.__getitem__)) != wanted:
                return (
                    f"{place_of_story(dialogue.source, dialogue.name)}: after {position} turns it goes on "
                    f"with '{wanted}', and the policy with '{action}'."
                )
    return ""
