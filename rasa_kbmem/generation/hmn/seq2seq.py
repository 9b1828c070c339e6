"""The article's baselines without a memory: an LSTM reads the triples and the history, and another writes."""

from dataclasses import dataclass

import tensorflow as tf

from rasa_kbmem.generation.decoder import Decoder, likeliest
from rasa_kbmem.training.layers import bag_rows, dense_over, dense_weights, dropout, hop, take
from rasa_kbmem.training.network import Tensors, Weight
from rasa_kbmem.training.recurrent import last_of, lstm, lstm_weights


@dataclass(frozen=True)
class Seq2Seq(Decoder):
    def weights(self) -> dict[str, Weight]:
        width = self.width
        weights = {
            "read": Weight((self.vocabulary, width), 0.3),
            "written": Weight((self.outputs, width), 0.3),
        }
        weights |= lstm_weights("encoder", width, width) | lstm_weights("decoder", width, width)
        return (
            weights
            | dense_weights("mix", 2 * width, width)
            | dense_weights("vocabulary", width, self.outputs)
        )

    def encode(self, w: Tensors, batch: Tensors) -> tuple[Tensors, list[tf.Tensor]]:
        states: list[tf.Tensor] = []
        last = tf.zeros([tf.shape(batch["history"])[0], self.width])
        for place, name in enumerate(("triples", "history")):
            words = dropout(bag_rows(w["read"], batch, name), batch, place)
            states.insert(0, lstm(w, "encoder", words, tf.concat([last, last], axis=1))[0])
            last = last_of(states[0], batch[name])[:, 0]
        is_real = tf.concat([batch["history"], batch["triples"]], axis=1)
        memory = {"states": tf.concat(states, axis=1), "is_real": is_real, "last": last[:, None]}
        memory["attention_shape"] = tf.stack([1, tf.shape(is_real)[1]])
        return memory, [tf.concat([last, last], axis=1)]

    def context(self, memory: Tensors, thoughts: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        """What the decoder sees of the encoder, and the attention that this takes."""
        nothing = tf.zeros_like(thoughts[:, :, :1])
        return nothing + memory["last"], nothing * memory["is_real"][:, None, :]

    def advance(
        self, w: Tensors, memory: Tensors, state: list[tf.Tensor], tokens: tf.Tensor, pointers: tf.Tensor
    ) -> tuple[Tensors, list[tf.Tensor]]:
        thoughts, after = lstm(w, "decoder", dropout(take(w["written"], tokens), memory, 2), state[0])
        context, attention = self.context(memory, thoughts)
        mixed = dropout(tf.tanh(dense_over(w, "mix", thoughts, context)), memory, 3)
        return {"logits": dense_over(w, "vocabulary", mixed), "attention": attention[:, :, None]}, [after]

    def pointer_loss(self, w: Tensors, memory: Tensors, thoughts: Tensors, is_real: tf.Tensor) -> tf.Tensor:
        return tf.constant(0.0)

    def choose(
        self, w: Tensors, memory: Tensors, thoughts: Tensors, logits: tf.Tensor
    ) -> tuple[tf.Tensor, tf.Tensor]:
        token = likeliest(logits)
        return token, tf.zeros_like(token)


@dataclass(frozen=True)
class Seq2SeqAttention(Seq2Seq):
    def context(self, memory: Tensors, thoughts: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        context, scores = hop(thoughts, memory["states"], memory["states"], memory["is_real"])
        return context, tf.nn.softmax(scores)
