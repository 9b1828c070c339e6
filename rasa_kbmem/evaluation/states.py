"""The state after each message: the latest query of every table, as the story and the bot have it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate

from rasa_kbmem.adapters.player import Player
from rasa_kbmem.adapters.query_replay import QueryReplay
from rasa_kbmem.dialogue import ANY_RESPONSE, QUERY_ACTION, QUERY_RESPONSE, Wording
from rasa_kbmem.evaluation.outcomes import Played
from rasa_kbmem.schema.query import ANY, Query

State = dict[str, str]
# Each query, with the number of messages before it.
Queries = Iterable[tuple[int, Query]]


def states_of(played: Sequence[Played], player: Player) -> list[dict[str, State]]:
    """Of the stories that spell out all their queries. The bot never sees a story's query, only its own."""
    scored = [
        story
        for story in played
        if all(
            o.expected_query or o.expected_action not in (QUERY_RESPONSE, QUERY_ACTION)
            for o in story.outcomes
        )
    ]
    told = [
        outcome.expected_query for story in scored for outcome in story.outcomes if outcome.expected_query
    ]
    if not (told and player.policy):
        return []
    writer, states = _Writer(told, player), []
    for number, story in enumerate(scored):
        heard = list(accumulate(len(outcome.heard) for outcome in story.outcomes))
        pairs = list(zip(heard, story.outcomes, strict=True))
        expected = [(at, each.expected_query) for at, each in pairs if each.expected_query]
        predicted: Queries = [(at, each.predicted_query) for at, each in pairs if each.predicted_query]
        # Where its queries were the story's, the bot has had its own history already.
        if any(each.mistake and (each.expected_query or each.predicted_query) for each in story.outcomes):
            predicted = list(QueryReplay(player, story.story, f"state {number}").queries())
        both = (writer.states(each, max(heard, default=0)) for each in (expected, predicted))
        states += [{"expected": one, "predicted": other} for one, other in zip(*both, strict=True)]
    return states


def is_right(states: dict[str, State]) -> bool:
    """Values must be the same, letter case and spacing aside."""
    expected, predicted = (
        {name: "".join(value.lower().split()) for name, value in each.items()} for each in states.values()
    )
    return expected == predicted


class _Writer:
    def __init__(self, told: Sequence[Query], player: Player) -> None:
        self._table_name = player.kb.schema.table_name
        self._any = player.wordings.get(ANY_RESPONSE, Wording()).text or ANY
        counts: dict[str, Counter[str]] = defaultdict(Counter)
        for query in told:
            for clause in query.conditions:
                counts[self._name(query, clause.column)][clause.operator] += 1
        # A column's usual test goes without saying, as in the labels of a corpus.
        self._usual = {name: each.most_common(1)[0][0] for name, each in counts.items()}

    def states(self, queries: Queries, messages: int) -> Iterator[State]:
        latest: dict[str, State] = {}
        waiting = list(queries)[::-1]
        for message in range(1, messages + 1):
            while waiting and waiting[-1][0] <= message:
                query = waiting.pop()[1]
                latest[self._table_name(query.table)] = self._state(query)
            yield {name: value for state in latest.values() for name, value in state.items()}

    def _state(self, query: Query) -> State:
        tests: dict[str, list[str]] = defaultdict(list)
        for clause in sorted(query.clauses):
            name = self._name(query, clause.column)
            is_usual = clause.operator in ("eq", self._usual.get(name))
            value = clause.value if is_usual else f"{clause.operator} {clause.value}".strip()
            tests[name].append(self._any if clause.operator == ANY else value)
        return {name: ", ".join(each) for name, each in tests.items()}

    def _name(self, query: Query, column: str) -> str:
        return f"{self._table_name(query.table)}.{column}".lstrip(".")
