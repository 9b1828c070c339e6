"""Compiles functions of a batch."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
import tensorflow as tf
from tensorflow.core.protobuf.config_pb2 import CallableOptions

from rasa_kbmem.training.arrays import Batch
from rasa_kbmem.training.network import Tensors


def specs_of(batch: Batch) -> dict[str, tf.TensorSpec]:
    """Any size on every axis, so that a function is traced once."""
    return {name: tf.TensorSpec([None] * array.ndim, array.dtype) for name, array in batch.items()}


def as_traced(function: Callable[..., Sequence[tf.Tensor]], inputs: Sequence[tf.Tensor]) -> list[tf.Tensor]:
    """Call `function` on the CPU with its ops as they are.

    TensorFlow would swap them for oneDNN's, which set up anew for each shape and are up to three times
    slower on tensors this small. It leaves the branch of a Case op alone.
    """
    traced = tf.function(function, autograph=False).get_concrete_function(
        *map(tf.TensorSpec.from_tensor, inputs)
    )
    traced.add_to_graph(tf.compat.v1.get_default_graph())
    types = [output.dtype for output in traced.outputs]
    return tf.raw_ops.Case(
        branch_index=0, input=[*inputs, *traced.captured_inputs], Tout=types, branches=[traced]
    )


class Compiled:
    """A function of fixed weights and a batch, traced on first use and run straight from numpy arrays."""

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
        def predict(*tensors: tf.Tensor) -> list[tf.Tensor]:
            weights = {name: tf.constant(value) for name, value in self._weights.items()}
            outputs = self._function(weights, dict(zip(self._inputs, tensors, strict=True)))
            self._outputs = list(outputs)
            return list(outputs.values())

        self._inputs = list(batch)
        with tf.Graph().as_default() as graph:
            inputs = [tf.compat.v1.placeholder(spec.dtype, spec.shape) for spec in specs_of(batch).values()]
            outputs = as_traced(predict, inputs)
        # One small example is served fastest on the calling thread of the CPU.
        config = tf.compat.v1.ConfigProto(
            device_count={"GPU": 0}, inter_op_parallelism_threads=-1, intra_op_parallelism_threads=1
        )
        config.graph_options.rewrite_options.disable_meta_optimizer = True
        # The public make_callable checks each input in Python, which takes as long as the network.
        call = CallableOptions(feed=[each.name for each in inputs], fetch=[each.name for each in outputs])
        return tf.compat.v1.Session(graph=graph, config=config)._make_callable_from_options(call)
