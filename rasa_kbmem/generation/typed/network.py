"""The default generator: it writes words and type tokens, and fills each type token by pointer.

B replies of L words, over T words of history, R rows and C cells. See `features` for the batch.
"""

from dataclasses import dataclass

import tensorflow as tf

from rasa_kbmem.generation.decoder import Decoder, gumbel, likeliest
from rasa_kbmem.training.layers import (
    attend,
    bag_rows,
    dense_over,
    dense_weights,
    dropout,
    masking,
    take,
    take_each,
)
from rasa_kbmem.training.network import Tensors, Weight
from rasa_kbmem.training.recurrent import both_ways, last_of, lstm, lstm_weights

# How a cell can stand to the values that the reply has said so far.
_RELATIONS = 5
_POINTER_TEMPERATURE = 0.8


@dataclass(frozen=True)
class TypedDecoder(Decoder):
    SHARED = ("output_vectors",)

    def weights(self) -> dict[str, Weight]:
        width = self.width
        weights = {
            "embeddings": Weight((self.vocabulary, width), 0.1),
            "output_bias": Weight((self.outputs,), 0.0),
        }
        for way in ("on", "back"):
            weights |= lstm_weights(f"history/{way}", width, width // 2)
        weights |= dense_weights("row", width, width) | dense_weights("cell", 3 * width, width)
        weights |= dense_weights("summary", 3 * width, 2 * width) | lstm_weights("decoder", 2 * width, width)
        for hop in range(self.hops):
            weights |= dense_weights(f"hop{hop}/ask", width, 2 * width + _RELATIONS, 0.03)
            weights |= dense_weights(f"hop{hop}/read", 3 * width, width)
        weights |= dense_weights("copy", width, 1, 0.01) | dense_weights("output", width, width)
        return weights | dense_weights("pointer", 2 * width, width + _RELATIONS, 0.03)

    def encode(self, w: Tensors, batch: Tensors) -> tuple[Tensors, list[tf.Tensor]]:
        words, rows, cells, state = (
            dropout(bag_rows(w["embeddings"], batch, name), batch, place)
            for place, name in enumerate(("history", "rows", "cells", "state"))
        )
        words += dropout(both_ways(lstm, w, "history", words, batch["history"]), batch, 4)
        rows = tf.tanh(dense_over(w, "row", rows))
        context = take_each(rows, batch["cell_rows"]), take_each(words, batch["cell_words"])
        cells = tf.tanh(cells + dense_over(w, "cell", cells, *context))
        last = last_of(words, batch["history"])
        pooled = tf.reduce_max(rows - 2 * (1 - batch["rows"][..., None]), axis=1, keepdims=True)
        summary = tf.tanh(dense_over(w, "summary", last, tf.maximum(pooled, -1.0), state))
        values, numbers = batch["cell_values"], batch["cell_rows"]
        is_real = batch["cells"][:, None, :]
        same_value = tf.cast(_pairs_equal(values, values), tf.float32) * is_real

        def holding_it(offset: int) -> tf.Tensor:
            """[B, C, C]: whether the row `offset` before the second cell's holds the first cell's value."""
            is_so = _pairs_equal(numbers + offset, numbers) & (numbers[:, :, None] > 0)
            return tf.minimum(same_value @ tf.cast(is_so, tf.float32), 1.0)

        cell_counts = _by_output(tf.ones_like(is_real), batch["cell_types"], self.outputs)
        memory = {
            "unfillable": masking(cell_counts >= batch["is_type"]),
            "words": words,
            "cell_vectors": cells,
            "summary": summary[..., : self.width],
            "output_vectors": take(w["embeddings"], batch["output_ids"]),
            "same_value": same_value,
            "same_row": holding_it(0),
            "next_row": holding_it(1),
            "attention_shape": tf.stack([self.hops, tf.shape(words)[1] + tf.shape(cells)[1]]),
        }
        nothing_said = tf.zeros_like(is_real)
        return memory, [summary[:, 0], nothing_said, nothing_said]

    def advance(
        self, w: Tensors, memory: Tensors, state: list[tf.Tensor], tokens: tf.Tensor, pointers: tf.Tensor
    ) -> tuple[Tensors, list[tf.Tensor]]:
        words, cells = memory["words"], memory["cell_vectors"]
        pointed = tf.one_hot(pointers - 1, tf.shape(cells)[1])  # [B, L, C]
        relations, said, latest = _relations(memory, pointed, *state[1:])
        # A value is fed back as all the cells that hold it, since a story does not say which was meant.
        holders = pointed @ memory["same_value"]
        spoken = holders / tf.maximum(tf.reduce_sum(holders, axis=2, keepdims=True), 1.0) @ cells
        given = tf.concat([take(memory["output_vectors"], tokens), spoken + memory["summary"]], axis=2)
        thoughts, after = lstm(w, "decoder", dropout(given, memory, 5), state[0])
        attention = []
        for hop in range(self.hops):
            to_words, to_cells = tf.split(dense_over(w, f"hop{hop}/ask", thoughts), [self.width, -1], axis=2)
            on_words = attend(to_words, words, masking(memory["history"][:, None, :] > 0))
            on_cells = tf.nn.softmax(
                self._scores(to_cells, memory, relations) + masking(memory["cells"][:, None, :] > 0)
            )
            read = tf.concat(
                [thoughts, on_words @ words, on_cells * memory["cells"][:, None, :] @ cells], axis=2
            )
            thoughts += tf.tanh(dense_over(w, f"hop{hop}/read", dropout(read, memory, 6 + hop)))
            attention.append(tf.concat([on_words, on_cells], axis=2))
        outputs = tf.reshape(dense_over(w, "output", dropout(thoughts, memory, 20)), [-1, self.width])
        logits = tf.matmul(outputs, memory["output_vectors"], transpose_b=True) + w["output_bias"]
        # A word of the dialogue gains by the attention that it gets.
        echo = _by_output(
            4 * dense_over(w, "copy", thoughts) * on_words, memory["history_outputs"], self.outputs
        )
        result = {
            "logits": tf.reshape(logits, tf.shape(echo)) + echo,
            "thoughts": thoughts,
            "relations": relations,
            "attention": tf.stack(attention, axis=2),
        }
        return result, [after, said[:, -1:], latest[:, -1:]]

    def pointer_loss(self, w: Tensors, memory: Tensors, thoughts: Tensors, is_real: tf.Tensor) -> tf.Tensor:
        scores = self._point(w, memory, thoughts, memory["tokens"])
        is_right = take_each(memory["same_value"], memory["pointers"]) > 0
        losses = tf.reduce_logsumexp(scores, axis=2) - tf.reduce_logsumexp(scores + masking(is_right), axis=2)
        return tf.reduce_sum(tf.where(memory["pointers"] > 0, losses, 0.0))

    def choose(
        self, w: Tensors, memory: Tensors, thoughts: Tensors, logits: tf.Tensor
    ) -> tuple[tf.Tensor, tf.Tensor]:
        token = likeliest(logits + memory["unfillable"])
        scores = self._point(w, memory, thoughts, token)
        noise = _POINTER_TEMPERATURE * gumbel(memory, [thoughts["position"], 1], tf.shape(scores)[2])
        probabilities = tf.nn.softmax(scores + noise)
        # The likeliest value, and then the likeliest of its cells.
        pointer = likeliest(
            tf.sign(probabilities) * (probabilities @ memory["same_value"]) + 1e-3 * probabilities
        )
        return token, tf.where(tf.gather(memory["is_type"], token) > 0, pointer + 1, 0)

    def _point(self, w: Tensors, memory: Tensors, thoughts: Tensors, tokens: tf.Tensor) -> tf.Tensor:
        """The score of each cell for each token: [B, L, C]."""
        queries = dense_over(w, "pointer", thoughts["thoughts"], take(memory["output_vectors"], tokens))
        is_of_type = _pairs_equal(tokens, memory["cell_types"])
        return self._scores(queries, memory, thoughts["relations"]) + masking(is_of_type)

    def _scores(self, queries: tf.Tensor, memory: Tensors, relations: tf.Tensor) -> tf.Tensor:
        content, gates = tf.split(queries, [self.width, _RELATIONS], axis=2)
        by_relation = tf.reduce_sum(3 * gates[..., None] * relations, axis=2)
        return tf.matmul(content, memory["cell_vectors"], transpose_b=True) + by_relation


def _by_output(shares: tf.Tensor, outputs: tf.Tensor, count: int) -> tf.Tensor:
    """Sums the shares of the words that are one output: [B, L, T], [B, T] -> [B, L, count]"""
    size = tf.shape(shares)[0]
    segments = outputs + count * tf.range(size)[:, None]
    sums = tf.math.unsorted_segment_sum(tf.transpose(shares, [0, 2, 1]), segments, size * count)
    return tf.transpose(tf.reshape(sums, [size, count, -1]), [0, 2, 1])


def _pairs_equal(one: tf.Tensor, other: tf.Tensor) -> tf.Tensor:
    """[B, N], [B, M] -> [B, N, M]"""
    return tf.equal(one[:, :, None], other[:, None, :])


def _relations(
    memory: Tensors, pointed: tf.Tensor, said_before: tf.Tensor, latest_before: tf.Tensor
) -> tuple[tf.Tensor, tf.Tensor, tf.Tensor]:
    """[B, L, relations, C], which keep a reply to one row; the cells said so far; and the latest of them."""
    said = said_before + tf.cumsum(pointed, axis=1)
    is_value = tf.reduce_sum(pointed, axis=2)
    counts = tf.cumsum(is_value, axis=1)
    is_latest = tf.cast(_pairs_equal(counts, counts), tf.float32)  # [B, L, L]
    latest = is_latest @ pointed + tf.cast(counts < 1, tf.float32)[..., None] * latest_before
    in_row = said @ memory["same_row"]
    relations = [
        tf.minimum(said @ memory["same_value"], 1.0),
        latest @ memory["same_row"],
        latest @ memory["next_row"],
        in_row / tf.maximum(tf.reduce_sum(said, axis=2, keepdims=True), 1.0),
        tf.cast((in_row > 0) & (in_row >= tf.reduce_max(in_row, axis=2, keepdims=True)), tf.float32),
    ]
    return tf.stack(relations, axis=2), said, latest
