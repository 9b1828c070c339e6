"""Finds the actions that end a request, so that nothing of it is left over for the next."""

from collections import Counter
from collections.abc import Collection, Sequence

from rasa_kbmem.dialogue import BotTurn, Step
from rasa_kbmem.knowledge.query import Query
from rasa_kbmem.memory.conversation import Conversation
from rasa_kbmem.memory.inventory import Use


class Closers:
    def __init__(self) -> None:
        self._after_query: set[str] = set()
        # Actions across which some story goes on with the same request.
        self._crossed: set[str] = set()
        self._followed: set[str] = set()
        # The actions between each query and a next one that starts afresh.
        self._breaks: list[list[str]] = []

    def note(self, conversation: Conversation, since: Sequence[Step], turn: BotTurn, use: Use) -> None:
        """`turn` comes next in `conversation`, after the steps `since`, of which the first is a query."""
        self._after_query.add(turn.action)
        actions = [step.turn.action for step in since if isinstance(step.turn, BotTurn)]
        self._followed.add(actions[-1])
        if not use.queries:
            if use and any(row in conversation.findings.fresh for row in conversation.rows_in(turn, use)[:1]):
                self._crossed.update(actions)
            return
        conditions = (conversation.query_in(turn)).conditions
        steps = map(conversation.mentioned_at, conditions)
        earlier = {condition.column for condition in (conversation.findings.query or Query()).conditions}
        if any(step is not None and step < conversation.length - len(since) for step in steps):
            self._crossed.update(actions)
        elif earlier.difference(condition.column for condition in conditions):
            self._breaks.append(actions)

    def among(self, actions: Collection[str]) -> list[str]:
        possible = self._after_query.intersection(actions) - self._crossed
        # Where stories have a second request, the fewest actions that explain each break are enough.
        shown: set[str] = set()
        while counts := Counter(
            action for each in self._breaks if shown.isdisjoint(each) for action in each if action in possible
        ):
            shown.add(counts.most_common(1)[0][0])
        return sorted(shown | (possible - self._followed) if shown else possible)
