"""Whether a message's dense vector lies among those of the training messages."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from rasa_kbmem.dialogue import Dialogue

_MOST_VECTORS = 200


@dataclass(frozen=True)
class KnownVectors:
    vectors: np.ndarray  # each of length 1
    least_similarity: float

    @classmethod
    def of(cls, dialogues: Iterable[Dialogue], random: np.random.Generator) -> "KnownVectors":
        turns = (turn for dialogue in dialogues for turn in dialogue.user_turns)
        by_text = {turn.text: turn.vector for turn in turns if turn.vector is not None}
        vectors = random.permutation(np.array(list(by_text.values())))[:_MOST_VECTORS]
        # A new message must be as near to a known one as most known ones are to each other.
        nearest = (vectors @ vectors.T - 2 * np.eye(len(vectors))).max(axis=1)
        return cls(vectors, float(np.clip(np.quantile(nearest, 0.1), 0.5, 0.95)))

    def __contains__(self, vector: np.ndarray) -> bool:
        return bool((self.vectors @ vector).max() >= self.least_similarity)

    def as_json(self) -> dict[str, Any]:
        return {
            "vectors": self.vectors.astype(float).round(3).tolist(),
            "least_similarity": self.least_similarity,
        }

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "KnownVectors":
        return cls(np.array(stored["vectors"], np.float32), stored["least_similarity"])
