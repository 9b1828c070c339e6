"""The base classes of the generators and the baselines, which read a conversation as lines of words."""

from abc import ABC
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from rasa_kbmem.dialogue import LISTEN, START, BotTurn, Dialogue, Step, UserTurn
from rasa_kbmem.nlu.extractor import MentionExtractor
from rasa_kbmem.nlu.words import Word, values_of_rows
from rasa_kbmem.prediction.model import Model
from rasa_kbmem.prediction.predictor import Attention, Predictor
from rasa_kbmem.state.dialogue_state import DialogueState
from rasa_kbmem.state.script import BOT, Script, outline_of


class WordModel(Model, ABC):
    BATCH_SIZE = 32

    def script(self, extractor: MentionExtractor) -> Script:
        return Script(DialogueState(extractor), self.splitter(extractor), self.notes["outlines"])

    def analyse(self, extractor: MentionExtractor, dialogues: Sequence[Dialogue]) -> None:
        """Note the values that only stories' rows have, and the replies that steer a conversation."""
        results = (step.results for dialogue in dialogues for step in dialogue.steps if step.results)
        rows = (extractor.schema.row_from("", row) for each in results for row in each.whole_rows)
        self.notes |= {"values": values_of_rows(rows), "outlines": {}}
        unseen = {*self.ontology.continued, *self.ontology.request_ends} - {LISTEN}
        for dialogue in dialogues:
            if not unseen.isdisjoint(turn.action for turn in dialogue.bot_turns):
                for script, turn in self.moments(extractor, [dialogue]):
                    if turn.action in unseen:
                        unseen.remove(turn.action)
                        self.notes["outlines"][outline_of(script.said(turn))] = turn.action

    def moments(
        self, extractor: MentionExtractor, dialogues: Sequence[Dialogue]
    ) -> Iterator[tuple[Script, BotTurn]]:
        """Each point at which the network would be asked, with the story's turn, which may be to listen."""
        for dialogue in dialogues:
            script = self.script(extractor)
            for position, step in enumerate(dialogue.steps):
                script.add(step)
                action = dialogue.next_action(position)
                if action not in (None, LISTEN):
                    yield script, dialogue.steps[position + 1].turn  # type: ignore[misc]
                elif action and not must_listen(script):
                    yield script, START


class WordPredictor(Predictor, ABC):
    def __init__(self, script: Script) -> None:
        super().__init__(script.state.ontology)
        self.script = script

    @property
    def state(self) -> DialogueState:
        return self.script.state

    def renew(self) -> None:
        super().renew()
        self.script.renew()

    def _needs_knowledge(self, action: str) -> bool:
        # Its own words could say anything of what has been asked.
        state = self.state
        return action != LISTEN and bool(
            super()._needs_knowledge(action) or state.results.query or state.latest
        )

    def _attention_by_step(
        self,
        owners: Sequence[int],
        on_history: Iterable[np.ndarray],
        cells: Sequence[Word],
        on_cells: Iterable[np.ndarray],
    ) -> Attention:
        """Sum each hop's weights by step. `owners` gives the step of each item of the history."""
        steps = [0, *(line.step for line in self.script.lines)]
        return Attention(
            [np.bincount(owners, weights, steps[-1] + 1)[steps].tolist() for weights in on_history],
            [weights.tolist() for weights in on_cells],
            steps,
            [f"{word.columns[0] if word.columns else 'none'}: {word.spelling}" for word in cells],
        )

    def _remember(self, step: Step, hidden: bool) -> None:
        self.script.add(step, hidden)

    def _is_familiar(self, turn: UserTurn) -> bool:
        return super()._is_familiar(turn) or any(word.columns for word in self.script.heard(turn))


def must_listen(script: Script) -> bool:
    """Whether the bot's latest reply is one after which every story waits for the user."""
    is_users_turn = not script.lines or script.lines[-1].speaker == BOT
    return is_users_turn and script.action not in script.state.ontology.continued
