"""Examples that are named arrays, and batches of them."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from rasa_kbmem.training.vocabulary import PADDING

# What every network takes and gives.
Batch = dict[str, np.ndarray]


@dataclass(frozen=True)
class Arrays:
    arrays: dict[str, np.ndarray]
    length: int  # for putting like with like in a batch

    def __len__(self) -> int:
        return self.length


def id_table(bags: Iterable[Sequence[int]]) -> np.ndarray:
    """Bags of ids as the rows of a matrix."""
    bags = list(bags)
    width = max(map(len, bags), default=1)
    padding = [PADDING] * width
    return np.array([[*bag, *padding[len(bag) :]] for bag in bags], np.int32).reshape(len(bags), width)


def stack(examples: Sequence[Arrays]) -> Batch:
    """Each array gains a first axis, and is padded with zeros to at least one item on each other."""
    batch = {}
    for name, first in examples[0].arrays.items():
        arrays = [inputs.arrays[name] for inputs in examples]
        shape = [max(1, *sizes) for sizes in zip(*(array.shape for array in arrays), strict=True)]
        batch[name] = np.zeros((len(arrays), *shape), first.dtype)
        for number, array in enumerate(arrays):
            batch[name][number][tuple(map(slice, array.shape))] = array
    return batch


def as_bags(batch: Batch, names: Collection[str]) -> Batch:
    """Lay tables of ids [B, N, ids] flat, for `layers.bags`. `name` then says which are real: [B, N]."""
    flat = dict(batch)
    for name in names:
        table = batch[name].reshape(-1, batch[name].shape[-1])
        owners, places = table.nonzero()
        flat[f"{name}_ids"], flat[f"{name}_bags"] = table[owners, places], owners.astype(np.int32)
        flat[name] = batch[name].any(axis=-1).astype(np.float32)
    return flat


def dropout_inputs(rate: float, seed: np.ndarray) -> Batch:
    """What `layers.dropout` needs of a batch."""
    return {"dropout": np.array([rate], np.float32), "seed": seed.astype(np.int32)}
