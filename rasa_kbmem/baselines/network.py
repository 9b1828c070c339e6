"""memN2N and KB-memN2N, with the equations of Ganhotra and Polymenakos (2018) by their numbers.

B questions, each over M lines and E entities, and C candidates. For the batch, see `features`
and `candidates`.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import tensorflow as tf

from rasa_kbmem.training.layers import attend, bag_rows, bags, cross_entropy, masking, take
from rasa_kbmem.training.network import Network, Tensors, Weight

# For each memory, its cells as one hop reads them and as it answers with them.
Memories = Mapping[str, Sequence[tf.Tensor]]


@dataclass(frozen=True)
class MemN2N(Network):
    vocabulary: int
    width: int
    hops: int
    match_type: bool

    def weights(self) -> dict[str, Weight]:
        # Adjacent sharing: hop k has table k for m and table k + 1 for c. Table 0 also embeds the query.
        tables = Weight((self.vocabulary, (self.hops + 1) * self.width), 0.1)
        return {"story": tables, "W": Weight((self.vocabulary, self.width), 0.1)}

    def memories(self, w: Tensors, batch: Tensors) -> dict[str, tf.Tensor]:
        return {"story": bag_rows(w["story"], batch, "story")}

    def read(self, u: tf.Tensor, memories: Memories, batch: Tensors) -> tuple[tf.Tensor, Tensors]:
        """One hop: o [B, 1, W], and the attention on each memory."""
        m, c = memories["story"]
        p = _softmax_over(u, m, batch["story"])  # (1)
        o = p @ c  # (2)
        return o, {"story": p}

    def score(self, w: Tensors, batch: Tensors, o_plus_u: tf.Tensor) -> tf.Tensor:
        return _candidates(w["W"], batch, "candidate_words", o_plus_u)  # (3), before its softmax

    def loss(self, w: Tensors, batch: Tensors) -> tuple[tf.Tensor, tf.Tensor]:
        return cross_entropy(self._forward(w, batch)[0], batch["target"][:, 0])

    def predict(self, w: Tensors, batch: Tensors) -> dict[str, tf.Tensor]:
        s, attention = self._forward(w, batch)
        return {"log_chances": tf.nn.log_softmax(s), **attention}  # (3), (12)

    def _forward(self, w: Tensors, batch: Tensors) -> tuple[tf.Tensor, dict[str, tf.Tensor]]:
        u = bag_rows(w["story"], batch, "query")[..., : self.width]  # [B, 1, W]
        tables = {
            name: tf.split(each, self.hops + 1, axis=2) for name, each in self.memories(w, batch).items()
        }
        attention: dict[str, tf.Tensor] = {}
        for k in range(self.hops):
            o, weights = self.read(u, {name: each[k : k + 2] for name, each in tables.items()}, batch)
            u += o
            attention |= {f"{name}{k}": p[:, 0] for name, p in weights.items()}
        s = self.score(w, batch, u[:, 0])
        return (s + _match_types(w, batch, u[:, 0]) if self.match_type else s), attention


@dataclass(frozen=True)
class KBMemN2N(MemN2N):
    def weights(self) -> dict[str, Weight]:
        shared = super().weights()
        return shared | {"entities": shared["story"], "W_entity": shared["W"]}

    def memories(self, w: Tensors, batch: Tensors) -> dict[str, tf.Tensor]:
        return super().memories(w, batch) | {"entities": bag_rows(w["entities"], batch, "entities")}

    def read(self, u: tf.Tensor, memories: Memories, batch: Tensors) -> tuple[tf.Tensor, Tensors]:
        (m, c), (e, f) = memories["story"], memories["entities"]
        p = _softmax_over(u, m, batch["story"])  # (4)
        p_entity = _softmax_over(u, e, batch["entities"])  # (5)
        o_story = p @ c  # (6)
        o_entities = p_entity @ f  # (7)
        return o_story + o_entities, {"story": p, "entities": p_entity}  # (8)

    def score(self, w: Tensors, batch: Tensors, o_plus_u: tf.Tensor) -> tf.Tensor:
        s_story = _candidates(w["W"], batch, "candidate_words", o_plus_u)  # (9)
        s_entities = _candidates(w["W_entity"], batch, "candidate_entities", o_plus_u)  # (10)
        return s_story + s_entities  # (11)


def _softmax_over(u: tf.Tensor, cells: tf.Tensor, is_real: tf.Tensor) -> tf.Tensor:
    """[B, 1, W], [B, N, W], [B, N] -> [B, 1, N]"""
    return attend(u, cells, masking(is_real[:, None, :] > 0))


def _candidates(table: tf.Tensor, batch: Tensors, name: str, u: tf.Tensor) -> tf.Tensor:
    """Each candidate is the sum of its words: [B, C]."""
    return tf.matmul(u, bags(table, batch, name, batch["sizes"][0]), transpose_b=True)


def _match_types(w: Tensors, batch: Tensors, u: tf.Tensor) -> tf.Tensor:
    """A candidate gains a type word for each of its values that the dialogue has: [B, C]."""
    size, values = tf.shape(u)[0], batch["sizes"][1]
    gains = tf.reduce_sum(take(w["W"], batch["match_types"]) * u[:, None, :], axis=2)
    by_value = tf.math.unsorted_segment_sum(
        gains, batch["match_values"] * size + tf.range(size)[:, None], values * size
    )
    return tf.transpose(
        bags(tf.reshape(by_value, [values, size]), batch, "candidate_values", batch["sizes"][0])
    )
