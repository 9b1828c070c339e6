"""The ways of picking rows. The model learns which one a reply uses, so it never sees a row's spelling."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from rasa_kbmem.knowledge.query import Row
from rasa_kbmem.knowledge.values import as_number
from rasa_kbmem.memory.conversation import Conversation, fits
from rasa_kbmem.memory.utterance import NUMBER, ORDINAL

MEANT, NEXT = "meant", "next"


@dataclass(frozen=True)
class Selection:
    name: str
    # Best first. Empty when there is no such row, and then the reply cannot be given.
    rows: Sequence[Row]
    rank: Callable[[Row], float] | None = None

    @property
    def family(self) -> str:
        return self.name.partition(":")[0]

    def chance_of(self, gold: Sequence[Row]) -> float:
        """How likely this selection is to give `gold`, were its ties broken at random."""
        if not gold or not all(row in self.rows for row in gold):
            return 0.0
        if self.rank is None:
            return float(list(self.rows[: len(gold)]) == list(gold))
        ranks = list(map(self.rank, self.rows))
        return (list(map(self.rank, gold)) == ranks[: len(gold)]) / ranks.count(ranks[0])


def selections(conversation: Conversation, needed: Sequence[str]) -> Iterator[Selection]:
    """Every way of picking. A row that lacks a `needed` column is not offered as a new one."""
    findings = conversation.findings
    results, shown = findings.rows, findings.listed or findings.shown
    fresh = [row for row in findings.fresh if all(column in row.values for column in needed)]
    mentions = [cell.mention for cell in conversation.latest]
    is_pointed_at = findings.has_shown or any(
        c.mention.names_row and not c.queried for c in conversation.latest
    )
    only_result = results if len(results) == 1 and not is_pointed_at else []
    wishes = [mention for mention in mentions if mention.column not in (NUMBER, ORDINAL)]
    described = [row for row in shown if wishes and fits(row, wishes)]
    numbered = [findings.row_at(int(m.value)) for m in mentions if m.column == NUMBER and m.value.isdigit()]

    yield Selection(MEANT, [conversation.meant] if conversation.meant else only_result)
    yield Selection(NEXT, fresh)
    yield Selection("previous", [conversation.previous] if conversation.previous else [])
    yield Selection("last", shown[-1:])
    yield Selection("described", described if len(described) == 1 else [])
    yield Selection("numbered", [row for row in numbered[:1] if row])
    yield Selection("namesakes", conversation.namesakes)
    for column in conversation.inventory.numeric_columns:
        ranked = [row for row in findings.listed or results if column in row.values]
        for end, sign in (("lowest", 1), ("highest", -1)):
            rank = _rank_by(column, sign)
            yield Selection(f"{NEXT}:{column}:{end}", sorted(fresh, key=rank), rank)
            yield Selection(f"best:{column}:{end}", sorted(ranked, key=rank), rank)


def _rank_by(column: str, sign: int) -> Callable[[Row], float]:
    def rank(row: Row) -> float:
        number = as_number(row.values.get(column, ""))
        return float("inf") if number is None else sign * number

    return rank
