"""A linked message as the arrays that the network reads."""

from bisect import bisect_left, bisect_right

import numpy as np

from rasa_kbmem.nlu.parser.encoder import Pieces
from rasa_kbmem.nlu.parser.linker import Linked, Linker
from rasa_kbmem.training.arrays import Batch


def inputs_of(linked: Linked, linker: Linker, splitter: Pieces) -> Batch:
    """Word 0 is the message as a whole."""
    ids, offsets = splitter.split(linked.text)
    piece_ends = [end for _, end in offsets[1:-1]]
    starts = [start for start, _ in linked.spans]
    words, pieces = len(starts) + 1, len(ids)
    word_pieces = [min(bisect_right(piece_ends, start), len(piece_ends) - 1) + 1 for start in starts]
    owners = ((bisect_left(starts, end), start) for start, end in offsets[1:-1])
    piece_words = [at if at and start < linked.spans[at - 1][1] else 0 for at, start in owners]
    return {
        "pieces": splitter.inputs(ids, range(pieces)),
        "is_piece": np.ones(pieces, np.int32),
        "piece_words": _padded(np.array(piece_words, np.int32), 1, pieces),
        "word_pieces": _padded(np.array(word_pieces, np.int32), 1, words),
        "word_features": _padded(linked.word_features, 1, words),
        "pair_features": _padded(linked.pair_features, 1, words),
        "column_features": linker.column_features,
        "column_vectors": linker.column_vectors,
        "allowed_roles": linker.allowed_roles,
    }


def _padded(array: np.ndarray, start: int, length: int) -> np.ndarray:
    padded = np.zeros((length, *array.shape[1:]), array.dtype)
    padded[start : start + len(array)] = array
    return padded
