"""Finds a text among millions, without keeping the texts."""

from collections.abc import Iterable, Sequence

import numpy as np


def hashes_of(keys: Iterable[str]) -> np.ndarray:
    """64-bit hashes, which stand in for keys. They hold in this process only."""
    return np.fromiter(map(hash, keys), np.int64)


class Index:
    """Maps each key to the least number that it came with."""

    def __init__(self, hashes: Sequence[np.ndarray], numbers: Sequence[np.ndarray] = ()) -> None:
        # The largest integer goes last, so that a search never points past the end.
        every = np.concatenate([*hashes, [np.iinfo(np.int64).max]])
        if numbers:
            order = every.argsort()
            starts = np.flatnonzero(np.diff(every[order], prepend=every.min() ^ 1))
            self.hashes = every[order[starts]]
            self._numbers = np.minimum.reduceat(
                np.concatenate([*numbers, [0]]).astype(np.int32)[order], starts
            )
        else:
            self.hashes = np.sort(every)

    def get(self, key: str) -> int | None:
        at = self.hashes.searchsorted(hash(key))
        return self._numbers.item(at) if self.hashes.item(at) == hash(key) else None

    def members(self, keys: Sequence[str]) -> list[int]:
        """The places in `keys` of those that are in the index."""
        wanted = hashes_of(keys)
        return (self.hashes[self.hashes.searchsorted(wanted)] == wanted).nonzero()[0].tolist()
