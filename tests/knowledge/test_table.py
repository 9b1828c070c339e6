import random

import pytest

from rasa_kbmem.knowledge.query import OPERATORS, Query
from rasa_kbmem.knowledge.table import TOP_ROWS, Table


@pytest.mark.parametrize("seed", range(25))
def test_a_search_counts_every_match_and_keeps_both_ends(seed):
    chance = random.Random(seed)
    kinds = [f"kind{letter}" for letter in range(chance.choice([2, 80]))]
    cells = [[str(at), chance.choice(kinds), chance.choice(["", *map(str, range(99))])] for at in range(3000)]
    table = Table("t", ["id", "kind", "size"], cells)
    query = Query.parse({"kind": kinds[0].upper(), "size": {chance.choice(OPERATORS): chance.randrange(99)}})
    fitting = [
        row for row in map(table.row_at, range(3000)) if all(c.holds_for(row) for c in query.conditions)
    ]
    results = table.search(query.conditions)
    assert results.count == len(fitting)
    assert len(results.rows) <= 5 * TOP_ROWS
    for sign in (1, -1):
        best = sorted(fitting, key=lambda row: sign * int(row.values["size"]))[:TOP_ROWS]
        assert {row.id for row in best} <= set(results.rows) <= {row.id for row in fitting}


def test_zero_and_false_are_values():
    table = Table("t", ["id", "name", "open"], [["0", "Ada", "false"], ["1", "Bo", "yes"], ["2", "Cy", ""]])
    assert table.search(Query.parse({"open": False}).conditions).rows == ("0",)
    assert table.search(Query.parse({"id": "0.0"}).conditions).rows == ("0",)


def test_namesakes_keep_their_ids_when_other_rows_come_and_go():
    rows = [["Ada", "Rome"], ["Ada", "Oslo"]]
    before = Table("t", ["name", "city"], rows)
    after = Table("t", ["name", "city"], [["Bo", "Bern"], *reversed(rows)])
    assert [after.row(before.row_at(at).id).values["city"] for at in (0, 1)] == ["Rome", "Oslo"]
