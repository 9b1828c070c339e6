"""The one training loop."""

import logging
import math
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import tensorflow as tf
from tqdm import tqdm

from rasa_kbmem.errors import KBMemError
from rasa_kbmem.training.arrays import Batch
from rasa_kbmem.training.graph import as_traced, specs_of, unoptimised
from rasa_kbmem.training.network import Network, Tensors
from rasa_kbmem.training.plan import Plan

logger = logging.getLogger(__name__)

Weights = dict[str, np.ndarray]
_BETAS = 0.9, 0.99


def training_devices(use_gpu: bool) -> list[str]:
    gpus = tf.config.list_logical_devices("GPU") if use_gpu else []
    return [device.name for device in gpus] or ["/device:CPU:0"]


class Trainer:
    """Adam on one flat vector of all the weights, which keeps the graph small and quick to trace."""

    def __init__(
        self, network: Network, weights: Mapping[str, np.ndarray], plan: Plan, devices: Sequence[str]
    ) -> None:
        self._network, self.plan, self._devices = network, plan, devices
        self.updates_made = 0
        self._step: tf.types.experimental.ConcreteFunction | None = None
        self._shapes = {name: value.shape for name, value in weights.items()}
        self._sizes = [value.size for value in weights.values()]
        self._initial = np.concatenate([value.ravel() for value in weights.values()])
        self._strategy = tf.distribute.MirroredStrategy(list(devices)) if len(devices) > 1 else None
        with tf.device(devices[0]):
            self._flat = tf.Variable(self._initial)
            self._moments = [tf.Variable(np.zeros_like(self._initial)) for _ in _BETAS]

    def fit(self, batches: Iterator[Sequence[Batch]]) -> Weights:
        """Follows `plan`, from where it last stopped. A batch comes in one part for each device."""
        plan, parts, update = self.plan, next(batches), 0
        if self._step is None:
            logger.info("Training on %s.", ", ".join(self._devices))
            self._step = self.trace(parts)
        step, inputs, made = self._step, _tensors(parts), self.updates_made
        with (
            tqdm(total=plan.updates, desc="Updates") as progress,
            ThreadPoolExecutor(1) as runner,
            unoptimised(),
        ):
            while update < plan.updates:
                rates = np.array(
                    [plan.rate_at(update), *(b ** (made + update + 1) for b in _BETAS)], np.float32
                )
                # The next batch is made while this one runs.
                upcoming = runner.submit(lambda: _tensors(next(batches)))
                loss = float(step(tf.constant(rates), *inputs))
                inputs = upcoming.result()
                if not math.isfinite(loss):
                    raise KBMemError("Training has diverged. Give `peak_learning_rate:` a lower value.")
                plan.observe(loss)
                update += 1
                progress.total = plan.updates
                progress.set_postfix_str(f"loss={loss:.4f}", refresh=False)
                progress.update()
        self.updates_made += update
        pieces = np.split(self._flat.numpy(), np.cumsum(self._sizes)[:-1])
        return {
            name: piece.reshape(shape)
            for (name, shape), piece in zip(self._shapes.items(), pieces, strict=True)
        }

    def trace(self, parts: Sequence[Batch]) -> tf.types.experimental.ConcreteFunction:
        specs = specs_of(parts[0])

        def step(rates: tf.Tensor, *tensors: tf.Tensor) -> tf.Tensor:
            inputs = iter(tensors)
            with tf.device(self._devices[0]):
                return self._update(rates, [{name: next(inputs) for name in specs} for _ in parts])

        signature = [tf.TensorSpec([3]), *list(specs.values()) * len(parts)]
        return tf.function(step, autograph=False).get_concrete_function(*signature)

    def _update(self, rates: tf.Tensor, parts: Sequence[Tensors]) -> tf.Tensor:
        loss, count, gradient = self._summed_gradient(self._flat.read_value(), parts)
        count = tf.maximum(count, 1.0)
        rate, first_power, second_power = tf.unstack(rates)
        tf.raw_ops.ResourceApplyAdam(
            var=self._flat.handle,
            m=self._moments[0].handle,
            v=self._moments[1].handle,
            beta1_power=first_power,
            beta2_power=second_power,
            lr=rate,
            beta1=_BETAS[0],
            beta2=_BETAS[1],
            epsilon=1e-7,
            grad=gradient / tf.maximum(count, tf.norm(gradient) / self.plan.gradient_limit),
        )
        return loss / count

    def _summed_gradient(self, flat: tf.Tensor, parts: Sequence[Tensors]) -> Sequence[tf.Tensor]:
        if self._strategy:
            spread = self._strategy.experimental_distribute_values_from_function(
                lambda context: parts[context.replica_id_in_sync_group]
            )
            gradient_of = tf.autograph.experimental.do_not_convert(lambda part: self._gradient(flat, part))
            each = self._strategy.run(gradient_of, (spread,))
            return [self._strategy.reduce("SUM", value, axis=None) for value in each]
        (batch,) = parts
        if "CPU" not in self._devices[0] or not self._network.IS_SMALL:
            return self._gradient(flat, batch)
        return as_traced(
            lambda flat, *tensors: self._gradient(flat, dict(zip(batch, tensors, strict=True))),
            [flat, *batch.values()],
        )

    def _gradient(self, flat: tf.Tensor, batch: Tensors) -> tuple[tf.Tensor, tf.Tensor, tf.Tensor]:
        """The summed loss, the number of its targets, and its gradient."""
        parts = tf.split(flat, self._sizes)
        weights = {
            n: tf.reshape(part, shape) for (n, shape), part in zip(self._shapes.items(), parts, strict=True)
        }
        loss, count = self._network.loss(weights, batch)
        return loss, count, tf.gradients(loss, flat)[0]


def _tensors(parts: Sequence[Batch]) -> list[tf.Tensor]:
    return [tf.constant(array) for part in parts for array in part.values()]
