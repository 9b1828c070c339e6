"""The belief tracker's network. Each slot attends to the exchange, and scores its options.

Shapes: B exchanges, T tokens, S slots, K fixed options for each, O other options, W for the width.
"""

from dataclasses import dataclass

import tensorflow as tf

from rasa_kbmem.nlu.parser import encoder
from rasa_kbmem.training.layers import (
    MASKED,
    bag_rows,
    dense_over,
    dense_weights,
    dropout,
    hop,
    masking,
    take_each,
)
from rasa_kbmem.training.network import Network, Tensors, Weight
from rasa_kbmem.training.recurrent import both_ways, lstm, lstm_weights

WIDTH = 96
# The prior of the first fixed option, since most messages leave a slot as it is.
_KEEPING = 3.0


@dataclass(frozen=True)
class BeliefNetwork(Network):
    vocabulary: int

    def weights(self) -> dict[str, Weight]:
        return {
            "embeddings": Weight((self.vocabulary, WIDTH), 0.1),
            **dense_weights("vectors", encoder.WIDTH, WIDTH, 0.2),
            **lstm_weights("lstm/on", WIDTH, 2 * WIDTH // 3),
            **lstm_weights("lstm/back", WIDTH, 2 * WIDTH // 3),
            **dense_weights("words", 4 * WIDTH // 3, WIDTH),
            **dense_weights("gist", 3 * WIDTH, WIDTH),
            **dense_weights("ask", WIDTH, 2 * WIDTH, 0.03),
            **dense_weights("read", 3 * WIDTH, WIDTH),
            **dense_weights("others", WIDTH, WIDTH, 0.03),
            **dense_weights("think", WIDTH, 3 * WIDTH),
            **dense_weights("ends", WIDTH, 2 * WIDTH),
        }

    def loss(self, w: Tensors, batch: Tensors) -> tuple[tf.Tensor, tf.Tensor]:
        """Any option that gives the right value will do. A slot with no such option is left out."""
        learned, priors, is_own = self._forward(w, batch)
        scores = learned + priors
        is_right = tf.concat([batch["right_fixed"] > 0, is_own & (batch["right_options"][:, None] > 0)], 2)
        losses = tf.reduce_logsumexp(scores, 2) - tf.reduce_logsumexp(scores + masking(is_right), 2)
        losses = tf.where(tf.reduce_any(is_right, 2), losses, 0.0)
        # Small scores leave the priors their say.
        sizes = tf.reduce_sum(tf.where(priors > MASKED / 2, tf.square(learned), 0.0)) * batch["penalty"][0]
        return tf.reduce_sum(losses) + sizes, tf.cast(tf.shape(scores)[0], tf.float32)

    def predict(self, w: Tensors, batch: Tensors) -> dict[str, tf.Tensor]:
        learned, priors, _ = self._forward(w, batch)
        return {"probabilities": tf.nn.softmax(learned + priors)}

    def _forward(self, w: Tensors, batch: Tensors) -> tuple[tf.Tensor, tf.Tensor, tf.Tensor]:
        """Scores and priors [B, S, K + O], and whether each of the other options is a slot's [B, S, O]."""
        tokens, slots, options, fixed, state = (
            bag_rows(w["embeddings"], batch, name)
            for name in ("tokens", "slots", "options", "fixed", "state")
        )
        tokens = dropout(tokens + dense_over(w, "vectors", batch["vectors"]), batch, 0)
        words = both_ways(lstm, w, "lstm", tokens + state, batch["tokens"])
        words = dense_over(w, "words", dropout(words, batch, 1)) + tokens  # [B, T, W]
        is_users = tf.cast(batch["is_users"], tf.float32)
        speakers = is_users, batch["tokens"] - is_users
        pooled = [tf.reduce_max(words + masking(each > 0)[..., None], 1, keepdims=True) for each in speakers]
        slots += tf.nn.relu(dense_over(w, "gist", *pooled, state))  # [B, S, W]

        queries = tf.split(dense_over(w, "ask", slots), 2, 2)
        reads = [hop(query, words, words, each)[0] for query, each in zip(queries, speakers, strict=True)]
        thoughts = tf.nn.relu(dense_over(w, "read", *reads, slots))
        # A word mostly belongs to one slot, so each is told what the others have found.
        thoughts += slots + dense_over(w, "others", tf.reduce_max(thoughts, 1, keepdims=True))
        thoughts = dense_over(w, "think", dropout(tf.nn.relu(thoughts), batch, 2))
        for_fixed, shifts, wanted = tf.split(thoughts, 3, 2)

        count = tf.shape(slots)[1]
        fixed = tf.reshape(fixed, [count, -1, WIDTH])
        fixed_scores = tf.matmul(tf.transpose(for_fixed, [1, 0, 2]), fixed, transpose_b=True)
        fixed_scores = tf.transpose(fixed_scores, [1, 0, 2])
        fixed_priors = masking(tf.reshape(batch["fixed"], [count, -1]) > 0) + tf.zeros_like(fixed_scores)
        fixed_priors += _KEEPING * tf.one_hot(0, tf.shape(fixed_scores)[2])

        owners, firsts, lasts = tf.unstack(batch["option_places"], 3, axis=2)
        starts, ends = tf.split(dense_over(w, "ends", words), 2, 2)
        options = tf.nn.relu(
            options + take_each(starts, firsts) + take_each(ends, lasts) + take_each(shifts, owners)
        )
        is_own = tf.equal(owners[:, None], tf.range(1, count + 1)[:, None])
        scores = tf.concat([fixed_scores, tf.matmul(wanted, options, transpose_b=True) * WIDTH**-0.5], 2)
        return scores, tf.concat([fixed_priors, batch["priors"][:, None] + masking(is_own)], 2), is_own
