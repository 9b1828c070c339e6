"""The default network: typed utterances, one cell per mention, dual attention, and pointers.

Shapes are those of `collating`, with W for the width.
"""

from dataclasses import dataclass
from functools import partial

import tensorflow as tf

from rasa_kbmem.policy.collating import CONTEXT_PARTS
from rasa_kbmem.training.layers import (
    attend,
    bags,
    cross_entropy,
    dense,
    dense_weights,
    masking,
    segment_logsumexp,
    take,
    take_or_zero,
)
from rasa_kbmem.training.network import Network, Tensors, Weight

CONVOLUTIONS = 2
WINDOW = 5
DISTANCES = 16
SCORE_PENALTY = 0.003


@dataclass(frozen=True)
class KBMem(Network):
    vocabulary: int
    actions: int
    width: int
    hops: int
    vector_width: int = 0

    def weights(self) -> dict[str, Weight]:
        width = self.width
        weights = {"embeddings": Weight((self.vocabulary, width), 0.15)}
        for layer in range(CONVOLUTIONS):
            weights |= dense_weights(f"convolution{layer}", WINDOW * width, width, 0.03)
        if self.vector_width:
            weights["vectors"] = Weight((self.vector_width, width), 0.1)
        weights |= dense_weights("question", 5 * width, 2 * width)
        for hop in range(self.hops):
            weights |= dense_weights(f"hop{hop}/ask", 2 * width, 2 * width, 0.02)
            weights |= dense_weights(f"hop{hop}/read", 3 * width, 2 * width, 0.01)
            weights[f"hop{hop}/distance"] = Weight((DISTANCES,), 0.0)
        weights |= dense_weights("hidden", 2 * width, 2 * width)
        weights |= dense_weights("action", 2 * width, self.actions, 0.02)
        weights |= dense_weights("choice", 4 * width, width, 0.02)
        weights |= dense_weights("option", 3 * width, width)
        return weights

    def loss(self, w: Tensors, batch: Tensors) -> tuple[tf.Tensor, tf.Tensor]:
        logits, options, _ = self._forward(w, batch)
        action_loss, count = cross_entropy(logits, tf.reshape(batch["targets"], [-1]))
        # Any option that gives the right value will do, so their probabilities are summed.
        right = _per_choice(options + tf.math.log(batch["gold"] + 1e-30) + masking(batch["gold"] > 0), batch)
        best = tf.math.unsorted_segment_max(batch["gold"], batch["option_choices"], tf.size(right))
        pointer_loss = tf.reduce_sum(_per_choice(options, batch) - right + tf.math.log(best))
        # Small scores keep one telling feature from starving the others, and leave the priors their say.
        sizes = tf.reduce_sum(tf.square(options - batch["priors"])) * SCORE_PENALTY
        return action_loss + pointer_loss + sizes, count

    def predict(self, w: Tensors, batch: Tensors) -> dict[str, tf.Tensor]:
        logits, options, attention = self._forward(w, batch)
        options = tf.exp(options - tf.gather(_per_choice(options, batch), batch["option_choices"]))
        return {"actions": tf.nn.softmax(logits), "options": options, **attention}

    def _forward(self, w: Tensors, batch: Tensors) -> tuple[tf.Tensor, tf.Tensor, dict[str, tf.Tensor]]:
        words, turns = self._read_turns(w, batch)
        cells = take(words, tf.reshape(batch["cell_tokens"], [-1]))
        cells += bags(w["embeddings"], batch, "cells", tf.size(batch["cell_tokens"]))  # [B * M, W]
        thoughts, attention = self._remember(w, batch, turns, cells)
        logits = dense(w, "action", thoughts)  # [B * Q, actions]
        reactions = take_or_zero(_turns_at(turns, batch, batch["reaction_steps"]), batch["lenders"][-1])
        return logits, self._point(w, batch, tf.concat([thoughts, reactions], axis=1), cells), attention

    def _read_turns(self, w: Tensors, batch: Tensors) -> tuple[tf.Tensor, tf.Tensor]:
        """Each token in its context [N, W], and each turn [B * T, W]."""
        tokens = batch["tokens"]
        present = tf.cast(tokens > 0, tf.float32)
        words = tf.reduce_sum(take(w["embeddings"], tokens) * present[..., None], axis=1)
        is_token = present[:, :1]
        for layer in range(CONVOLUTIONS):
            kernel = tf.reshape(w[f"convolution{layer}/kernel"], [1, WINDOW, self.width, self.width])
            context = tf.nn.conv2d(tf.reshape(words, [1, 1, -1, self.width]), kernel, 1, "SAME")
            context = tf.nn.bias_add(tf.reshape(context, [-1, self.width]), w[f"convolution{layer}/bias"])
            words += tf.nn.relu(context) * is_token
        owners = batch["token_utterances"]
        utterances = tf.math.unsorted_segment_max(words, owners, owners[-1] + 1)
        turns = take(utterances, tf.reshape(batch["utterances"], [-1]))
        if self.vector_width:
            turns += tf.matmul(batch["vectors"], w["vectors"])
        return words, turns + bags(w["embeddings"], batch, "turns", tf.size(batch["utterances"]))

    def _remember(
        self, w: Tensors, batch: Tensors, turns: tf.Tensor, cells: tf.Tensor
    ) -> tuple[tf.Tensor, dict[str, tf.Tensor]]:
        """For each question, the present and then hops over the past: [B * Q, 2W]."""
        asked = batch["asked"]
        size, steps = tf.unstack(tf.shape(batch["utterances"]))
        *lenders, history_lenders, _ = tf.unstack(batch["lenders"], CONTEXT_PARTS)
        at = partial(_turns_at, turns, batch)
        context = [
            at(tf.maximum(asked - 1, 0)),
            at(batch["user_steps"]),
            at(batch["earlier_user_steps"]),
            bags(w["embeddings"], batch, "states", tf.size(asked)),
        ]
        present = [at(asked), *map(take_or_zero, context, lenders)]
        thoughts = tf.nn.relu(dense(w, "question", tf.concat(present, axis=1)))

        turns, cells = (tf.reshape(memory, [size, -1, self.width]) for memory in (turns, cells))
        distances = asked[..., None] - tf.range(steps)  # [B, Q, T]
        buckets = tf.cast(2 * tf.math.log1p(tf.cast(tf.abs(distances), tf.float32)) / 0.69, tf.int32)
        buckets = tf.minimum(buckets, DISTANCES - 1)
        causal = masking(distances >= 0)
        is_heard = tf.cast(batch["cell_steps"][:, None, :] <= asked[..., None], tf.float32)  # [B, Q, M]
        is_heard *= tf.math.rsqrt(1 + tf.reduce_sum(is_heard, axis=2, keepdims=True))
        # Each kind of turn counts once here, so that one early fact is not drowned by 100 later turns.
        once = tf.cast(distances >= 0, tf.float32) * batch["is_first_of_its_kind"][:, None, :]
        summary = tf.matmul(once * tf.math.rsqrt(1 + tf.reduce_sum(once, axis=2, keepdims=True)), turns)

        attention: dict[str, tf.Tensor] = {}
        for hop in range(self.hops):
            queries = tf.reshape(dense(w, f"hop{hop}/ask", thoughts), [size, -1, 2 * self.width])
            turn_queries, cell_queries = tf.split(queries, 2, axis=2)
            on_turns = attend(turn_queries, turns, take(w[f"hop{hop}/distance"], buckets) + causal)
            on_cells = tf.sigmoid(tf.matmul(cell_queries, cells, transpose_b=True))
            read = tf.concat(
                [tf.matmul(on_turns, turns), tf.matmul(on_cells * is_heard, cells), summary], axis=2
            )
            read = dense(w, f"hop{hop}/read", tf.reshape(read, [-1, 3 * self.width]))
            thoughts += take_or_zero(read, history_lenders)
            attention |= {f"turns{hop}": on_turns, f"cells{hop}": on_cells}
        return tf.nn.relu(dense(w, "hidden", thoughts)), attention

    def _point(self, w: Tensors, batch: Tensors, thoughts: tf.Tensor, cells: tf.Tensor) -> tf.Tensor:
        """The score of each option: [O]."""
        owners, count = batch["option_choices"], tf.size(batch["choice_questions"])
        choices = bags(w["embeddings"], batch, "choices", count)
        wanted = dense(w, "choice", tf.concat([take(thoughts, batch["choice_questions"]), choices], axis=1))
        relations = bags(w["embeddings"], batch, "options", tf.size(owners))
        cells = take_or_zero(cells, batch["option_cells"])
        options = dense(w, "option", tf.concat([relations, cells, take(choices, owners)], axis=1))
        scores = tf.reduce_sum((relations + tf.nn.relu(options)) * take(wanted, owners), axis=1)
        return scores + batch["priors"]


def _turns_at(turns: tf.Tensor, batch: Tensors, positions: tf.Tensor) -> tf.Tensor:
    """[B * T, W], [B, Q] -> [B * Q, W]"""
    size, steps = tf.unstack(tf.shape(batch["utterances"]))
    return take(turns, tf.reshape(positions + tf.range(size)[:, None] * steps, [-1]))


def _per_choice(scores: tf.Tensor, batch: Tensors) -> tf.Tensor:
    return segment_logsumexp(scores, batch["option_choices"], tf.size(batch["choice_questions"]))
