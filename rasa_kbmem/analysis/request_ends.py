"""Finds the actions, such as a booking, after which the user's next words start a new request."""

from collections import Counter
from collections.abc import Collection, Sequence

from rasa_kbmem.dialogue import BotTurn, Step
from rasa_kbmem.ontology import ActionSpec
from rasa_kbmem.schema.query import Query
from rasa_kbmem.state.dialogue_state import DialogueState
from rasa_kbmem.state.rows import rows_in


class RequestEnds:
    def __init__(self) -> None:
        self._after_query: set[str] = set()
        # Actions across which some story goes on with the same request.
        self._crossed: set[str] = set()
        self._followed: set[str] = set()
        # The actions between each query and a next one that starts afresh.
        self._breaks: list[list[str]] = []

    def note(self, state: DialogueState, since: Sequence[Step], turn: BotTurn, spec: ActionSpec) -> None:
        """Count `turn`, which comes next. `since` holds the steps from the latest query on."""
        self._after_query.add(turn.action)
        actions = [step.turn.action for step in since if isinstance(step.turn, BotTurn)]
        self._followed.add(actions[-1])
        if not spec.queries:
            if spec and any(map(state.results.is_fresh, rows_in(state, turn)[:1])):
                self._crossed.update(actions)
            return
        conditions = state.query_in(turn).conditions
        sources = filter(None, map(state.source_of, conditions))
        earlier = {condition.column for condition in (state.results.query or Query()).conditions}
        if any(heard.step < state.length - len(since) for heard in sources):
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
