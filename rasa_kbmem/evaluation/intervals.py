"""95% intervals for the figures of a comparison, and for their differences.

A figure varies with the seed. A share of replies also varies with the choice of test dialogues.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.special import stdtrit

# The shares of dialogues, and the count of replies that each needs to be full.
_OF_DIALOGUES = {"dialogue_accuracy": "response_accuracy", "dialogue_action_accuracy": "action_accuracy"}

Runs = Sequence[Mapping[str, Any]]


class Estimate(NamedTuple):
    mean: float
    # Half the interval's width. It is None for a figure that was measured once.
    margin: float | None


def estimate(figure: str, runs: Runs, baseline: Runs | None = None) -> Estimate | None:
    """The figure, or how far it is above `baseline`, which has the same seeds and test dialogues."""
    if any(run.get(figure) is None for run in (*runs, *(baseline or ()))):
        return None
    by_seed = np.array([run[figure] for run in runs], float)
    by_seed -= [run[figure] for run in baseline] if baseline else 0.0
    margins = [_margin(by_seed.var(ddof=1) / len(runs), len(runs))] if len(runs) > 1 else []
    if counts := _counts(figure, runs):
        hits, sizes = counts
        hits = hits - (_counts(figure, baseline) or (0,))[0] if baseline else hits
        margins.append(_margin_over_dialogues(hits, sizes, -1 if baseline else 0))
    return Estimate(float(by_seed.mean()), float(np.linalg.norm(margins)) if margins else None)


def _counts(figure: str, runs: Runs) -> tuple[np.ndarray, np.ndarray] | None:
    """For each test dialogue: what it adds to the share, as a mean over the seeds, and what it could add."""
    counted = _OF_DIALOGUES.get(figure, figure)
    if counted == "responses" or counted not in runs[0].get("per_dialogue", ()):
        return None
    hits = np.array([run["per_dialogue"][counted] for run in runs])
    sizes = np.array(runs[0]["per_dialogue"]["responses"])
    return (
        ((hits == sizes).mean(axis=0), np.ones(len(sizes)))
        if counted != figure
        else (hits.mean(axis=0), sizes)
    )


def _margin_over_dialogues(hits: np.ndarray, sizes: np.ndarray, lowest: int) -> float:
    """A reply is added at each extreme, so that a small test with no mistake is not taken as sure."""
    hits, sizes = np.append(hits, [1, lowest]), np.append(sizes, [1, 1])
    residuals = hits - sizes * hits.sum() / sizes.sum()
    return _margin(residuals.var(ddof=1) * len(sizes) / sizes.sum() ** 2, len(sizes))


def _margin(variance: float, samples: int) -> float:
    return stdtrit(samples - 1, 0.975) * variance**0.5
