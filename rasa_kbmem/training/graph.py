"""Compiles functions of a batch."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager

import numpy as np
import tensorflow as tf
from tensorflow.core.protobuf.config_pb2 import CallableOptions

from rasa_kbmem.training.arrays import Batch
from rasa_kbmem.training.network import Tensors

Function = Callable[[Tensors, Tensors], Tensors]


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


@contextmanager
def unoptimised() -> Iterator[None]:
    """Optimising the graph would take longer than it saves, and would undo `as_traced`."""
    before = tf.config.optimizer.get_experimental_options().get("disable_meta_optimizer", False)
    tf.config.optimizer.set_experimental_options({"disable_meta_optimizer": True})
    try:
        yield
    finally:
        tf.config.optimizer.set_experimental_options({"disable_meta_optimizer": before})


class Session:
    """Holds fixed weights once, and runs functions of them straight from numpy arrays."""

    def __init__(self, weights: Mapping[str, np.ndarray]) -> None:
        # One small example is served fastest on the calling thread of the CPU.
        config = tf.compat.v1.ConfigProto(
            device_count={"GPU": 0}, inter_op_parallelism_threads=-1, intra_op_parallelism_threads=1
        )
        config.graph_options.rewrite_options.disable_meta_optimizer = True
        # As constants, large weights would be copied several times, and take seconds to set up.
        with tf.Graph().as_default() as self._graph:
            self._weights, feeds, writes = {}, {}, []
            for number, (name, value) in enumerate(weights.items()):
                handle = tf.raw_ops.VarHandleOp(dtype=value.dtype, shape=value.shape, shared_name=str(number))
                feeds[given := tf.compat.v1.placeholder(value.dtype, value.shape)] = value
                writes.append(tf.raw_ops.AssignVariableOp(resource=handle, value=given))
                self._weights[name] = tf.raw_ops.ReadVariableOp(resource=handle, dtype=value.dtype)
        self._session = tf.compat.v1.Session(graph=self._graph, config=config)
        self._session.run(writes, feeds)

    def trace(self, function: Function, batch: Batch) -> Callable[[Batch], Batch]:
        """For batches with the same names and ranks as this one."""
        names: list[str] = []

        def call(*tensors: tf.Tensor) -> list[tf.Tensor]:
            outputs = function(self._weights, dict(zip(batch, tensors, strict=True)))
            names.extend(outputs)
            return list(outputs.values())

        with self._graph.as_default():
            inputs = [tf.compat.v1.placeholder(spec.dtype, spec.shape) for spec in specs_of(batch).values()]
            outputs = as_traced(call, inputs)
        # The public make_callable checks each input in Python, which takes as long as the network.
        options = CallableOptions(feed=[each.name for each in inputs], fetch=[each.name for each in outputs])
        run, fed = self._session._make_callable_from_options(options), list(batch)
        return lambda given: dict(zip(names, run(*[given[name] for name in fed]), strict=True))


class Compiled:
    """A function of fixed weights and a batch, traced on first use."""

    def __init__(self, function: Function, weights: Mapping[str, np.ndarray] | Session) -> None:
        self._function, self._weights = function, weights
        self._run: Callable[[Batch], Batch] | None = None

    def __call__(self, batch: Batch) -> Batch:
        if self._run is None:
            session = self._weights if isinstance(self._weights, Session) else Session(self._weights)
            self._run = session.trace(self._function, batch)
        return self._run(batch)
