"""Heterogeneous Memory Networks, and the two memory networks that the article compares them with.

The article describes its model in five sections, with no formulas. These are its steps, for K hops:

    section 1   (1) x_i = A(token_i) + A(turn_i) + A(speaker_i)
    section 2   (2) c^k = x^k + BiGRU(x^k), where a context-free memory has c^k = x^k
                (3) p^k = softmax(q^k . c^k)
                (4) o^k = sum_i p_i^k c_i^(k+1)
                (5) q^(k+1) = q^k + o^k
    section 3   (6) q^1 of the triples = q^(K+1) of the history
    section 4   (7) q^1 of the history = h_t = GRU(y_(t-1), h_(t-1))
                (8) P_vocabulary = softmax(W [h_t; o^1])
    section 5   (9) P_history and P_triples = p^K of each memory
               (10) y_t = the surer of the two that is not a sentinel, or else P_vocabulary's

See `features` for the batch.
"""

from dataclasses import dataclass

import tensorflow as tf

from rasa_kbmem.generation.decoder import Decoder, likeliest, sequence_loss
from rasa_kbmem.training.layers import bag_rows, dense_over, dense_weights, dropout, hop, take
from rasa_kbmem.training.network import Tensors, Weight
from rasa_kbmem.training.recurrent import both_ways, gru, gru_weights


@dataclass(frozen=True)
class HMNContextFree(Decoder):
    """HMNs-CFO: a history memory whose output queries a memory of triples."""

    def weights(self) -> dict[str, Weight]:
        # Adjacent sharing: hop k reads with table k and answers with table k + 1.
        tables = Weight((self.vocabulary, (self.hops + 1) * self.width), 0.1)
        weights = {"history": tables, "triples": tables, "written": Weight((self.outputs, self.width), 0.1)}
        weights |= gru_weights("controller", self.width, self.width)
        weights["first_query"] = Weight((self.width,), 0.1)
        return weights | dense_weights("vocabulary", 2 * self.width, self.outputs)

    def store_history(self, w: Tensors, batch: Tensors) -> tf.Tensor:
        """(1), for every hop: [B, T, (hops + 1) * W]."""
        return dropout(bag_rows(w["history"], batch, "history"), batch, 0)

    def encode(self, w: Tensors, batch: Tensors) -> tuple[Tensors, list[tf.Tensor]]:
        history = self.store_history(w, batch)
        triples = dropout(bag_rows(w["triples"], batch, "triples"), batch, 1)
        memory = self.arrange(batch, history, triples)
        query = tf.zeros([tf.shape(history)[0], 1, 1]) + w["first_query"]
        context, _, _ = self.read(memory, "first", query)  # the encoder's context vector
        memory["attention_shape"] = tf.stack([self.hops, tf.shape(history)[1] + tf.shape(triples)[1]])
        return memory, [context[:, 0]]

    def arrange(self, batch: Tensors, history: tf.Tensor, triples: tf.Tensor) -> dict[str, tf.Tensor]:
        first = self.named("first", history, batch["history"])
        return first | self.named("second", triples, batch["triples"])

    def named(self, name: str, cells: tf.Tensor, is_real: tf.Tensor) -> dict[str, tf.Tensor]:
        tables = tf.split(cells, self.hops + 1, axis=2)
        return {name: is_real, **{f"{name}{number}": table for number, table in enumerate(tables)}}

    def read(self, memory: Tensors, name: str, query: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor, tf.Tensor]:
        """The query after the last hop, the first hop's output, and every hop's scores [B, L, hops, N]."""
        outputs, scores = [], []
        for number in range(self.hops):
            keys, values = memory[f"{name}{number}"], memory[f"{name}{number + 1}"]
            output, score = hop(query, keys, values, memory[name])  # (3), (4)
            query += output  # (5)
            outputs.append(output)
            scores.append(score)
        return query, outputs[0], tf.stack(scores, axis=2)

    def advance(
        self, w: Tensors, memory: Tensors, state: list[tf.Tensor], tokens: tf.Tensor, pointers: tf.Tensor
    ) -> tuple[Tensors, list[tf.Tensor]]:
        query, after = gru(w, "controller", dropout(take(w["written"], tokens), memory, 2), state[0])  # (7)
        informed, first_output, scores = self.read(memory, "first", query)
        both = dropout(tf.concat([query, first_output], axis=2), memory, 3)
        logits = dense_over(w, "vocabulary", both)  # (8)
        return {"logits": logits, **self.pointing(memory, informed, scores)}, [after]

    def pointing(self, memory: Tensors, informed: tf.Tensor, on_history: tf.Tensor) -> dict[str, tf.Tensor]:
        _, _, on_triples = self.read(memory, "second", informed)  # (6)
        attention = tf.concat([tf.nn.softmax(on_history), tf.nn.softmax(on_triples)], axis=3)
        pointers = {"history": on_history[:, :, -1], "triples": on_triples[:, :, -1]}  # (9)
        return {**pointers, "attention": attention}

    def pointer_loss(self, w: Tensors, memory: Tensors, thoughts: Tensors, is_real: tf.Tensor) -> tf.Tensor:
        """A word that a memory lacks points at its sentinel, in place 0."""
        return sum(
            sequence_loss(thoughts[n], memory[f"{n}_places"], is_real)[0] for n in ("history", "triples")
        )

    def choose(
        self, w: Tensors, memory: Tensors, thoughts: Tensors, logits: tf.Tensor
    ) -> tuple[tf.Tensor, tf.Tensor]:
        """(10)"""
        places = [likeliest(thoughts[name]) for name in ("history", "triples")]
        history, triples = (
            tf.where(place > 0, tf.reduce_max(tf.nn.softmax(thoughts[name]), axis=2), 0.0)
            for place, name in zip(places, ("history", "triples"), strict=True)
        )
        place = tf.where(triples > history, tf.shape(memory["history"])[1] + places[1], places[0])
        return _copied(memory, place, logits)


@dataclass(frozen=True)
class HMN(HMNContextFree):
    def weights(self) -> dict[str, Weight]:
        on, back = (gru_weights(f"gate/{way}", self.width, self.width // 2) for way in ("on", "back"))
        return super().weights() | on | back

    def store_history(self, w: Tensors, batch: Tensors) -> tf.Tensor:
        """(2), the context-aware memory: a bidirectional GRU gates each table's cells."""
        tables = tf.concat(tf.split(super().store_history(w, batch), self.hops + 1, axis=2), axis=0)
        gated = both_ways(gru, w, "gate", tables, tf.tile(batch["history"], [self.hops + 1, 1]))
        return tf.concat(tf.split(tables + gated, self.hops + 1, axis=0), axis=2)


@dataclass(frozen=True)
class Mem2Seq(HMNContextFree):
    """One memory for the history and the triples, with one sentinel."""

    def weights(self) -> dict[str, Weight]:
        return {name: weight for name, weight in super().weights().items() if name != "triples"}

    def encode(self, w: Tensors, batch: Tensors) -> tuple[Tensors, list[tf.Tensor]]:
        return super().encode({**w, "triples": w["history"]}, batch)

    def arrange(self, batch: Tensors, history: tf.Tensor, triples: tf.Tensor) -> dict[str, tf.Tensor]:
        is_real = tf.concat([batch["history"], tf.pad(batch["triples"][:, 1:], [[0, 0], [1, 0]])], axis=1)
        return self.named("first", tf.concat([history, triples], axis=1), is_real)

    def pointing(self, memory: Tensors, informed: tf.Tensor, on_history: tf.Tensor) -> dict[str, tf.Tensor]:
        return {"places": on_history[:, :, -1], "attention": tf.nn.softmax(on_history)}

    def pointer_loss(self, w: Tensors, memory: Tensors, thoughts: Tensors, is_real: tf.Tensor) -> tf.Tensor:
        in_history, in_triples = memory["history_places"], memory["triples_places"]
        only_in_triples = (in_history < 1) & (in_triples > 0)
        places = tf.where(only_in_triples, tf.shape(memory["history"])[1] + in_triples, in_history)
        return sequence_loss(thoughts["places"], places, is_real)[0]

    def choose(
        self, w: Tensors, memory: Tensors, thoughts: Tensors, logits: tf.Tensor
    ) -> tuple[tf.Tensor, tf.Tensor]:
        return _copied(memory, likeliest(thoughts["places"]), logits)


def _copied(memory: Tensors, place: tf.Tensor, logits: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """The token and pointer for a place in the history and the triples, laid end to end."""
    outputs = tf.concat([memory["history_outputs"], memory["triples_outputs"]], axis=1)
    return tf.where(place > 0, tf.gather(outputs, place, batch_dims=1), likeliest(logits)), place
