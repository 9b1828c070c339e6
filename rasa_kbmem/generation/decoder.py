"""What the generators share: learning from the story's own words, and writing drafts."""

from abc import abstractmethod
from collections.abc import Collection
from dataclasses import dataclass
from typing import ClassVar

import tensorflow as tf

from rasa_kbmem.training.layers import cross_entropy, masking, take_or_zero
from rasa_kbmem.training.network import Network, Tensors

# The outputs that come before the words. The first stands for any word that is not an output.
OTHER, END = 0, 1
MOST_WORDS = 60
# Of the draws. At 1, many drafts are garbled.
_TEMPERATURE = 0.85


@dataclass(frozen=True)
class Decoder(Network):
    """A reply is a token and a pointer for each word. A pointer counts from 1, and 0 is none."""

    vocabulary: int
    outputs: int
    width: int
    hops: int
    # The matrices of the memory that are the same for every prompt.
    SHARED: ClassVar[Collection[str]] = ()

    @abstractmethod
    def encode(self, w: Tensors, batch: Tensors) -> tuple[Tensors, list[tf.Tensor]]:
        """The memory, and the decoder's first state."""

    @abstractmethod
    def advance(
        self, w: Tensors, memory: Tensors, state: list[tf.Tensor], tokens: tf.Tensor, pointers: tf.Tensor
    ) -> tuple[Tensors, list[tf.Tensor]]:
        """Read the words [B, L]. For the word after each: "logits", "attention" and any more."""

    @abstractmethod
    def pointer_loss(
        self, w: Tensors, memory: Tensors, thoughts: Tensors, is_real: tf.Tensor
    ) -> tf.Tensor: ...

    @abstractmethod
    def choose(
        self, w: Tensors, memory: Tensors, thoughts: Tensors, logits: tf.Tensor
    ) -> tuple[tf.Tensor, tf.Tensor]:
        """The next token and pointer, each [B, 1]."""

    def loss(self, w: Tensors, batch: Tensors) -> tuple[tf.Tensor, tf.Tensor]:
        memory, state = self.encode(w, batch)
        tokens = tf.pad(batch["seen_tokens"], [[0, 0], [1, 0]], constant_values=END)[:, :-1]
        pointers = tf.pad(batch["pointers"], [[0, 0], [1, 0]])[:, :-1]
        thoughts, _ = self.advance(w, {**batch, **memory}, state, tokens, pointers)
        is_real = tf.not_equal(batch["tokens"], OTHER)
        loss, count = sequence_loss(thoughts["logits"], batch["tokens"], is_real)
        return loss + self.pointer_loss(w, {**batch, **memory}, thoughts, is_real), count

    def predict(self, w: Tensors, batch: Tensors) -> dict[str, tf.Tensor]:
        """Each prompt is encoded once. "prompt" says whose each draft is, and "draft" gives its number."""
        encoded, first_state = self.encode(w, batch)
        memory, size = {**batch, **encoded}, tf.size(batch["prompt"])
        # Whatever is not a vector or `SHARED` has a row for each prompt.
        for name in [
            name for name, each in memory.items() if each.shape.rank > 1 and name not in self.SHARED
        ]:
            memory[name] = tf.gather(memory[name], batch["prompt"])
        first_state = [tf.gather(each, batch["prompt"]) for each in first_state]

        def is_writing(tokens: tf.Tensor, *_: tf.Tensor) -> tf.Tensor:
            has_ended = tf.reduce_max(tf.cast(tf.equal(tokens[:, 1:], END), tf.float32), axis=1) > 0
            return (tf.shape(tokens)[1] <= MOST_WORDS) & ~tf.reduce_all(has_ended)

        def write(
            tokens: tf.Tensor,
            pointers: tf.Tensor,
            probabilities: tf.Tensor,
            attention: tf.Tensor,
            *state: tf.Tensor,
        ) -> list[tf.Tensor]:
            thoughts, after = self.advance(w, memory, list(state), tokens[:, -1:], pointers[:, -1:])
            # No reply is empty, and a word such as 'listen' can only start one.
            allowed = tf.where(tf.shape(tokens)[1] < 2, batch["may_start"], batch["may_follow"])
            position = tf.shape(tokens)[1]
            noise = _TEMPERATURE * gumbel(batch, [position, 0], self.outputs)
            logits = thoughts["logits"] + masking(allowed > 0) + noise
            token, pointer = self.choose(w, memory, {**thoughts, "position": position}, logits)
            probability = tf.reduce_max(tf.nn.softmax(thoughts["logits"]), axis=2)
            news = (token, pointer, probability, thoughts["attention"])
            return [
                *(
                    tf.concat(pair, 1)
                    for pair in zip((tokens, pointers, probabilities, attention), news, strict=True)
                ),
                *after,
            ]

        start = [tf.fill([size, 1], END), tf.zeros([size, 1], tf.int32), tf.zeros([size, 1])]
        start += [tf.zeros([size, 1, *tf.unstack(encoded["attention_shape"])]), *first_state]
        shapes = [tf.TensorShape([None] * each.shape.rank) for each in start]
        written = tf.while_loop(is_writing, write, start, shapes)
        names = ("tokens", "pointers", "probabilities", "attention")
        return {name: each[:, 1:] for name, each in zip(names, written, strict=False)}


def gumbel(batch: Tensors, seed: list[tf.Tensor], count: tf.Tensor) -> tf.Tensor:
    """Noise that turns a choice into a draw: [B, 1, count]. It is fixed for each draft; 0 has none."""
    uniform = tf.random.stateless_uniform([count, tf.reduce_max(batch["draft"])], seed, 1e-6, 1 - 1e-6)
    return -take_or_zero(tf.transpose(tf.math.log(-tf.math.log(uniform))), batch["draft"])[:, None]


def sequence_loss(logits: tf.Tensor, targets: tf.Tensor, is_real: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """[B, L, N], [B, L], [B, L] -> the summed loss, and the number of real words."""
    flat = tf.reshape(logits, [tf.size(targets), -1])
    return cross_entropy(flat, tf.reshape(tf.where(is_real, targets, -1), [-1]))


def likeliest(scores: tf.Tensor) -> tf.Tensor:
    return tf.argmax(scores, axis=-1, output_type=tf.int32)
