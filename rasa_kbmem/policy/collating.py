"""Examples side by side, as the arrays that the default network takes.

B dialogues are padded to T steps, Q questions and M cells each. Tokens (N), choices (C) and options (O)
are laid end to end.
"""

from collections.abc import Iterable, Sequence
from itertools import chain

import numpy as np

from rasa_kbmem.policy.memory import NO_CELL, NO_TARGET, NO_TOKEN, Bags, Example
from rasa_kbmem.training.arrays import Batch

# The previous turn, the latest message, the message before it, the state, the history,
# and how the user took the row in focus.
CONTEXT_PARTS = 6


def collate(examples: Sequence[Example], vector_width: int = 0) -> Batch:
    distinct = {id(tokens): tokens for example in examples for tokens in example.tokens}
    numbers = {key: number for number, key in enumerate(distinct)}
    lengths = _ints(map(len, distinct.values()))
    utterances = _padded([[numbers[id(tokens)] for tokens in e.tokens] for e in examples])
    asked = _padded([e.asked for e in examples])
    cell_steps = _padded([e.cell_steps for e in examples], utterances.shape[1])
    cell_tokens = _padded([e.cell_tokens for e in examples], NO_TOKEN)
    (size, steps), questions, cells = utterances.shape, asked.shape[1], cell_steps.shape[1]

    ends = lengths.cumsum(dtype=np.int32)
    starts = (ends - lengths)[utterances[np.arange(size)[:, None], cell_steps % steps]]
    choice_sizes = _ints(chain.from_iterable(e.choice_sizes for e in examples))
    batch = {
        "tokens": np.concatenate(list(distinct.values())),  # [N, ids]
        "token_utterances": _owners(lengths),  # [N]
        "utterances": utterances,  # [B, T]
        "is_first_of_its_kind": _padded([e.is_first_of_its_kind for e in examples], dtype=np.float32),
        "cell_steps": cell_steps,  # [B, M]; padding lies past every step
        # [B, M]; a mention without text points at the last token, which is blank
        "cell_tokens": np.where(cell_tokens == NO_TOKEN, ends[-1] - 1, starts + cell_tokens),
        "asked": asked,  # [B, Q]
        "user_steps": _padded([e.user_steps for e in examples]),  # [B, Q]
        "targets": _padded([e.targets for e in examples], NO_TARGET),  # [B, Q]
        "earlier_user_steps": _padded([e.earlier_user_steps for e in examples]),  # [B, Q]
        "reaction_steps": _padded([e.reaction_steps for e in examples]),  # [B, Q]
        # [parts, B * Q]; the question that each part of a question's context is taken from. See Augmentation.
        "lenders": np.tile(np.arange(1, size * questions + 1, dtype=np.int32), (CONTEXT_PARTS, 1)),
        "choice_questions": _ints(
            b * questions + q for b, e in enumerate(examples) for q in e.choice_questions
        ),
        "option_choices": _owners(choice_sizes),  # [O]
        "option_cells": _ints(  # [O]; 0 is no cell
            0 if c == NO_CELL else 1 + b * cells + c for b, e in enumerate(examples) for c in e.option_cells
        ),
        "priors": np.fromiter(chain.from_iterable(e.priors for e in examples), np.float32),  # [O]
        "gold": np.fromiter(chain.from_iterable(e.gold for e in examples), np.float32),  # [O]
    }
    if vector_width:
        batch["vectors"] = np.zeros((size * steps, vector_width), np.float32)
        for number, example in enumerate(examples):
            for step, vector in example.vectors.items():
                batch["vectors"][number * steps + step] = vector
    for name, width in (
        ("turns", steps),
        ("cells", cells),
        ("states", questions),
        ("choices", 0),
        ("options", 0),
    ):
        batch[f"{name}_ids"], batch[f"{name}_bags"] = _flat([getattr(e, name) for e in examples], width)
    return batch


def _ints(values: Iterable[int]) -> np.ndarray:
    return np.fromiter(values, np.int32)


def _padded(rows: Sequence[Sequence[float]], fill: int = 0, dtype: type = np.int32) -> np.ndarray:
    padded: np.ndarray = np.full((len(rows), max(1, *map(len, rows))), fill, dtype)
    for target, row in zip(padded, rows, strict=True):
        target[: len(row)] = row
    return padded


def _flat(bags: Sequence[Bags], width: int) -> tuple[np.ndarray, np.ndarray]:
    """All the ids, and the bag of each, with every example padded to `width` bags."""
    sizes = _ints(chain.from_iterable(b.sizes + [0] * (width - len(b.sizes)) for b in bags))
    return _ints(chain.from_iterable(b.ids for b in bags)), _owners(sizes)


def _owners(sizes: np.ndarray) -> np.ndarray:
    """[2, 0, 1] -> [0, 0, 2]"""
    return np.arange(len(sizes), dtype=np.int32).repeat(sizes)
