"""How long training runs, and at what rate."""

import math
from dataclasses import dataclass, field
from statistics import fmean

_WARM_UP = 10
_SHORTEST_WINDOW, _LONGEST_WINDOW = 40, 150
_SHORTEST_DECAY = 100
_MOST_WINDOWS = 12


@dataclass
class Plan:
    """A fixed number of updates. The rate falls along a cosine after `steady` of them."""

    updates: int
    learning_rate: float
    steady: int = 0
    gradient_limit: float = 1.0

    def rate_at(self, update: int) -> float:
        done = max(0, update - self.steady) / max(1, self.updates - self.steady)
        return self.learning_rate * min(0.5 + 0.5 * math.cos(math.pi * done), (update + 1) / _WARM_UP)

    def observe(self, loss: float) -> None:
        """Take the loss of the latest update, which may lengthen the plan."""


@dataclass
class OpenPlan(Plan):
    """Holds the rate while the loss falls, so that hard or large data gets more updates than easy data."""

    window: int = _SHORTEST_WINDOW
    fewest: int = 0  # updates
    _losses: list[float] = field(default_factory=list)

    @classmethod
    def for_data(cls, batches_per_epoch: int, learning_rate: float, fewest_epochs: int) -> "OpenPlan":
        window = min(max(batches_per_epoch, _SHORTEST_WINDOW), _LONGEST_WINDOW)
        plan = cls(0, learning_rate, window=window, fewest=fewest_epochs * batches_per_epoch)
        plan._hold_until(2 * window)
        return plan

    def observe(self, loss: float) -> None:
        self._losses.append(loss)
        if len(self._losses) == self.steady < _MOST_WINDOWS * self.window:
            before = fmean(self._losses[-2 * self.window : -self.window])
            now = fmean(self._losses[-self.window :])
            if now > 0.015 and before - now > max(0.005, 0.015 * now):
                self._hold_until(self.steady + self.window)

    def _hold_until(self, update: int) -> None:
        self.steady = update
        self.updates = max(update + max(_SHORTEST_DECAY, update // 2), self.fewest)
