"""The generators: which memory each reads, and which network it trains."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from rasa_kbmem.knowledge.text import key_of
from rasa_kbmem.learners.generator import GeneratorLearner
from rasa_kbmem.learners.settings import Settings
from rasa_kbmem.learners.written import Prompt
from rasa_kbmem.memory.batch import Batch
from rasa_kbmem.memory.features import VALUE
from rasa_kbmem.memory.reading import spelled, typed
from rasa_kbmem.memory.reading.narrowing import Evidence, Fit
from rasa_kbmem.memory.reading.script import Script
from rasa_kbmem.memory.reading.words import Word
from rasa_kbmem.memory.vocabulary import PADDING
from rasa_kbmem.models.hmn import HMN, HMNContextFree, Mem2Seq
from rasa_kbmem.models.seq2seq import Seq2Seq, Seq2SeqAttention
from rasa_kbmem.models.typed_decoder import TypedDecoder

_FORGET_VALUES = 0.4


class TypedLearner(GeneratorLearner):
    NETWORK = TypedDecoder
    HALVES_WIDTH = True
    BAGS = typed.BAGS
    DRAFTS = 24
    DEFAULTS = Settings(width=96, hops=1, learning_rate=5e-3)
    DROPOUT = 0.2
    FORGET_WORD = 0.05

    def prompt(self, script: Script, evidence: Evidence, fits: Sequence[Fit]) -> Prompt:
        return Prompt(*typed.typed_sheet(script, evidence, fits, self.vocabulary, self.outputs))

    def tokens(self, words: Sequence[Word]) -> list[str]:
        return [token for word in words for token in typed.tokens_of(word)]

    def targets(self, prompt: Prompt, words: Sequence[Word]) -> tuple[list[str], dict[str, np.ndarray]]:
        tokens, cells = typed.typed_targets(words, prompt.cells)
        return tokens, {"pointers": np.array(cells, np.int32)}

    def word(self, prompt: Prompt, token: str, pointer: int, history_width: int) -> Word:
        return prompt.cells[pointer - 1] if pointer else Word(token.partition(":")[2])

    def may_say(self, script: Script, prompt: Prompt, words: Sequence[Word]) -> bool:
        """Plain words, learned from a fixed reply, can spell a value that no row and no turn has."""
        kb, at_hand = script.conversation.kb, {*script.near, *(cell.name for cell in prompt.cells)}
        spelled_values = (w for w in script.splitter.split(self.typography.join(words), {}) if w.columns)
        return all(word.name in at_hand or kb.readings(key_of(word.spelling)) for word in spelled_values)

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


class SpelledLearner(GeneratorLearner):
    """The published generators, which know each value by its spelling."""

    BAGS = spelled.BAGS
    DEFAULTS = Settings(width=96, hops=3, learning_rate=4e-3)
    DROPOUT = 0.2
    FORGET_WORD = 0.1

    def prompt(self, script: Script, evidence: Evidence, fits: Sequence[Fit]) -> Prompt:
        return Prompt(
            *spelled.spelled_sheet(script, [fit.row for fit in fits], self.vocabulary, self.outputs)
        )

    def tokens(self, words: Sequence[Word]) -> list[str]:
        self.notes.setdefault("entities", {}).update(
            (w.name, [w.spelling, *w.columns]) for w in words if w.columns
        )
        return list(map(spelled.token_of, words))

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


class HMNLearner(SpelledLearner):
    NETWORK = HMN
    HALVES_WIDTH = True


class HMNContextFreeLearner(SpelledLearner):
    NETWORK = HMNContextFree


class Mem2SeqLearner(SpelledLearner):
    NETWORK = Mem2Seq


class Seq2SeqLearner(SpelledLearner):
    NETWORK = Seq2Seq
    DEFAULTS = Settings(width=128, learning_rate=4e-3)


class Seq2SeqAttentionLearner(Seq2SeqLearner):
    NETWORK = Seq2SeqAttention
