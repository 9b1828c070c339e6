"""What the families that read a conversation as lines of words do alike."""

from abc import ABC
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from rasa_kbmem.dialogue import LISTEN, START, BotTurn, Dialogue, Step, UserTurn
from rasa_kbmem.knowledge.live import Source
from rasa_kbmem.learners.follower import Attention, Follower
from rasa_kbmem.learners.learner import Learner
from rasa_kbmem.memory.conversation import Conversation
from rasa_kbmem.memory.reading.script import BOT, Script, outline_of
from rasa_kbmem.memory.reading.words import Word, values_of_rows
from rasa_kbmem.memory.utterance import Reader


class ReadingLearner(Learner, ABC):
    BATCH_SIZE = 32

    def script(self, reader: Reader) -> Script:
        return Script(Conversation(reader), self.splitter(reader), self.notes["outlines"])

    def survey(self, reader: Reader, dialogues: Sequence[Dialogue]) -> None:
        """Note the values that only stories' rows have, and the replies that steer a conversation."""
        results = (step.results for dialogue in dialogues for step in dialogue.steps if step.results)
        rows = (reader.kb.carried_row("", row) for each in results for row in each.whole_rows)
        self.notes |= {"values": values_of_rows(rows), "outlines": {}}
        unseen = {*self.inventory.continued, *self.inventory.closers} - {LISTEN}
        for dialogue in dialogues:
            if not unseen.isdisjoint(turn.action for turn in dialogue.bot_turns):
                for script, turn in self.moments(reader, [dialogue]):
                    if turn.action in unseen:
                        unseen.remove(turn.action)
                        self.notes["outlines"][outline_of(script.said(turn))] = turn.action

    def moments(self, reader: Reader, dialogues: Sequence[Dialogue]) -> Iterator[tuple[Script, BotTurn]]:
        """Each point at which the network would be asked, with the story's turn, which may be to listen."""
        for dialogue in dialogues:
            script = self.script(reader)
            for position, step in enumerate(dialogue.steps):
                script.add(step)
                action = dialogue.next_action(position)
                if action not in (None, LISTEN):
                    yield script, dialogue.steps[position + 1].turn  # type: ignore[misc]
                elif action and not must_listen(script):
                    yield script, START


class ReadingFollower(Follower, ABC):
    def __init__(self, script: Script, source: Source) -> None:
        super().__init__(script.conversation, source)
        self.script = script

    def _attention_by_step(
        self,
        owners: Sequence[int],
        on_history: Iterable[np.ndarray],
        cells: Sequence[Word],
        on_cells: Iterable[np.ndarray],
    ) -> Attention:
        """From each hop's weights. `owners` gives the step of each item of the history."""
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
    """After a reply that no story goes on from."""
    is_users_turn = not script.lines or script.lines[-1].speaker == BOT
    return is_users_turn and script.action not in script.conversation.inventory.continued
