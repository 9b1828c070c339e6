"""memN2N and KB-memN2N, with the equations of Ganhotra and Polymenakos (2018) by their numbers.

B questions, each over M lines and E entities, and C candidates. See `memory.lines` and `memory.candidates`.
"""

from dataclasses import dataclass

import tensorflow as tf

from rasa_kbmem.models.layers import bag_rows, bags, cross_entropy, hop, take
from rasa_kbmem.models.network import Network, Tensors, Weight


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

    def loss(self, w: Tensors, batch: Tensors) -> tuple[tf.Tensor, tf.Tensor]:
        return cross_entropy(self._forward(w, batch)[0], batch["target"][:, 0])

    def predict(self, w: Tensors, batch: Tensors) -> dict[str, tf.Tensor]:
        s, attention = self._forward(w, batch)
        return {"log_chances": tf.nn.log_softmax(s), **attention}  # (3), (12)

    def memories(self, w: Tensors, batch: Tensors) -> dict[str, tf.Tensor]:
        return {"story": bag_rows(w["story"], batch, "story")}

    def score(self, w: Tensors, batch: Tensors, u: tf.Tensor) -> tf.Tensor:
        return _candidates(w["W"], batch, "candidate_words", u)  # W(o + u) of (3), (9)

    def _forward(self, w: Tensors, batch: Tensors) -> tuple[tf.Tensor, dict[str, tf.Tensor]]:
        u = bag_rows(w["story"], batch, "query")[..., : self.width]  # [B, 1, W]
        memories = {
            name: tf.split(each, self.hops + 1, axis=2) for name, each in self.memories(w, batch).items()
        }
        attention: dict[str, tf.Tensor] = {}
        for k in range(self.hops):
            # (1), (2) on the story; (4), (6) on the story and (5), (7) on the entities
            reads = {name: hop(u, m[k], m[k + 1], batch[name]) for name, m in memories.items()}
            u += sum(o for o, _ in reads.values())  # (8)
            attention |= {f"{name}{k}": tf.nn.softmax(scores[:, 0]) for name, (_, scores) in reads.items()}
        s = self.score(w, batch, u[:, 0])
        return (s + _match_types(w, batch, u[:, 0]) if self.match_type else s), attention


@dataclass(frozen=True)
class KBMemN2N(MemN2N):
    def weights(self) -> dict[str, Weight]:
        shared = super().weights()
        return shared | {"entities": shared["story"], "W_entity": shared["W"]}

    def memories(self, w: Tensors, batch: Tensors) -> dict[str, tf.Tensor]:
        return super().memories(w, batch) | {"entities": bag_rows(w["entities"], batch, "entities")}

    def score(self, w: Tensors, batch: Tensors, u: tf.Tensor) -> tf.Tensor:
        s_entities = _candidates(w["W_entity"], batch, "candidate_entities", u)  # (10)
        return super().score(w, batch, u) + s_entities  # (11)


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
