"""Compiles functions of a batch."""

from collections.abc import Callable, Mapping

import numpy as np
import tensorflow as tf

from rasa_kbmem.memory.batch import Batch
from rasa_kbmem.models.network import Tensors


def specs_of(batch: Batch) -> dict[str, tf.TensorSpec]:
    """Any size on every axis, so that a function is traced once."""
    return {name: tf.TensorSpec([None] * array.ndim, array.dtype) for name, array in batch.items()}


class Compiled:
    """A function of fixed weights and a batch, traced on first use."""

    def __init__(
        self, function: Callable[[Tensors, Tensors], Tensors], weights: Mapping[str, np.ndarray]
    ) -> None:
        self._function = function
        self._weights = weights
        self._run: Callable[..., list[np.ndarray]] | None = None
        self._inputs: list[str] = []
        self._outputs: list[str] = []

    def __call__(self, batch: Batch) -> Batch:
        self._run = self._run or self._trace(batch)
        return dict(zip(self._outputs, self._run(*[batch[name] for name in self._inputs]), strict=True))

    def _trace(self, batch: Batch) -> Callable[..., list[np.ndarray]]:
        with tf.Graph().as_default() as graph:
            inputs = {n: tf.compat.v1.placeholder(s.dtype, s.shape) for n, s in specs_of(batch).items()}
            outputs = self._function(
                {name: tf.constant(value) for name, value in self._weights.items()}, inputs
            )
        self._inputs, self._outputs = list(inputs), list(outputs)
        # One small example is served fastest on the calling thread of the CPU, straight from numpy.
        config = tf.compat.v1.ConfigProto(
            device_count={"GPU": 0}, inter_op_parallelism_threads=-1, intra_op_parallelism_threads=1
        )
        config.graph_options.rewrite_options.disable_meta_optimizer = True
        session = tf.compat.v1.Session(graph=graph, config=config)
        return session.make_callable(list(outputs.values()), list(inputs.values()))
