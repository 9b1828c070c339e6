"""Turns the words that a generator writes into a reply."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from rasa_kbmem.dialogue import LISTEN, TEXT_RESPONSE, BotTurn, Step
from rasa_kbmem.generation.typography import Typography
from rasa_kbmem.nlu.words import Word, name_of
from rasa_kbmem.ontology import ActionSpec
from rasa_kbmem.prediction.predictor import Attention, Decision
from rasa_kbmem.prediction.word_model import WordPredictor, must_listen
from rasa_kbmem.state.script import ACTION, Script, query_of
from rasa_kbmem.training.arrays import Arrays


@dataclass(frozen=True)
class Prompt:
    """One moment, as a network's input."""

    inputs: Arrays
    # The words that it reads, each with its step.
    history: Sequence[tuple[Word, int]]
    # What can be pointed at beyond the history.
    cells: Sequence[Word]


@dataclass(frozen=True)
class Draft:
    words: Sequence[Word]
    confidence: float
    prompt: Prompt
    attention: np.ndarray  # [hops, history + cells], the mean over the words
    may_be_said: bool


class GeneratorPredictor(WordPredictor):
    def __init__(
        self,
        write: Callable[[Sequence[Script]], list[Draft]],
        typography: Typography,
        script: Script,
    ) -> None:
        super().__init__(script)
        self._write_all, self._typography = write, typography
        self.draft: Draft | None = None

    @property
    def has_to_write(self) -> bool:
        return self.draft is None and not must_listen(self.script)

    def probability_of(self, turn: BotTurn) -> float:
        """A generator writes one reply, so any other is ranked by the words that it shares."""
        own, other = (
            {word.name for word in words} for words in (self._write().words, self.script.said(turn))
        )
        return len(own & other) / max(1, len(own | other))

    def attention(self) -> Attention:
        draft = self._write()
        on_words, on_cells = np.hsplit(draft.attention, [len(draft.prompt.history)])
        owners = [step for _, step in draft.prompt.history]
        return self._attention_by_step(owners, on_words, draft.prompt.cells, on_cells)

    def _remember(self, step: Step, hidden: bool) -> None:
        super()._remember(step, hidden)
        self.draft = None

    def _knows(self, action: str) -> bool:
        # A test story's reply in new words has its text for an action, and the domain has no such response.
        return super()._knows(action) or action == TEXT_RESPONSE or action not in self.ontology.texts

    def _is_learned(self, action: str) -> bool:
        return self.draft is not None and action == self._action(self.draft)

    def _write(self) -> Draft:
        self.draft = self.draft or self._write_all([self.script])[0]
        return self.draft

    def _action(self, draft: Draft) -> str:
        first = draft.words[0].name
        return first.removeprefix(ACTION) if first.startswith(ACTION) else TEXT_RESPONSE

    def _probabilities(self) -> dict[str, float]:
        if must_listen(self.script):
            return {LISTEN: 1.0}
        # People's replies vary, so even a good one is unlikely. It stays between the fallback and a rule.
        return {self._action(self._write()): 0.5 + 0.49 * self._write().confidence}

    def _fill(self, action: str, spec: ActionSpec) -> Decision | None:
        words = self._write().words
        if action != TEXT_RESPONSE and not spec.queries:
            return self._fill_by_default(action, spec)
        if spec.queries:
            query = query_of(words, self.state)
            return self._decision(action, spec, (), {c.column: c.value for c in query.conditions}, query)
        if not self._write().may_be_said or self._speaks_of_a_changed_row(words):
            return None
        return Decision(BotTurn(action, text=self._typography.join(words)))

    def _speaks_of_a_changed_row(self, words: Sequence[Word]) -> bool:
        names = {word.name for word in words if word.columns}
        rows = (row for row in self.script.rows if not names.isdisjoint(map(name_of, row.values.values())))
        return any((now := self._read_again(row)) is None or now.values != row.values for row in rows)
