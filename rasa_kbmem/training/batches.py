"""Deals examples into batches of about equal length."""

import math
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

# Examples are sorted within pools of this many batches: little padding, and yet a new mix each epoch.
_POOL = 6
# Attention over a batch takes memory in its number of examples times the square of their length.
_MOST_ATTENTION = 4_000_000


def batches_per_epoch(examples: int, size: int) -> int:
    return math.ceil(examples / size)


def deal(lengths: Sequence[int], size: int, random: np.random.Generator) -> Iterator[list[int]]:
    """Batches of indices, epoch after epoch."""
    while True:
        order = random.permutation(len(lengths)).tolist()
        batches: list[list[int]] = []
        for start in range(0, len(order), size * _POOL):
            batches += in_batches(order[start : start + size * _POOL], lengths, size)
        yield from (batches[at] for at in random.permutation(len(batches)))


def in_batches(indices: Iterable[int], lengths: Sequence[int], size: int) -> Iterator[list[int]]:
    """Each index once, the longest examples first."""
    pool, start = sorted(indices, key=lengths.__getitem__, reverse=True), 0
    while start < len(pool):
        fitting = max(1, min(size, _MOST_ATTENTION // max(1, lengths[pool[start]]) ** 2))
        yield pool[start : start + fitting]
        start += fitting
