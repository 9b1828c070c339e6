"""The belief tracker's network: an ensemble, in whose members each slot attends to the exchange.

Shapes: B exchanges, T tokens, S slots, K fixed options for each, O other options, W for the width.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import tensorflow as tf

from rasa_kbmem.nlu.parser import encoder
from rasa_kbmem.policy.belief.features import BAGS
from rasa_kbmem.training.layers import (
    MASKED,
    bag_rows,
    dense,
    dense_over,
    dense_weights,
    dropout,
    hop,
    masking,
    take,
    take_each,
)
from rasa_kbmem.training.network import Network, Tensors, Weight
from rasa_kbmem.training.recurrent import both_ways, lstm, lstm_weights

# The prior of the first fixed option, since most messages leave a slot as it is.
_KEEPING = 3.0


@dataclass(frozen=True)
class BeliefNetwork(Network):
    vocabulary: int
    width: int
    members: int

    def weights(self) -> dict[str, Weight]:
        width, one_way = self.width, 2 * self.width // 3
        own = {
            "embeddings": Weight((self.vocabulary, width), 0.1),
            **dense_weights("vectors", encoder.WIDTH, width, 0.2),
            **lstm_weights("lstm/on", width, one_way),
            **lstm_weights("lstm/back", width, one_way),
            **dense_weights("words", 2 * one_way, width),
            **dense_weights("gist", 3 * width, width),
            **dense_weights("ask", width, 2 * width, 0.03),
            **dense_weights("read", 3 * width, width),
            **dense_weights("others", width, width, 0.03),
            **dense_weights("think", width, 3 * width),
            **dense_weights("ends", width, 2 * width),
        }
        return {f"{member}/{name}": each for member in range(self.members) for name, each in own.items()}

    def loss(self, w: Tensors, batch: Tensors) -> tuple[tf.Tensor, tf.Tensor]:
        """Any option that gives the right value will do. A slot with no such option is left out."""
        total = 0.0
        for learned, priors, is_own in self._each_member(w, batch):
            scores = learned + priors
            is_right = tf.concat(
                [batch["right_fixed"] > 0, is_own & (batch["right_options"][:, None] > 0)], 2
            )
            losses = tf.reduce_logsumexp(scores, 2) - tf.reduce_logsumexp(scores + masking(is_right), 2)
            total += tf.reduce_sum(tf.where(tf.reduce_any(is_right, 2), losses, 0.0))
            # Small scores leave the priors their say.
            total += (
                tf.reduce_sum(tf.where(priors > MASKED / 2, tf.square(learned), 0.0)) * batch["penalty"][0]
            )
        return total, tf.cast(self.members * tf.shape(scores)[0], tf.float32)

    def predict(self, w: Tensors, batch: Tensors) -> dict[str, tf.Tensor]:
        each = [tf.nn.softmax(learned + priors) for learned, priors, _ in self._each_member(w, batch)]
        return {"probabilities": tf.add_n(each) / self.members}

    def _each_member(self, w: Tensors, batch: Tensors) -> Iterator[tuple[tf.Tensor, tf.Tensor, tf.Tensor]]:
        for member in range(self.members):
            own = {name.partition("/")[2]: each for name, each in w.items() if name.startswith(f"{member}/")}
            yield self._forward(own, {**batch, "seed": batch["seed"] + [0, 100 * member]})

    def _forward(self, w: Tensors, batch: Tensors) -> tuple[tf.Tensor, tf.Tensor, tf.Tensor]:
        """Scores and priors [B, S, K + O], and whether each of the other options is a slot's [B, S, O]."""
        tokens, slots, options, fixed, state = (bag_rows(w["embeddings"], batch, name) for name in BAGS)
        tokens = dropout(tokens + take(dense(w, "vectors", batch["vectors"]), batch["words"]), batch, 0)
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
        fixed = tf.reshape(fixed, [count, -1, self.width])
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
        scores = tf.concat([fixed_scores, tf.matmul(wanted, options, transpose_b=True) * self.width**-0.5], 2)
        return scores, tf.concat([fixed_priors, batch["priors"][:, None] + masking(is_own)], 2), is_own
