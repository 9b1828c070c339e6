"""The values that a reply says."""

from dataclasses import dataclass

from rasa_kbmem.knowledge.text import key_of
from rasa_kbmem.learners.follower import Follower


@dataclass(frozen=True)
class Entities:
    predicted: frozenset[str]
    expected: frozenset[str]
    # Whether a predicted value is in neither the knowledge base nor the dialogue.
    has_invented: bool = False


def entities_of(follower: Follower, predicted: str, expected: str) -> Entities:
    said, is_grounded = follower.values_in(predicted), follower.is_grounded
    return Entities(
        frozenset(map(key_of, said)),
        frozenset(map(key_of, follower.values_in(expected))),
        not all(map(is_grounded, said)),
    )
