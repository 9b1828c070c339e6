"""Layers that the architectures share. Each is a function of the weights `w` and its inputs."""

import tensorflow as tf

from rasa_kbmem.training.network import Tensors, Weight

# Far enough below any score to give no attention, and finite, so that an empty memory gives no NaN.
MASKED = -1e9


def dense_weights(name: str, inputs: int, outputs: int, spread: float | None = None) -> dict[str, Weight]:
    return {f"{name}/kernel": Weight((inputs, outputs), spread), f"{name}/bias": Weight((outputs,), 0.0)}


def dense(w: Tensors, name: str, x: tf.Tensor) -> tf.Tensor:
    """[rows, inputs] -> [rows, outputs]"""
    return tf.nn.bias_add(tf.matmul(x, w[f"{name}/kernel"]), w[f"{name}/bias"])


@tf.custom_gradient
def take(table: tf.Tensor, indices: tf.Tensor) -> tf.Tensor:
    """tf.gather on the first axis. Its dense gradient takes a fraction of the ops of the sparse one."""

    def gradient(upstream: tf.Tensor) -> tuple[tf.Tensor, None]:
        return tf.math.unsorted_segment_sum(upstream, indices, tf.shape(table)[0]), None

    return tf.gather(table, indices), gradient


def take_or_zero(table: tf.Tensor, numbers: tf.Tensor) -> tf.Tensor:
    """The rows of a matrix, counted from 1. Number 0 gives zeros."""
    return take(tf.pad(table, [[1, 0], [0, 0]]), numbers)


def bags(table: tf.Tensor, batch: Tensors, name: str, count: tf.Tensor) -> tf.Tensor:
    """The sum of the embeddings in each of the `count` bags called `name`: [count, width]."""
    # With no ids at all, TensorFlow leaves this op's gradient as uninitialised memory. So one bag is added.
    ids, owners = tf.pad(batch[f"{name}_ids"], [[0, 1]]), tf.concat([batch[f"{name}_bags"], [count]], 0)
    return tf.slice(tf.sparse.segment_sum(table, ids, owners, num_segments=count + 1), [0, 0], [count, -1])


def attend(queries: tf.Tensor, keys: tf.Tensor, bias: tf.Tensor) -> tf.Tensor:
    """Softmax(query . key + bias): [B, Q, W], [B, K, W], [B, Q, K] -> [B, Q, K]"""
    return tf.nn.softmax(tf.matmul(queries, keys, transpose_b=True) + bias)


def norm_weights(name: str, width: int) -> dict[str, Weight]:
    return {f"{name}/scale": Weight((width,), 0.0, mean=1.0), f"{name}/bias": Weight((width,), 0.0)}


def layer_norm(w: Tensors, name: str, x: tf.Tensor) -> tf.Tensor:
    """[rows, width] -> the same"""
    x -= tf.reduce_mean(x, axis=1, keepdims=True)
    x *= tf.math.rsqrt(tf.reduce_mean(tf.square(x), axis=1, keepdims=True) + 1e-12)
    return tf.nn.bias_add(x * w[f"{name}/scale"], w[f"{name}/bias"])


def self_attention(projected: tf.Tensor, size: tf.Tensor, heads: int, bias: tf.Tensor) -> tf.Tensor:
    """Queries, keys and values side by side, [B * T, 3W] -> [B * T, W]. `bias` fits [B, heads, T, T]."""
    width = projected.shape[1] // 3
    parts = tf.transpose(tf.reshape(projected, [size, -1, 3, heads, width // heads]), [2, 0, 3, 1, 4])
    queries, keys, values = tf.unstack(parts, 3)
    attended = tf.matmul(attend(queries * (width // heads) ** -0.5, keys, bias), values)
    return tf.reshape(tf.transpose(attended, [0, 2, 1, 3]), [-1, width])


def masking(allowed: tf.Tensor) -> tf.Tensor:
    """A bias that rules out what is not allowed."""
    return tf.where(allowed, 0.0, MASKED)


def segment_logsumexp(scores: tf.Tensor, segments: tf.Tensor, count: tf.Tensor) -> tf.Tensor:
    """log(sum(exp(scores))) within each segment: [N] -> [count]"""
    highest = tf.stop_gradient(tf.math.unsorted_segment_max(scores, segments, count))
    weights = tf.exp(scores - tf.gather(highest, segments))
    return highest + tf.math.log(tf.math.unsorted_segment_sum(weights, segments, count))


def cross_entropy(logits: tf.Tensor, targets: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """The summed loss over the targets that are not negative, and their number."""
    counted = tf.cast(targets >= 0, tf.float32)
    losses, _ = tf.raw_ops.SparseSoftmaxCrossEntropyWithLogits(features=logits, labels=tf.maximum(targets, 0))
    return tf.reduce_sum(losses * counted), tf.reduce_sum(counted)


def bag_rows(table: tf.Tensor, batch: Tensors, name: str) -> tf.Tensor:
    """The bags of `arrays.as_bags`: [B, N, width]."""
    size, count = tf.unstack(tf.shape(batch[name]))
    return tf.reshape(bags(table, batch, name, size * count), [size, count, table.shape[-1]])


def dense_over(w: Tensors, name: str, *parts: tf.Tensor) -> tf.Tensor:
    """A dense layer on each item of [B, N, inputs], given in parts."""
    inputs, outputs = w[f"{name}/kernel"].shape
    x = tf.concat(parts, axis=2)
    return tf.reshape(dense(w, name, tf.reshape(x, [-1, inputs])), [tf.shape(x)[0], tf.shape(x)[1], outputs])


def take_each(tables: tf.Tensor, numbers: tf.Tensor) -> tf.Tensor:
    """Rows of each example's own table, counted from 1, and zeros for 0: [B, N, W], [B, K] -> [B, K, W]"""
    return tf.matmul(tf.one_hot(numbers - 1, tf.shape(tables)[1]), tables)


def dropout(x: tf.Tensor, batch: Tensors, place: int) -> tf.Tensor:
    """At the batch's own rate, from its own seed. One mask serves all the positions of [B, N, W]."""
    noise = tf.random.stateless_uniform([tf.shape(x)[0], 1, tf.shape(x)[2]], batch["seed"] + place)
    return x * (tf.cast(noise >= batch["dropout"], tf.float32) / (1 - batch["dropout"]))


def hop(
    query: tf.Tensor, keys: tf.Tensor, values: tf.Tensor, is_real: tf.Tensor
) -> tuple[tf.Tensor, tf.Tensor]:
    """One read of a memory [B, N, W] by queries [B, L, W]: its output, and the scores before the softmax."""
    scores = tf.matmul(query, keys, transpose_b=True) + masking(is_real[:, None, :] > 0)
    return tf.matmul(tf.nn.softmax(scores), values), scores
