"""The parser's network. It gives each word a role and a column, and the message an act.

Shapes: B messages, T words with the message itself as word 0, P word pieces, C columns.
"""

from dataclasses import dataclass, field
from pathlib import Path

import tensorflow as tf

from rasa_kbmem.nlu.parser.encoder import WIDTH, adapter_weights, encode
from rasa_kbmem.nlu.parser.linker import COLUMN_FEATURES, PAIR_FEATURES, WORD_FEATURES
from rasa_kbmem.parse import ACTS, COLUMN_ROLES, OTHER_ROLES, VALUE_ROLES
from rasa_kbmem.training.layers import dense, dense_weights, layer_norm, masking, norm_weights, self_attention
from rasa_kbmem.training.network import Network, Tensors, Weight

WEIGHTS = Path(__file__).with_name("weights.safetensors")
# A word's labels are none, the other roles, and then the column roles of each column.
FIRST_COLUMN_LABEL = 1 + len(OTHER_ROLES)
_LAYERS, _RANK = 4, 32
_WORD, _PAIR, _HEADS = 192, 64, 4
_FARTHEST = 8


def label_of(role: str, column: int = 0) -> int:
    if role in OTHER_ROLES:
        return 1 + OTHER_ROLES.index(role)
    return FIRST_COLUMN_LABEL + column * len(COLUMN_ROLES) + COLUMN_ROLES.index(role)


@dataclass(frozen=True)
class Tagger(Network):
    # The encoder's weights, where they do not come with the others.
    frozen: Tensors = field(default_factory=dict)
    IS_SMALL = False

    def weights(self) -> dict[str, Weight]:
        return {
            **adapter_weights(_LAYERS, _RANK),
            **dense_weights("hints", PAIR_FEATURES + WORD_FEATURES, WIDTH, 0.005),
            **dense_weights("word", WIDTH, _WORD),
            **dense_weights("meaning", 2 * WIDTH, _PAIR, 0.3),
            **dense_weights("column", COLUMN_FEATURES + _PAIR, 2 * _PAIR),
            **dense_weights("pair", PAIR_FEATURES, _PAIR, 0.4),
            **dense_weights("beside", 2 * PAIR_FEATURES, _PAIR, 0.02),
            **dense_weights("direct", PAIR_FEATURES, len(COLUMN_ROLES), 0.02),
            **dense_weights("word_to_pair", _WORD, 2 * _PAIR),
            **dense_weights("neighbours", _WORD, 2 * _PAIR),
            "distances": Weight((2 * _FARTHEST + 1, _HEADS), 1.0),
            **dense_weights("pairs_to_word", _PAIR, _WORD),
            **dense_weights("attend", _WORD, 3 * _WORD),
            **dense_weights("widen", _WORD, 2 * _WORD),
            **dense_weights("narrow", 2 * _WORD, _WORD),
            **norm_weights("first_norm", _WORD),
            **norm_weights("second_norm", _WORD),
            **dense_weights("mix", 2 * _PAIR, 2 * _PAIR),
            **dense_weights("word_to_mix", _WORD, 2 * _PAIR),
            **dense_weights("pair_roles", 2 * _PAIR, len(COLUMN_ROLES), 0.02),
            **dense_weights("word_roles", _WORD, FIRST_COLUMN_LABEL + len(COLUMN_ROLES), 0.02),
            **dense_weights("act", 2 * _WORD, len(ACTS), 0.02),
        }

    def loss(self, w: Tensors, batch: Tensors) -> tuple[tf.Tensor, tf.Tensor]:
        """A word may have any of its `labels`. Each of the `needed` must be some word's."""
        acts, labels = map(tf.nn.log_softmax, self._forward(w, batch))
        is_word = tf.cast(batch["word_pieces"] > 0, tf.float32)
        allowed = tf.gather(labels, tf.maximum(batch["labels"] - 1, 0), batch_dims=2) + masking(
            batch["labels"] > 0
        )
        words = tf.reduce_sum(tf.reduce_logsumexp(allowed, axis=2) * is_word)
        needed = tf.gather(labels, tf.maximum(batch["needed"] - 1, 0), axis=2, batch_dims=1)  # [B, T, N]
        needed = tf.reduce_max(needed + masking(is_word > 0)[..., None], axis=1)
        needed = tf.reduce_sum(needed * tf.cast(batch["needed"] > 0, tf.float32))
        act = tf.reduce_sum(tf.reduce_logsumexp(acts + masking(batch["acts"] > 0), axis=1))
        return -(words + needed + act), tf.cast(tf.shape(acts)[0], tf.float32)

    def predict(self, w: Tensors, batch: Tensors) -> dict[str, tf.Tensor]:
        acts, labels = self._forward(w, batch)
        return {"acts": tf.nn.softmax(acts), "labels": tf.nn.softmax(labels)}

    def _forward(self, w: Tensors, batch: Tensors) -> tuple[tf.Tensor, tf.Tensor]:
        features, roles = batch["pair_features"], batch["allowed_roles"]  # [B, T, C, F], [B, C, R]
        size, length = tf.unstack(tf.shape(batch["word_pieces"]))
        is_word = tf.logical_or(batch["word_pieces"] > 0, tf.equal(tf.range(length), 0))
        is_column = tf.reduce_max(roles, axis=2)[:, None, :, None]
        words = _over(w, "word", self._encode(w, batch))  # [B, T, WORD]

        # Each word beside each column.
        meaning = tf.tanh(_over(w, "meaning", batch["column_vectors"]))
        column, gate = tf.split(_over(w, "column", tf.concat([batch["column_features"], meaning], 2)), 2, 2)
        word, word_gate = tf.split(_over(w, "word_to_pair", words), 2, 2)
        padded = tf.pad(features, [[0, 0], [1, 1], [0, 0], [0, 0]])
        beside = _over(w, "beside", tf.concat([padded[:, :-2], padded[:, 2:]], 3))
        pairs = _over(w, "pair", features) + beside + word[:, :, None] + column[:, None]
        pairs = tf.nn.relu(pairs + word_gate[:, :, None] * gate[:, None]) * is_column  # [B, T, C, PAIR]

        # The words again, now that each knows what it and the others could be.
        words = tf.reshape(words + _over(w, "pairs_to_word", tf.reduce_max(pairs, axis=2)), [-1, _WORD])
        offsets = tf.clip_by_value(tf.range(length) - tf.range(length)[:, None], -_FARTHEST, _FARTHEST)
        bias = masking(is_word)[:, None, None] + tf.transpose(
            tf.gather(w["distances"], offsets + _FARTHEST), [2, 0, 1]
        )
        words = layer_norm(
            w, "first_norm", words + self_attention(dense(w, "attend", words), size, _HEADS, bias)
        )
        words = layer_norm(w, "second_norm", words + dense(w, "narrow", tf.nn.relu(dense(w, "widen", words))))
        words = tf.reshape(words, [size, length, _WORD])

        # A number learns its column from a word nearby, as in '15 hours of battery'.
        queries, keys = tf.unstack(_by_head(_over(w, "neighbours", words), 2), 2)
        attention = tf.nn.softmax(tf.matmul(queries, keys, transpose_b=True) / 4 + bias)  # [B, HEADS, T, T]
        by_head = tf.transpose(
            tf.reshape(pairs, [size, length, -1, _HEADS, _PAIR // _HEADS]), [0, 3, 1, 2, 4]
        )
        nearby = tf.matmul(attention, tf.reshape(by_head, [size, _HEADS, length, -1]))
        nearby = tf.transpose(tf.reshape(nearby, tf.shape(by_head)), [0, 2, 3, 1, 4])
        nearby = tf.reshape(nearby, [size, length, -1, _PAIR])
        mixed = _over(w, "mix", tf.concat([pairs, nearby], 3)) + _over(w, "word_to_mix", words)[:, :, None]

        alone, shared = tf.split(_over(w, "word_roles", words), [FIRST_COLUMN_LABEL, len(COLUMN_ROLES)], 2)
        needs_link = tf.constant([float(role in VALUE_ROLES) for role in COLUMN_ROLES])
        is_possible = roles[:, None] > needs_link * (1 - features[..., :1])
        scores = _over(w, "pair_roles", tf.nn.relu(mixed)) + 3 * _over(w, "direct", features)
        scores += shared[:, :, None] + masking(is_possible) - 4
        whole = tf.concat([words[:, 0], tf.reduce_max(words + masking(is_word)[..., None], axis=1)], 1)
        return dense(w, "act", whole), tf.concat([alone, tf.reshape(scores, [size, length, -1])], 2)

    def _encode(self, w: Tensors, batch: Tensors) -> tf.Tensor:
        """The encoder's state at each word's first piece. It is told which words have links."""
        hints = tf.concat([tf.reduce_max(batch["pair_features"], axis=2), batch["word_features"]], 2)
        inputs = batch["pieces"] + tf.gather(_over(w, "hints", hints), batch["piece_words"], batch_dims=1)
        states = encode({**self.frozen, **w}, inputs, batch["is_piece"][:, None] > 0, _LAYERS, adapts=True)
        return tf.gather(states, batch["word_pieces"], batch_dims=1)


def _over(w: Tensors, name: str, x: tf.Tensor) -> tf.Tensor:
    """A dense layer on the last axis."""
    inputs, outputs = w[f"{name}/kernel"].shape
    return tf.reshape(dense(w, name, tf.reshape(x, [-1, inputs])), [*tf.unstack(tf.shape(x))[:-1], outputs])


def _by_head(x: tf.Tensor, parts: int) -> tf.Tensor:
    """[B, T, parts * PAIR] -> [parts, B, HEADS, T, PAIR / HEADS]"""
    shape = [tf.shape(x)[0], tf.shape(x)[1], parts, _HEADS, _PAIR // _HEADS]
    return tf.transpose(tf.reshape(x, shape), [2, 0, 3, 1, 4])
