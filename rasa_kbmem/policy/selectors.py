"""The ways of picking rows. The network learns which one an action uses, and never sees a row's spelling."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

from rasa_kbmem.nlu.frame import NUMBER, ORDINAL
from rasa_kbmem.schema.column import Column, Type
from rasa_kbmem.schema.query import ORDER
from rasa_kbmem.schema.tables import Row
from rasa_kbmem.state.dialogue_state import DialogueState
from rasa_kbmem.state.result_set import ResultSet, rank_by
from rasa_kbmem.state.rows import is_described

FOCUS, NEXT = "meant", "next"
_RANKED = (Type.NUMBER, Type.DATE, Type.TIME)


@dataclass(frozen=True)
class Selection:
    name: str
    # Its rows, best first. Where there is a `fetch`, these are only some of those that it chooses among.
    at_hand: Sequence[Row]
    fetch: Callable[[], Sequence[Row]] | None = None
    rank: Callable[[Row], float] | None = None

    @property
    def family(self) -> str:
        return self.name.partition(":")[0]

    @cached_property
    def rows(self) -> Sequence[Row]:
        """The rows, best first. With none, the action cannot be carried out."""
        return self.fetch() if self.fetch else self.at_hand

    def probability_of(self, gold: Sequence[Row]) -> float:
        """How likely this selection is to give `gold`, were its ties broken at random."""
        if not gold or (self.rank and min(map(self.rank, [*self.at_hand, gold[0]])) < self.rank(gold[0])):
            return 0.0  # without a fetch
        if self.rank is None or not all(row in self.rows for row in gold):
            return float(list(self.rows[: len(gold)]) == list(gold))
        ranks = list(map(self.rank, self.rows))
        return (list(map(self.rank, gold)) == ranks[: len(gold)]) / ranks.count(ranks[0])


def selections(state: DialogueState, needed: Sequence[str]) -> Iterator[Selection]:
    """Every way of picking. A row that lacks a `needed` column is not offered as a new one."""
    results, focus = state.results, state.focus
    shown = results.listed or results.shown
    fresh = [row for row in results.fresh if all(column in row.values for column in needed)]
    mentions = [heard.mention for heard in state.latest]
    is_pointed_at = results.shown or any(
        h.mention.names_row and not state.is_queried(h) for h in state.latest
    )
    only_result = results.rows if len(results.rows) == 1 and not is_pointed_at else []
    values = [mention for mention in mentions if mention.column not in (NUMBER, ORDINAL)]
    described = [row for row in shown if values and is_described(state, row, values)]
    numbered = [results.row_at(int(m.value)) for m in mentions if m.column == NUMBER and m.value.isdecimal()]

    yield Selection(FOCUS, [focus.row] if focus.row else only_result)
    yield Selection(NEXT, fresh, None if fresh == results.fresh else partial(_next, results, needed))
    yield Selection("previous", [focus.previous] if focus.previous else [])
    yield Selection("last", shown[-1:])
    yield Selection("described", described if len(described) == 1 else [])
    yield Selection("numbered", [row for row in numbered[:1] if row])
    yield Selection("namesakes", focus.namesakes)
    is_ordered = results.query and results.query.modifier(ORDER)
    for name, column in state.schema.columns.items():
        for end, direction in (("lowest", "asc"), ("highest", "desc")) if column.type in _RANKED else ():
            column = state.schema.columns_of(results.table).get(name, column)
            rank, among = (
                rank_by(column, direction),
                [r for r in results.listed or results.rows if name in r.values],
            )
            if not is_ordered:  # else the user has chosen the order
                fetch = partial(_next, results, needed, column, direction)
                yield Selection(f"{NEXT}:{name}:{end}", fresh, fetch, rank)
            best = (
                partial(sorted, among, key=rank)
                if results.listed
                else partial(results.first, [name], column, direction)
            )
            yield Selection(f"best:{name}:{end}", among, best, rank)


def _next(
    results: ResultSet, needed: Sequence[str], by: Column | None = None, direction: str = ""
) -> list[Row]:
    return results.unseen(results.first(needed, by, direction))
