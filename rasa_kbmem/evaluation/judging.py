"""Decides whether a predicted turn is the story's."""

from collections.abc import Mapping

from rasa_kbmem.dialogue import TEXT_RESPONSE, BotTurn, Wording
from rasa_kbmem.knowledge.query import Query
from rasa_kbmem.knowledge.text import key_of
from rasa_kbmem.knowledge.values import identity
from rasa_kbmem.memory.conversation import Conversation
from rasa_kbmem.memory.implied import spelled_out, with_names
from rasa_kbmem.story_format import render


class Judge:
    def __init__(self, wordings: Mapping[str, Wording], conversation: Conversation | None) -> None:
        """Without a conversation, the model has no policy that chooses values."""
        self._wordings = wordings
        self._conversation = conversation

    def complete(self, turn: BotTurn) -> BotTurn:
        return spelled_out(self._conversation, turn) if self._conversation else turn

    def needs_values(self, turn: BotTurn) -> bool:
        wording = self._wordings.get(turn.action, Wording())
        return bool(wording.columns or wording.shows_list or turn.query or turn.row or turn.listed)

    def has_right_action(self, predicted: BotTurn, expected: BotTurn) -> bool:
        if predicted.action == TEXT_RESPONSE:
            return key_of(self.text_of(predicted)) == key_of(self.text_of(expected))
        return predicted.action == expected.action

    def is_right(self, predicted: BotTurn, expected: BotTurn) -> bool:
        """`expected` is complete."""
        if not self.has_right_action(predicted, expected):
            return False
        if predicted.action == TEXT_RESPONSE:
            return True
        if expected.query and not (predicted.query and predicted.query.asks_the_same_as(expected.query)):
            return False
        columns = self._wordings.get(expected.action, Wording()).columns
        return (
            predicted.listed == expected.listed
            and expected.row in (None, predicted.row)
            and all(
                identity(predicted.values.get(c, "")) == identity(expected.values.get(c, "?"))
                for c in columns
            )
        )

    def text_of(self, turn: BotTurn) -> str:
        """What the user reads. For an action with no text, its name and what it acts on."""
        if turn.query:
            return f"{turn.action} {_described(turn.query)}"
        if turn.text is not None:
            return turn.text
        template = self._wordings.get(turn.action, Wording()).text
        if self._conversation:
            turn = with_names(self._conversation, turn)
        return render(template, turn) if template else " ".join(filter(None, [turn.action, turn.row]))


def _described(query: Query) -> str:
    signs = {"eq": "=", "ne": "!=", "gte": ">=", "gt": ">", "lte": "<=", "lt": "<"}
    conditions = (f"{c.column}{signs[c.operator]}{c.value}" for c in sorted(query.conditions))
    return " ".join([*([f"{query.table}:"] if query.table else []), *conditions])
