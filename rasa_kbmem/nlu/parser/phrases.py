"""Gives short phrases vectors, whose dot product says how alike they are in meaning."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import tensorflow as tf
from cachetools import LRUCache

from rasa_kbmem.nlu.parser.encoder import WIDTH, Pieces, encode
from rasa_kbmem.training.graph import Compiled, Session
from rasa_kbmem.training.network import Tensors

# The vectors of the commonest words, which spare most messages a second pass through the encoder.
COMMON_WORDS = Path(__file__).with_name("words.safetensors")
# Phrases are laid end to end in rows of this many pieces, and each attends only to itself.
_ROW, _MOST_ROWS = 64, 16


class PhraseVectors:
    def __init__(
        self, pieces: Pieces, session: Session, known: Mapping[str, np.ndarray], most: int = 10_000
    ) -> None:
        """`known` are vectors that were computed earlier. Of the others, the `most` recent are kept."""
        self._pieces, self._run, self._known = pieces, Compiled(_pooled, session), known
        self._recent: LRUCache[str, np.ndarray] = LRUCache(most)

    def __call__(self, phrases: Sequence[str]) -> np.ndarray:
        phrases = [phrase.lower() for phrase in phrases]  # as the encoder would
        found = {phrase: self._recent[phrase] for phrase in phrases if phrase in self._recent}
        found |= {phrase: self._known[phrase] for phrase in phrases if phrase in self._known}
        if new := [phrase for phrase in dict.fromkeys(phrases) if phrase not in found]:
            found.update(zip(new, _quantised(self._compute(new)), strict=True))
            self._recent.update((phrase, found[phrase]) for phrase in new)
        vectors = np.array([found[phrase] for phrase in phrases], np.float32).reshape(-1, WIDTH)
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    def as_arrays(self, phrases: Sequence[str]) -> dict[str, np.ndarray]:
        """Their vectors, to be stored. `known_in` reads them."""
        text = json.dumps(list(phrases)).encode()
        return {"phrases": np.frombuffer(text, np.uint8), "vectors": _quantised(self(phrases))}

    def _compute(self, phrases: Sequence[str]) -> np.ndarray:
        rows: list[list[tuple[int, int, int]]] = [[]]
        for number, phrase in enumerate(phrases):
            ids = self._pieces.split(phrase)[0][:_ROW]
            rows += [[]] if len(rows[-1]) + len(ids) > _ROW else []
            rows[-1] += [(piece, position, number) for position, piece in enumerate(ids)]
        length = max(map(len, rows))
        table = np.array([row + [(0, 0, -1)] * (length - len(row)) for row in rows], np.int32)
        parts = []
        for start in range(0, len(rows), _MOST_ROWS):
            ids, positions, owners = table[start : start + _MOST_ROWS].transpose(2, 0, 1)
            batch = {"inputs": self._pieces.inputs(ids, positions), "owners": owners - owners[0, 0]}
            parts.append(self._run(batch)["vectors"])
        return np.concatenate(parts)


def _pooled(w: Tensors, batch: Tensors) -> Tensors:
    owners = batch["owners"]
    states = encode(w, batch["inputs"], tf.equal(owners[:, :, None], owners[:, None, :]))
    return {"vectors": tf.math.unsorted_segment_sum(states, owners, tf.reduce_max(owners) + 1)}


def known_in(arrays: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    return dict(zip(json.loads(arrays["phrases"].tobytes()), arrays["vectors"], strict=True))


def _quantised(vectors: np.ndarray) -> np.ndarray:
    """Only the direction counts. Rounding makes a computed vector the same as a stored one."""
    return np.round(127 * vectors / np.abs(vectors).max(axis=1, keepdims=True)).astype(np.int8)
