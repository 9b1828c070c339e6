"""Encodes a dialogue as the ids and positions that the network reads.

A question is a step after which the next action is wanted. Training has one for every step, and serving one
for the last. A cell is the memory of one mention.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import accumulate, pairwise

import numpy as np

from rasa_kbmem.dialogue import BotTurn, Dialogue, Step, UserTurn
from rasa_kbmem.nlu.extractor import MentionExtractor
from rasa_kbmem.policy.choices import Choice, choices_for
from rasa_kbmem.policy.gold import mark_gold
from rasa_kbmem.state.dialogue_state import DialogueState
from rasa_kbmem.state.features import mention_features, state_features, turn_features
from rasa_kbmem.state.update import update
from rasa_kbmem.training.vocabulary import PADDING, UNKNOWN, Vocabulary

IDS_PER_TOKEN = 3
# Blank tokens after each utterance keep a convolution from reaching into the next.
GAP = 2
NO_TARGET = NO_CELL = NO_TOKEN = -1

Tokens = tuple[tuple[str, ...], ...]


@dataclass
class Bags:
    """A list of bags of ids, stored flat."""

    ids: list[int] = field(default_factory=list)
    sizes: list[int] = field(default_factory=list)

    def append(self, ids: list[int]) -> None:
        self.ids += ids
        self.sizes.append(len(ids))

    def __iter__(self) -> Iterator[list[int]]:
        return (self.ids[start:stop] for start, stop in pairwise(accumulate(self.sizes, initial=0)))


@dataclass
class Example:
    # For each step:
    tokens: list[np.ndarray] = field(default_factory=list)
    turns: Bags = field(default_factory=Bags)
    is_first_of_its_kind: list[bool] = field(default_factory=list)
    vectors: dict[int, np.ndarray] = field(default_factory=dict)  # for the steps that have one
    # For each mention:
    cells: Bags = field(default_factory=Bags)
    cell_steps: list[int] = field(default_factory=list)
    cell_tokens: list[int] = field(default_factory=list)
    # For each step that is asked about:
    asked: list[int] = field(default_factory=list)
    user_steps: list[int] = field(default_factory=list)
    earlier_user_steps: list[int] = field(default_factory=list)
    reaction_steps: list[int] = field(default_factory=list)
    states: Bags = field(default_factory=Bags)
    targets: list[int] = field(default_factory=list)
    # For each choice, and each of its options:
    choices: Bags = field(default_factory=Bags)
    choice_questions: list[int] = field(default_factory=list)
    choice_sizes: list[int] = field(default_factory=list)
    options: Bags = field(default_factory=Bags)
    option_cells: list[int] = field(default_factory=list)
    priors: list[float] = field(default_factory=list)
    gold: list[float] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.tokens)


class Encoder:
    def __init__(self, vocabulary: Vocabulary, actions: Sequence[str]) -> None:
        self.vocabulary = vocabulary
        self.action_ids = {action: number for number, action in enumerate(actions)}
        # Messages that differ only in their values share one array, and are encoded once a batch.
        self.token_ids = lru_cache(maxsize=200_000)(self._token_ids)

    def encode(self, extractor: MentionExtractor, dialogue: Dialogue, learns_queries: bool = True) -> Example:
        """A training example, in which every step is a question and the story's own choices are marked."""
        memory = Memory(self, extractor)
        for position, step in enumerate(dialogue.steps):
            if isinstance(step.turn, BotTurn) and (spec := extractor.ontology.spec_of(step.turn.action)):
                spec = spec if learns_queries else replace(spec, queries=False)
                choices = choices_for(memory.state, step.turn.action, spec)
                mark_gold(choices, memory.state, step.turn, for_training=True)
                memory.pose(memory.example, (c for c in choices if any(o.gold for o in c.options)))
            memory.add(step)
            memory.ask(memory.example, memory.state, dialogue.next_action(position))
        return memory.example

    def _token_ids(self, tokens: Tokens) -> np.ndarray:
        rows = [(self.vocabulary.ids(names) or [UNKNOWN])[:IDS_PER_TOKEN] for names in tokens] + [[]] * GAP
        return np.array([row + [PADDING] * (IDS_PER_TOKEN - len(row)) for row in rows], np.int32)


class Memory:
    """A dialogue state and its encoded example, which are updated together."""

    def __init__(self, encoder: Encoder, extractor: MentionExtractor) -> None:
        self.state = DialogueState(extractor)
        self.example = Example()
        self._encoder = encoder
        self._ids = encoder.vocabulary.ids
        self._user_steps = 0, 0  # the latest two
        self._reaction_step = 0  # the first message since the row in focus came up
        self._seen: set[tuple[Tokens, tuple[int, ...]]] = set()

    def add(self, step: Step, hidden: bool = False) -> None:
        """Update both with a step. A hidden one changes the state, but the network does not see it."""
        example, focus = self.example, self.state.focus.row
        state = self.state = update(self.state, step)
        position = len(example.tokens)
        if state.focus.row != focus:
            self._reaction_step = 0
        if isinstance(step.turn, UserTurn) and state.focus.row and not hidden:
            self._reaction_step = self._reaction_step or position
        tokens: Tokens = ()
        if isinstance(step.turn, UserTurn):
            if state.ontology.has_text and not hidden:
                tokens = state.frame.tokens
            if step.turn.vector is not None and not hidden:
                example.vectors[position] = step.turn.vector
            self._user_steps = self._user_steps if hidden else (position, self._user_steps[0])
        for heard in state.history.heard[len(example.cell_steps) :]:
            example.cells.append(self._ids(mention_features(heard.mention)))
            example.cell_steps.append(position - hidden)
            example.cell_tokens.append(heard.mention.first if tokens else NO_TOKEN)
        if not hidden:
            ids = self._ids(turn_features(step.turn, state))
            example.tokens.append(self._encoder.token_ids(tokens))
            example.turns.append(ids)
            example.is_first_of_its_kind.append((tokens, tuple(ids)) not in self._seen)
            self._seen.add((tokens, tuple(ids)))

    def question(self, state: DialogueState, choices: Sequence[Choice] = ()) -> Example:
        """For serving: an example that asks about the latest step alone."""
        shared = ("tokens", "turns", "is_first_of_its_kind", "vectors", "cells", "cell_steps", "cell_tokens")
        example = Example(**{name: getattr(self.example, name) for name in shared})
        self.ask(example, state, None)
        self.pose(example, choices)
        return example

    def ask(self, example: Example, state: DialogueState, answer: str | None) -> None:
        example.asked.append(len(example.tokens) - 1)
        example.user_steps.append(self._user_steps[0])
        example.earlier_user_steps.append(self._user_steps[1])
        example.reaction_steps.append(self._reaction_step)
        example.states.append(self._ids(state_features(state)))
        example.targets.append(NO_TARGET if answer is None else self._encoder.action_ids[answer])

    def pose(self, example: Example, choices: Iterable[Choice]) -> None:
        for choice in choices:
            example.choices.append(self._ids(choice.features))
            example.choice_questions.append(len(example.asked) - 1)
            example.choice_sizes.append(len(choice.options))
            for option in choice.options:
                example.options.append(self._ids(option.features))
                example.option_cells.append(option.sources[0].index if option.sources else NO_CELL)
                example.priors.append(option.prior)
                example.gold.append(option.gold)
