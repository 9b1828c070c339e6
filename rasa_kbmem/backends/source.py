"""Where a bot gets its knowledge base from, turn by turn."""

from collections.abc import Mapping

from rasa_kbmem.backends.knowledge_base import KnowledgeBase

# For SENDER and each slot that a scope names, its value in one conversation.
User = Mapping[str, str]
NOBODY: User = {}


class Source:
    """A knowledge base that never changes, and the interface of those that do."""

    def __init__(self, kb: KnowledgeBase) -> None:
        self._kb, self.schema = kb, kb.schema

    def current(self, user: User = NOBODY, is_new_turn: bool = True) -> KnowledgeBase:
        """With only the user's rows of a scoped table. Any use may raise KnowledgeBaseUnavailable."""
        return self._kb

    def unscoped(self) -> KnowledgeBase:
        """With all users' rows, for training and for checking a project."""
        return self._kb

    def offline(self) -> KnowledgeBase:
        """One that never raises, for when `current` has."""
        return self._kb
