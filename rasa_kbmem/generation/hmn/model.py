"""Trains the published generators. They share their inputs, and differ in their networks."""

from collections.abc import Sequence

import numpy as np

from rasa_kbmem.generation.hmn import features as spelled
from rasa_kbmem.generation.hmn.network import HMN, HMNContextFree, Mem2Seq
from rasa_kbmem.generation.hmn.seq2seq import Seq2Seq, Seq2SeqAttention
from rasa_kbmem.generation.model import GeneratorModel
from rasa_kbmem.generation.predictor import Prompt
from rasa_kbmem.generation.row_ranking import Evidence, Fit
from rasa_kbmem.nlu.words import Word, token_of
from rasa_kbmem.state.script import Script
from rasa_kbmem.training.settings import Settings


class SpelledModel(GeneratorModel):
    """Knows each value by its spelling."""

    BAGS = spelled.BAGS
    DEFAULTS = Settings(width=96, hops=3, learning_rate=4e-3)
    DROPOUT = 0.2
    FORGET_WORD = 0.1
    FORGETS_IN = ("history", "triples")  # new rows have new words
    # A pointer that takes several hops is learned late, after the loss has seemed to settle.
    FEWEST_EPOCHS = 10

    def prompt(self, script: Script, evidence: Evidence, fits: Sequence[Fit]) -> Prompt:
        return Prompt(
            *spelled.spelled_inputs(script, [fit.row for fit in fits], self.vocabulary, self.outputs)
        )

    def tokens(self, words: Sequence[Word]) -> list[str]:
        self.notes.setdefault("entities", {}).update(
            (w.name, [w.spelling, *w.columns]) for w in words if w.columns
        )
        return list(map(token_of, words))

    def targets(self, prompt: Prompt, words: Sequence[Word]) -> tuple[list[str], dict[str, np.ndarray]]:
        return self.tokens(words), {
            "history_places": spelled.last_places(words, [word for word, _ in prompt.history]),
            "triples_places": spelled.last_places(words, prompt.cells),
            "pointers": np.zeros(len(words), np.int32),
        }

    def word(self, prompt: Prompt, token: str, pointer: int, history_width: int) -> Word:
        if pointer:
            return (
                prompt.history[pointer][0]
                if pointer < history_width
                else prompt.cells[pointer - history_width]
            )
        kind, _, name = token.partition(":")
        spelling, *columns = self.notes["entities"][name] if kind == "entity" else [""]
        return Word(name, spelling, tuple(columns))


class HMNModel(SpelledModel):
    NETWORK = HMN
    HALVES_WIDTH = True


class HMNContextFreeModel(SpelledModel):
    NETWORK = HMNContextFree


class Mem2SeqModel(SpelledModel):
    NETWORK = Mem2Seq


class Seq2SeqModel(SpelledModel):
    NETWORK = Seq2Seq
    DEFAULTS = Settings(width=128, learning_rate=4e-3)


class Seq2SeqAttentionModel(Seq2SeqModel):
    NETWORK = Seq2SeqAttention
