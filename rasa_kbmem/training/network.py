"""What every architecture is: named weights, and pure functions of those weights and a batch."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import tensorflow as tf

Tensors = Mapping[str, tf.Tensor]


@dataclass(frozen=True)
class Weight:
    shape: tuple[int, ...]
    # The spread of its initial values. By default, the one that keeps a layer's output as large as its input.
    spread: float | None = None
    mean: float = 0.0

    def initial(self, random: np.random.Generator) -> np.ndarray:
        spread = float(np.prod(self.shape[:-1])) ** -0.5 if self.spread is None else self.spread
        return random.normal(self.mean, spread, self.shape).astype(np.float32)


class Network(ABC):
    """Holds no state. All randomness comes in with the batch, so one graph trains and serves.

    In the graph that serves, `==` compares two tensors by identity. Use tf.equal.
    """

    # Whether its matrices are too small to gain from oneDNN: see `graph.as_traced`.
    IS_SMALL = True

    @abstractmethod
    def weights(self) -> dict[str, Weight]: ...

    def initial_weights(self, random: np.random.Generator) -> dict[str, np.ndarray]:
        return {name: weight.initial(random) for name, weight in self.weights().items()}

    @abstractmethod
    def loss(self, w: Tensors, batch: Tensors) -> tuple[tf.Tensor, tf.Tensor]:
        """The summed loss, and the number of targets that it is summed over."""

    @abstractmethod
    def predict(self, w: Tensors, batch: Tensors) -> dict[str, tf.Tensor]: ...
