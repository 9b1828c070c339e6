"""Trains the default generator."""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from rasa_kbmem.generation.model import GeneratorModel
from rasa_kbmem.generation.pairing import Pairing
from rasa_kbmem.generation.predictor import Prompt
from rasa_kbmem.generation.row_ranking import Evidence, Fit
from rasa_kbmem.generation.typed import features as typed
from rasa_kbmem.generation.typed.network import TypedDecoder
from rasa_kbmem.nlu.words import Word
from rasa_kbmem.schema.text import key_of
from rasa_kbmem.state.features import VALUE
from rasa_kbmem.state.script import Script
from rasa_kbmem.training.arrays import Batch
from rasa_kbmem.training.plan import OpenPlan, Plan
from rasa_kbmem.training.settings import Settings
from rasa_kbmem.training.vocabulary import PADDING

_FORGET_VALUES = 0.4
_EPOCHS_IF_VARIED, _MOST_UPDATES = 22, 4_500


class TypedModel(GeneratorModel):
    NETWORK = TypedDecoder
    HALVES_WIDTH = True
    BAGS = typed.BAGS
    DRAFTS = 48
    DEFAULTS = Settings(width=96, hops=1, learning_rate=4e-3)
    DROPOUT = 0.3
    FORGET_WORD = 0.05

    def prompt(self, script: Script, evidence: Evidence, fits: Sequence[Fit]) -> Prompt:
        return Prompt(*typed.typed_inputs(script, evidence, fits, self.vocabulary, self.outputs))

    def tokens(self, words: Sequence[Word]) -> list[str]:
        return [token for word in words for token in typed.tokens_of(word)]

    def targets(self, prompt: Prompt, words: Sequence[Word]) -> tuple[list[str], dict[str, np.ndarray]]:
        tokens, cells = typed.typed_targets(words, prompt.cells)
        return tokens, {"pointers": np.array(cells, np.int32)}

    def word(self, prompt: Prompt, token: str, pointer: int, history_width: int) -> Word:
        return prompt.cells[pointer - 1] if pointer else Word(token.partition(":")[2])

    def checker(self, script: Script, prompt: Prompt) -> Callable[[Sequence[Word]], bool]:
        """Plain words, learned from a fixed reply, can spell a value that no row and no turn has."""
        kb, at_hand = script.state.kb, {*script.near, *(cell.name for cell in prompt.cells)}
        pairing = Pairing(script)

        def may_say(words: Sequence[Word]) -> bool:
            spelled = (
                word for word in script.splitter.split(self.typography.join(words), {}) if word.columns
            )
            return pairing.holds(words) and all(
                w.name in at_hand or kb.links(key_of(w.spelling)) for w in spelled
            )

        return may_say

    def plan(self, batches: int) -> Plan:
        """Where replies vary, the loss levels off long before the values are right."""
        if self.settings.epochs or not self.notes["is_varied"]:
            return super().plan(batches)
        epochs = min(_EPOCHS_IF_VARIED, _MOST_UPDATES // batches)
        return OpenPlan.for_data(batches, self.settings.learning_rate, max(epochs, self.FEWEST_EPOCHS))

    def damage(self, batch: Batch, random: np.random.Generator) -> None:
        super().damage(batch, random)
        forgets = random.random((len(batch["history"]), 1, 1)) < _FORGET_VALUES
        for name in self.BAGS:
            batch[name][self._is_value[batch[name]] & forgets] = PADDING

    @cached_property
    def constants(self) -> Batch:
        return super().constants | {
            "output_ids": np.array(self.vocabulary.ids(self.outputs), np.int32),
            "is_type": np.array([name.startswith(typed.TYPE) for name in self.outputs], np.float32),
        }

    @cached_property
    def _is_value(self) -> np.ndarray:
        return np.array([name.startswith(VALUE) for name in self.vocabulary.names])
