"""Recurrent layers over [B, T, W]."""

from collections.abc import Callable

import tensorflow as tf

from rasa_kbmem.training.layers import dense_over, dense_weights, take_each
from rasa_kbmem.training.network import Tensors, Weight


def lstm_weights(name: str, inputs: int, width: int) -> dict[str, Weight]:
    return dense_weights(name, inputs + width, 4 * width)


def lstm(w: Tensors, name: str, x: tf.Tensor, state: tf.Tensor | None = None) -> tuple[tf.Tensor, tf.Tensor]:
    """The outputs, and the last state: [B, 2W], of cell and output."""
    width = w[f"{name}/bias"].shape[0] // 4
    cell, output = tf.split(tf.zeros([tf.shape(x)[0], 2 * width]) if state is None else state, 2, axis=1)
    no_peephole = tf.zeros([width])
    _, cells, *_, outputs = tf.raw_ops.BlockLSTM(
        seq_len_max=tf.shape(x, tf.int64)[1],
        x=tf.transpose(x, [1, 0, 2]),
        cs_prev=cell,
        h_prev=output,
        w=w[f"{name}/kernel"],
        wci=no_peephole,
        wcf=no_peephole,
        wco=no_peephole,
        b=w[f"{name}/bias"],
        cell_clip=-1,
    )
    return tf.transpose(outputs, [1, 0, 2]), tf.concat([cells[-1], outputs[-1]], axis=1)


def gru_weights(name: str, inputs: int, width: int) -> dict[str, Weight]:
    return dense_weights(name, inputs, 3 * width) | {f"{name}/recurrent": Weight((width, 3 * width))}


def gru(w: Tensors, name: str, x: tf.Tensor, state: tf.Tensor | None = None) -> tuple[tf.Tensor, tf.Tensor]:
    recurrent = w[f"{name}/recurrent"]

    def step(before: tf.Tensor, given: tf.Tensor) -> tf.Tensor:
        (r, z, n), (r_before, z_before, n_before) = (tf.split(y, 3, 1) for y in (given, before @ recurrent))
        new = tf.tanh(n + tf.sigmoid(r + r_before) * n_before)
        return new + tf.sigmoid(z + z_before) * (before - new)

    start = tf.zeros([tf.shape(x)[0], recurrent.shape[0]]) if state is None else state
    outputs = tf.scan(step, tf.transpose(dense_over(w, name, x), [1, 0, 2]), start)
    return tf.transpose(outputs, [1, 0, 2]), outputs[-1]


def last_of(outputs: tf.Tensor, is_real: tf.Tensor) -> tf.Tensor:
    """The output at each example's last real item: [B, 1, W]."""
    return take_each(outputs, tf.cast(tf.reduce_sum(is_real, axis=1, keepdims=True), tf.int32))


def both_ways(
    layer: Callable[[Tensors, str, tf.Tensor], tuple[tf.Tensor, tf.Tensor]],
    w: Tensors,
    name: str,
    x: tf.Tensor,
    is_real: tf.Tensor,
) -> tf.Tensor:
    """`layer` forwards and backwards over the real items, side by side."""
    lengths = tf.cast(tf.reduce_sum(is_real, axis=1), tf.int64)
    backwards, _ = layer(w, f"{name}/back", tf.reverse_sequence(x, lengths, 1, 0))
    return tf.concat([layer(w, f"{name}/on", x)[0], tf.reverse_sequence(backwards, lengths, 1, 0)], axis=2)
