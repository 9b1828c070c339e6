"""The base class of the generators: it learns stories as words, and writes drafts of a reply."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import asdict
from functools import cache, cached_property
from itertools import takewhile
from typing import ClassVar

import numpy as np

from rasa_kbmem.backends.knowledge_base import KnowledgeBase
from rasa_kbmem.dialogue import LISTEN, Dialogue
from rasa_kbmem.generation.consensus import most_agreed
from rasa_kbmem.generation.decoder import END, MOST_WORDS, OTHER, Decoder
from rasa_kbmem.generation.predictor import Draft, GeneratorPredictor, Prompt
from rasa_kbmem.generation.row_ranking import Evidence, Fit, learn_hints, rank_rows
from rasa_kbmem.generation.typography import Typography
from rasa_kbmem.nlu.extractor import MentionExtractor
from rasa_kbmem.nlu.words import Word, cells_of, name_of
from rasa_kbmem.prediction.model import Batcher
from rasa_kbmem.prediction.predictor import Predictor
from rasa_kbmem.prediction.word_model import WordModel
from rasa_kbmem.state.script import ACTION, USER, Script, outline_of
from rasa_kbmem.training.arrays import Arrays, Batch, as_bags, dropout_inputs, stack
from rasa_kbmem.training.vocabulary import UNKNOWN

_FEWEST_WORDINGS = 50
# A batch runs until its longest draft ends, so a larger one takes longer for each.
_DRAFTS_AT_ONCE = 32
# Writing a word takes as long as reading this many, which counts when like is batched with like.
_COST_OF_A_WORD = 4


class GeneratorModel(WordModel, ABC):
    NETWORK: ClassVar[type[Decoder]]
    BAGS: ClassVar[Sequence[str]]
    DROPOUT: ClassVar[float]
    FORGET_WORD: ClassVar[float]
    FORGETS_IN: ClassVar[Sequence[str]] = ("history",)
    # How many drafts of each reply are written, where the training replies vary as people's do.
    DRAFTS: ClassVar[int] = 1

    @abstractmethod
    def prompt(self, script: Script, evidence: Evidence, fits: Sequence[Fit]) -> Prompt: ...

    @abstractmethod
    def tokens(self, words: Sequence[Word]) -> list[str]:
        """The outputs that writing `words` may take."""

    @abstractmethod
    def targets(self, prompt: Prompt, words: Sequence[Word]) -> tuple[list[str], dict[str, np.ndarray]]:
        """The token of each word, and where the pointers are to point."""

    @abstractmethod
    def word(self, prompt: Prompt, token: str, pointer: int, history_width: int) -> Word:
        """The word that a token and its pointer stand for."""

    def checker(self, script: Script, prompt: Prompt) -> Callable[[Sequence[Word]], bool]:
        """A function that tells whether a draft may be said."""
        return lambda words: True

    def damage(self, batch: Batch, random: np.random.Generator) -> None:
        for words in (batch[name][..., 0] for name in self.FORGETS_IN):
            words[(words > 0) & (random.random(words.shape) < self.FORGET_WORD)] = UNKNOWN

    def network(self) -> Decoder:
        return self.NETWORK(len(self.vocabulary), len(self.outputs), self.settings.width, self.settings.hops)

    def predictor(self, kb: KnowledgeBase) -> GeneratorPredictor:
        return GeneratorPredictor(self.write, self.typography, self.script(self.extractor(kb)))

    def examples(
        self, extractor: MentionExtractor, dialogues: Sequence[Dialogue], random: np.random.Generator
    ) -> list[Arrays]:
        self.analyse(extractor, dialogues)
        replies, cases = [], {}
        for script, turn in self.moments(extractor, dialogues):
            replies.append(script.said(turn, exactly=True)[: MOST_WORDS - 1])
            if script not in cases and (case := _hint_case(script, replies[-1])):
                cases[script] = case
        outputs = [*self.notes.get("outputs", ["<other>", "<end>"]), *self.tokens([Word(ACTION + LISTEN)])]
        self.notes |= {
            "outputs": list(
                dict.fromkeys([*outputs, *(token for words in replies for token in self.tokens(words))])
            ),
            "is_varied": len(set(map(outline_of, replies))) > _FEWEST_WORDINGS,
            "hints": learn_hints(cases.values()),
            "typography": asdict(Typography.of(replies)),
        }
        self.vocabulary.ids(self.notes["outputs"])
        moments = zip(self.moments(extractor, dialogues), replies, strict=True)
        return [self._example(script, words) for (script, _), words in moments]

    def _example(self, script: Script, words: Sequence[Word]) -> Arrays:
        prompt = self.ask(script)
        tokens, pointers = self.targets(prompt, words)
        answer = {name: np.pad(places, (0, 1)) for name, places in pointers.items()}  # the end points nowhere
        answer["tokens"] = np.array([*map(self.outputs.__getitem__, tokens), END], np.int32)
        return Arrays(prompt.inputs.arrays | answer, len(prompt.inputs) + _COST_OF_A_WORD * len(tokens))

    def batcher(self, extractor: MentionExtractor, random: np.random.Generator) -> Batcher:
        def batch_of(examples: Sequence[Arrays]) -> Batch:
            batch = stack(examples)
            batch["seen_tokens"] = np.where(
                random.random(batch["tokens"].shape) < self.FORGET_WORD, OTHER, batch["tokens"]
            )
            self.damage(batch, random)
            return self._finished(batch, self.DROPOUT, random.integers(2**30, size=2))

        return batch_of

    def ask(self, script: Script) -> Prompt:
        evidence = Evidence(script.lines, self.notes["hints"], script.state.extractor.matcher.language)
        return self.prompt(script, evidence, rank_rows(script, evidence))

    def prefetch(self, predictors: Sequence[Predictor]) -> None:
        waiting = [f for f in predictors if isinstance(f, GeneratorPredictor) and f.has_to_write]
        size = max(1, _DRAFTS_AT_ONCE // self._drafts)
        for batch in (waiting[start : start + size] for start in range(0, len(waiting), size)):
            for predictor, written in zip(batch, self.write([each.script for each in batch]), strict=True):
                predictor.draft = written

    @property
    def _drafts(self) -> int:
        return self.DRAFTS if self.notes["is_varied"] else 1

    def write(self, scripts: Sequence[Script]) -> list[Draft]:
        prompts, count = list(map(self.ask, scripts)), self._drafts
        batch = self._finished(stack([prompt.inputs for prompt in prompts]), 0.0, np.zeros(2))
        owners, numbers = np.divmod(np.arange(len(prompts) * count, dtype=np.int32), count)
        result = self.predict(batch | {"prompt": owners, "draft": numbers})
        width, written = batch["history"].shape[1], []
        for number, prompt in enumerate(prompts):
            drafts = [self._words(prompt, result, number * count + at, width) for at in range(count)]
            may_say = cache(self.checker(scripts[number], prompt))
            sayable = [at for at, words in enumerate(drafts) if may_say(tuple(words))]
            best = sayable[most_agreed([drafts[at] for at in sayable])] if sayable else 0
            probabilities, attention = (
                result[name][number * count + best, : len(drafts[best])].mean(axis=0)
                for name in ("probabilities", "attention")
            )
            parts = attention[:, : len(prompt.history)], attention[:, width:][:, : len(prompt.cells)]
            written.append(Draft(drafts[best], float(probabilities), prompt, np.hstack(parts), bool(sayable)))
        return written

    def _words(self, prompt: Prompt, result: Batch, at: int, history_width: int) -> list[Word]:
        pairs = zip(result["tokens"][at].tolist(), result["pointers"][at].tolist(), strict=True)
        return [
            self.word(prompt, self.notes["outputs"][token], pointer, history_width)
            for token, pointer in takewhile(lambda pair: pair[0] != END, pairs)
        ]

    @cached_property
    def outputs(self) -> dict[str, int]:
        return {name: number for number, name in enumerate(self.notes["outputs"])}

    @cached_property
    def typography(self) -> Typography:
        return Typography(**self.notes["typography"])

    @cached_property
    def constants(self) -> Batch:
        """What every batch has of the outputs."""
        numbers = np.arange(len(self.outputs))
        is_action = np.array([ACTION in name for name in self.outputs])
        return {
            "may_start": (numbers > END).astype(np.float32),
            "may_follow": ((numbers != OTHER) & ~is_action).astype(np.float32),
        }

    def _finished(self, batch: Batch, dropout: float, seed: np.ndarray) -> Batch:
        return as_bags(batch, self.BAGS) | self.constants | dropout_inputs(dropout, seed)


def _hint_case(script: Script, reply: Sequence[Word]) -> tuple[set[str], set[str]] | None:
    """The user's words and the row's values, if `reply` speaks of just one row."""
    said = {word.name for word in reply if word.columns}
    rows = [set(map(name_of, cells_of(row).values())) for row in (script.rows if said else ())]
    fitting = [names for names in rows if said <= names]
    heard = {
        word.name for line in script.lines if line.speaker == USER for word in line.words if not word.columns
    }
    return (heard, fitting[0]) if len(fitting) == 1 else None
