"""What every generator does alike: stories as words to learn, and written words as a reply."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from itertools import takewhile
from typing import ClassVar

import numpy as np

from rasa_kbmem.dialogue import LISTEN, TEXT_RESPONSE, BotTurn, Dialogue, Step
from rasa_kbmem.errors import KnowledgeBaseUnavailable
from rasa_kbmem.knowledge.base import KnowledgeBase
from rasa_kbmem.knowledge.live import Source
from rasa_kbmem.learners.follower import Attention, Follower, Reply
from rasa_kbmem.learners.reading import ReadingFollower, ReadingLearner, must_listen
from rasa_kbmem.memory.batch import Batch
from rasa_kbmem.memory.consensus import most_agreed
from rasa_kbmem.memory.inventory import Use
from rasa_kbmem.memory.narrowing import Evidence, Fit, learn_hints, narrow
from rasa_kbmem.memory.script import ACTION, USER, Script, outline_of, query_of
from rasa_kbmem.memory.sheets import Sheet, as_bags, stack
from rasa_kbmem.memory.typography import Typography
from rasa_kbmem.memory.utterance import Reader
from rasa_kbmem.memory.vocabulary import UNKNOWN
from rasa_kbmem.memory.words import Word, cells_of, name_of
from rasa_kbmem.models.decoder import END, MOST_WORDS, OTHER, Decoder

_FEWEST_WORDINGS = 50


@dataclass(frozen=True)
class Prompt:
    """One moment, as a network's input."""

    sheet: Sheet
    # The words that it reads, each with its step.
    history: Sequence[tuple[Word, int]]
    # What can be pointed at beyond the history.
    cells: Sequence[Word]


@dataclass(frozen=True)
class Written:
    words: Sequence[Word]
    confidence: float
    prompt: Prompt
    attention: np.ndarray  # [hops, history + cells], the mean over the words


class GeneratorLearner(ReadingLearner, ABC):
    NETWORK: ClassVar[type[Decoder]]
    BAGS: ClassVar[Sequence[str]]
    DROPOUT: ClassVar[float]
    FORGET_WORD: ClassVar[float]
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

    def damage(self, batch: Batch, random: np.random.Generator) -> None:
        words = batch["history"][..., 0]
        words[(words > 0) & (random.random(words.shape) < self.FORGET_WORD)] = UNKNOWN

    def network(self) -> Decoder:
        return self.NETWORK(len(self.vocabulary), len(self.outputs), self.settings.width, self.settings.hops)

    def follow(self, source: Source, kb: KnowledgeBase) -> "GeneratorFollower":
        return GeneratorFollower(self, self.script(self.reader(kb)), source)

    def examples(
        self, reader: Reader, dialogues: Sequence[Dialogue], random: np.random.Generator
    ) -> list[Sheet]:
        self.survey(reader, dialogues)
        replies, cases = [], {}
        for script, turn in self.moments(reader, dialogues):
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
        sheets = []
        for (script, _), words in zip(self.moments(reader, dialogues), replies, strict=True):
            prompt = self.ask(script)
            tokens, pointers = self.targets(prompt, words)
            ids = np.array([*map(self.outputs.__getitem__, tokens), END], np.int32)
            sheets.append(
                replace(
                    prompt.sheet,
                    arrays={
                        **prompt.sheet.arrays,
                        **{n: np.pad(p, (0, 1)) for n, p in pointers.items()},
                        "tokens": ids,
                    },
                )
            )
        return sheets

    def batcher(self, random: np.random.Generator) -> Callable[[Sequence[Sheet]], Batch]:
        def batch_of(sheets: Sequence[Sheet]) -> Batch:
            batch = stack(sheets)
            batch["seen_tokens"] = np.where(
                random.random(batch["tokens"].shape) < self.FORGET_WORD, OTHER, batch["tokens"]
            )
            self.damage(batch, random)
            return self._finished(batch, self.DROPOUT, random.integers(2**30, size=2))

        return batch_of

    def ask(self, script: Script) -> Prompt:
        evidence = Evidence(script.lines, self.notes["hints"], script.conversation.reader.matcher.language)
        return self.prompt(script, evidence, narrow(script, evidence))

    def foresee(self, followers: Sequence[Follower]) -> None:
        waiting = [f for f in followers if isinstance(f, GeneratorFollower) and f.has_to_write]
        for follower, written in zip(
            waiting, self.write([f.script for f in waiting]) if waiting else (), strict=True
        ):
            follower.written = written

    def write(self, scripts: Sequence[Script]) -> list[Written]:
        prompts, count = list(map(self.ask, scripts)), self.DRAFTS if self.notes["is_varied"] else 1
        batch = self._finished(stack([p.sheet for p in prompts for _ in range(count)]), 0.0, np.zeros(2))
        result = self.predict(batch | {"draft": np.tile(np.arange(count, dtype=np.int32), len(prompts))})
        width, written = batch["history"].shape[1], []
        for number, prompt in enumerate(prompts):
            drafts = [self._words(prompt, result, number * count + at, width) for at in range(count)]
            best = most_agreed(drafts)
            chances, attention = (
                result[name][number * count + best, : len(drafts[best])].mean(axis=0)
                for name in ("chances", "attention")
            )
            parts = attention[:, : len(prompt.history)], attention[:, width:][:, : len(prompt.cells)]
            written.append(Written(drafts[best], float(chances), prompt, np.hstack(parts)))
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
        chance = {"dropout": np.array([dropout], np.float32), "seed": seed.astype(np.int32)}
        return as_bags(batch, self.BAGS) | self.constants | chance


class GeneratorFollower(ReadingFollower):
    def __init__(self, learner: GeneratorLearner, script: Script, source: Source) -> None:
        super().__init__(script, source)
        self._learner = learner
        self.written: Written | None = None

    @property
    def has_to_write(self) -> bool:
        return self.written is None and not must_listen(self.script)

    def chance_of(self, turn: BotTurn) -> float:
        """A generator writes one reply, so any other is ranked by the words that it shares."""
        own, other = (
            {word.name for word in words} for words in (self._write().words, self.script.said(turn))
        )
        return len(own & other) / max(1, len(own | other))

    def attention(self) -> Attention:
        written, steps = self._write(), [0, *(line.step for line in self.script.lines)]
        on_words, on_cells = np.hsplit(written.attention, [len(written.prompt.history)])
        owners = [step for _, step in written.prompt.history]
        turns = [np.bincount(owners, weights, steps[-1] + 1)[steps].tolist() for weights in on_words]
        names = [
            f"{word.columns[0] if word.columns else 'none'}: {word.spelling}" for word in written.prompt.cells
        ]
        return Attention(turns, on_cells.tolist(), steps, names)

    def _remember(self, step: Step, hidden: bool) -> None:
        super()._remember(step, hidden)
        self.written = None

    def _knows(self, action: str) -> bool:
        # A test story's reply in new words has its text for an action, and the domain has no such response.
        return super()._knows(action) or action == TEXT_RESPONSE or action not in self.inventory.texts

    def _is_learned(self, action: str) -> bool:
        return self.written is not None and action == self._action(self.written)

    def _write(self) -> Written:
        self.written = self.written or self._learner.write([self.script])[0]
        return self.written

    def _action(self, written: Written) -> str:
        first = written.words[0].name
        return first.removeprefix(ACTION) if first.startswith(ACTION) else TEXT_RESPONSE

    def _chances(self) -> dict[str, float]:
        if must_listen(self.script):
            return {LISTEN: 1.0}
        # People's replies vary, so even a good one is unlikely. It stays between the fallback and a rule.
        return {self._action(self._write()): 0.5 + 0.49 * self._write().confidence}

    def _fill(self, action: str, use: Use) -> Reply | None:
        words = self._write().words
        if action != TEXT_RESPONSE and not use.queries:
            return self._fill_plainly(action, use)
        if use.queries:
            query = query_of(words, self.inventory.kinds)
            return self._reply(action, use, (), {c.column: c.value for c in query.conditions}, query)
        names = {word.name for word in words if word.columns}
        for row in (
            row
            for row in self.script.rows
            if not row.carried and names & set(map(name_of, row.values.values()))
        ):
            now = self._source.read_again(row)
            if now is None or now.values != row.values:
                raise KnowledgeBaseUnavailable("A row has just changed.")
        return Reply(BotTurn(action, text=self._learner.typography.join(words)))


def _hint_case(script: Script, reply: Sequence[Word]) -> tuple[set[str], set[str]] | None:
    """The user's words and the row's values, if `reply` speaks of just one row."""
    said = {word.name for word in reply if word.columns}
    rows = [set(map(name_of, cells_of(row).values())) for row in (script.rows if said else ())]
    fitting = [names for names in rows if said <= names]
    heard = {
        word.name for line in script.lines if line.speaker == USER for word in line.words if not word.columns
    }
    return (heard, fitting[0]) if len(fitting) == 1 else None
