"""Data augmentation: random damage to training batches, so that the model does not learn accidents."""

import numpy as np

from rasa_kbmem.policy.memory import NO_TARGET
from rasa_kbmem.state.features import INTENT, VALUE
from rasa_kbmem.training.arrays import Batch
from rasa_kbmem.training.vocabulary import PADDING, RETIRED, UNKNOWN, Vocabulary

FORGET_WORD = 0.08
INSERT_WORD = 0.06
FORGET_VALUES = 0.6
# For each part of a question's context, the chance that it is lost, and that another question's replaces it.
# A part that can mislead is then used only where nothing nearer explains the story.
FORGET_CONTEXT = np.array([[0.1], [0.1], [0.1], [0.0], [0.15], [0.1]])
SWAP_CONTEXT = np.array([[0.3], [0.1], [0.3], [0.08], [0.35], [0.2]])
# Many stories leave fewer accidents to guard against, and have rare cases that swapping would drown.
SWAP_WITH_MANY_STORIES = 0.15
FORGET_INTENT = 0.25
FORGET_TEXT = 0.25
SWAP_TEXT = 0.25


class Augmentation:
    def __init__(self, vocabulary: Vocabulary, random: np.random.Generator, has_few_stories: bool) -> None:
        self._random = random
        self._swap = SWAP_CONTEXT * (1.0 if has_few_stories else SWAP_WITH_MANY_STORIES)
        self._is_value, self._is_retired, self._is_intent, self._is_word = (
            having_prefix(vocabulary, prefix) for prefix in (VALUE, RETIRED, INTENT, "word:")
        )

    def __call__(self, batch: Batch) -> Batch:
        batch = dict(batch)
        self._damage_words(batch)
        self._forget_intent_or_text(batch)
        size, questions = batch["asked"].shape
        forgets_values = self._random.random(size) < FORGET_VALUES
        for name, width in (("turns", batch["utterances"].shape[1]), ("states", questions)):
            ids, dialogues = batch[f"{name}_ids"], batch[f"{name}_bags"] // width
            _drop(batch, name, self._is_retired[ids] | (self._is_value[ids] & forgets_values[dialogues]))
        self._disturb_context(batch)
        return batch

    def _disturb_context(self, batch: Batch) -> None:
        lenders = batch["lenders"]
        real = lenders[0, batch["targets"].ravel() != NO_TARGET]
        others = self._random.choice(real if len(real) else lenders[0], lenders.shape)
        draw = self._random.random(lenders.shape)
        batch["lenders"] = np.where(draw < self._swap, others, lenders) * (1 - draw > FORGET_CONTEXT)

    def _damage_words(self, batch: Batch) -> None:
        """Turn some words into unknown ones, and put stray words between others."""
        tokens = batch["tokens"].copy()
        is_word = self._is_word[tokens[:, 0]]
        tokens[is_word & (self._random.random(len(tokens)) < FORGET_WORD)] = [UNKNOWN, PADDING, PADDING]
        is_text = tokens[:, 0] != PADDING
        may_take_word = is_text | np.roll(is_text, 1)
        repeats = self._random.geometric(0.6, len(tokens)) * (self._random.random(len(tokens)) < INSERT_WORD)
        places = np.arange(len(tokens)).repeat(repeats * may_take_word)
        batch["tokens"] = np.insert(tokens, places, [UNKNOWN, PADDING, PADDING], axis=0)
        owners = batch["token_utterances"]
        batch["token_utterances"] = np.insert(owners, places, owners[places])
        shifts = places.searchsorted(batch["cell_tokens"], "right").astype(np.int32)
        batch["cell_tokens"] = batch["cell_tokens"] + shifts

    def _forget_intent_or_text(self, batch: Batch) -> None:
        """Drop a message's intent or its text, since the classifier can err and the wording can be new."""
        ids, steps = batch["turns_ids"], batch["turns_bags"]
        utterances = batch["utterances"].ravel().copy()
        blank = utterances[0]  # a dialogue's start has no text
        has_both = self._is_intent[ids] & (utterances[steps] != blank)
        draw = self._random.random(len(ids))
        misled = steps[has_both & (draw > 1 - FORGET_TEXT - SWAP_TEXT)]
        utterances[misled] = self._random.permutation(utterances[misled])
        utterances[steps[has_both & (draw > 1 - FORGET_TEXT)]] = blank
        batch["utterances"] = utterances.reshape(batch["utterances"].shape)
        _drop(batch, "turns", has_both & (draw < FORGET_INTENT))


def having_prefix(vocabulary: Vocabulary, prefix: str) -> np.ndarray:
    return np.array([name.startswith(prefix) for name in vocabulary.names])


def without_features(batch: Batch, is_dropped: np.ndarray) -> Batch:
    batch = dict(batch)
    for name in ("turns", "states"):
        _drop(batch, name, is_dropped[batch[f"{name}_ids"]])
    return batch


def _drop(batch: Batch, name: str, dropped: np.ndarray) -> None:
    for part in (f"{name}_ids", f"{name}_bags"):
        batch[part] = batch[part][~dropped]
