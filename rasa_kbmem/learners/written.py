"""Turns the words that a generator writes into a reply."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from rasa_kbmem.dialogue import LISTEN, TEXT_RESPONSE, BotTurn, Step
from rasa_kbmem.knowledge.live import Source
from rasa_kbmem.learners.follower import Attention, Reply
from rasa_kbmem.learners.reading import ReadingFollower, must_listen
from rasa_kbmem.memory.inventory import Use
from rasa_kbmem.memory.reading.script import ACTION, Script, query_of
from rasa_kbmem.memory.reading.sheets import Sheet
from rasa_kbmem.memory.reading.typography import Typography
from rasa_kbmem.memory.reading.words import Word, name_of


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
    may_be_said: bool


class GeneratorFollower(ReadingFollower):
    def __init__(
        self,
        write: Callable[[Sequence[Script]], list[Written]],
        typography: Typography,
        script: Script,
        source: Source,
    ) -> None:
        super().__init__(script, source)
        self._write_all, self._typography = write, typography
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
        written = self._write()
        on_words, on_cells = np.hsplit(written.attention, [len(written.prompt.history)])
        owners = [step for _, step in written.prompt.history]
        return self._attention_by_step(owners, on_words, written.prompt.cells, on_cells)

    def _remember(self, step: Step, hidden: bool) -> None:
        super()._remember(step, hidden)
        self.written = None

    def _knows(self, action: str) -> bool:
        # A test story's reply in new words has its text for an action, and the domain has no such response.
        return super()._knows(action) or action == TEXT_RESPONSE or action not in self.inventory.texts

    def _is_learned(self, action: str) -> bool:
        return self.written is not None and action == self._action(self.written)

    def _write(self) -> Written:
        self.written = self.written or self._write_all([self.script])[0]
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
        if not self._write().may_be_said or self._speaks_of_a_changed_row(words):
            return None
        return Reply(BotTurn(action, text=self._typography.join(words)))

    def _speaks_of_a_changed_row(self, words: Sequence[Word]) -> bool:
        names = {word.name for word in words if word.columns}
        rows = (row for row in self.script.rows if not names.isdisjoint(map(name_of, row.values.values())))
        return any((now := self._read_again(row)) is None or now.values != row.values for row in rows)
