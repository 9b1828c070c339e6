"""The dialogue state, with no network."""

from functools import reduce

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rasa_kbmem.dialogue import START, BotTurn, Step, UserTurn
from rasa_kbmem.nlu.extractor import MentionExtractor
from rasa_kbmem.ontology import ActionSpec, Ontology
from rasa_kbmem.policy.selectors import NEXT, selections
from rasa_kbmem.schema.query import Query, Results
from rasa_kbmem.state.dialogue_state import DialogueState
from rasa_kbmem.state.features import state_features
from rasa_kbmem.state.update import update
from tests.tables import kb_of

HEADER = ["id", "name", "colour", "price"]
ROWS = [
    ["1", "Aurora", "red", "30"],
    ["2", "Borealis", "red", "20"],
    ["3", "Corvus", "red", ""],
    ["4", "Draco", "blue", "15"],
    ["5", "Aurora", "blue", "60"],
]
MANY = [[str(n), f"Star {n}", ["red", "blue", ""][n % 3], str(n * 7 % 40)] for n in range(10, 70)]
SPECS = {
    "query": ActionSpec(queries=True),
    "offer": ActionSpec(acts_on_row=True, row_columns=["name"]),
    "list": ActionSpec(list_length=3),
}


def start(rows=ROWS):
    kb = kb_of(HEADER, rows, name={"type": "name"}, colour={"type": "category"})
    extractor = MentionExtractor(kb, Ontology(kb.schema, specs=SPECS, request_ends=["sell"]))
    return update(DialogueState(extractor), Step(START))


def step(turn):
    if isinstance(turn, dict):
        return Step(BotTurn("query", query=Query.parse(turn)))
    return turn if isinstance(turn, Step) else Step(UserTurn(turn) if isinstance(turn, str) else turn)


def after(*turns, rows=ROWS):
    return reduce(update, map(step, turns), start(rows))


def offer(row_id):
    """As the policy records it."""
    kb = start().kb
    return BotTurn("offer", row=row_id, fingerprints=(kb.schema.fingerprint(kb.table(None).row(row_id)),))


def ids(rows):
    return [row.id for row in rows]


def test_an_update_leaves_the_earlier_state_as_it_was():
    before = after("a red lamp", {"colour": "red"})
    update(update(before, step(offer("1"))), step("no, blue"))
    assert before == after("a red lamp", {"colour": "red"}) != update(before, step(offer("1")))


def test_the_latest_value_of_a_column_counts():
    assert after("red, no, blue").default_query(None).as_mapping() == {"colour": "blue"}


def test_offers_use_up_the_results():
    state = after({"colour": "blue"}, offer("4"))
    assert (state.focus.row.id, ids(state.results.fresh), state.results.status) == ("4", ["5"], "found")
    state = update(state, step(offer("5")))
    assert (state.focus.previous.id, state.results.status) == ("4", "exhausted")
    assert after({"colour": "green"}).results.status == "none"


def test_a_place_counts_in_the_latest_list():
    listed = BotTurn("list", listed=("3", "1"))
    assert after({"colour": "red"}, offer("2"), listed).focus.row is None
    assert after({"colour": "red"}, offer("2"), listed, "the second one").focus.row.id == "1"
    assert after({"colour": "red"}, listed, offer("2"), "the third one").focus.row.id == "2"
    assert after({"colour": "red"}, listed, "the fifth one").focus.row is None


def test_namesakes_are_told_apart_by_a_value_or_by_the_results():
    assert ids(after("aurora").focus.namesakes) == ["1", "5"]
    assert after("aurora", "the blue one").focus.row.id == "5"
    assert after({"colour": "blue"}, "aurora").focus.row.id == "5"


def test_a_sale_ends_the_request():
    state = after("red", {"colour": "red"}, offer("1"), BotTurn("sell"), "blue")
    assert (state.constraint_values(), state.request.queries) == ({"colour": "blue"}, {})
    assert state.results.is_stale


def test_rows_that_a_story_gives_replace_those_of_the_knowledge_base():
    given_rows = Results.parse([{"name": "Zeta Nine", "price": 1}, "4", "2"])
    state = after({"colour": "red"}, Step(BotTurn("wait"), given_rows), "what about zeta nine")
    assert (ids(state.results.rows), state.focus.row.values["price"]) == (["Zeta Nine", "2"], "1")


@pytest.mark.parametrize(
    ("rows", "colour"),
    [
        ([[str(6 - int(n)), *cells] for n, *cells in ROWS], "red"),  # renumbered: its namesake has its id
        ([["1", "Aurora", "green", "9"], *([str(int(n) + 1), *cells] for n, *cells in ROWS)], "red"),
        ([["1", "Aurora", "pink", "30"], *ROWS[1:]], "pink"),  # edited
        ([[str(int(n) - 1), *cells] for n, *cells in ROWS[1:]], None),  # deleted, and its id taken
    ],
)
def test_an_offered_row_is_recognised_after_the_table_changes(rows, colour):
    row = after({"colour": "red"}, offer("1"), "yes", rows=rows).focus.row
    assert (row.values["name"], row.values.get("colour"), row.is_gone) == ("Aurora", colour, colour is None)


def test_a_deleted_row_keeps_its_place():
    assert (
        after({"colour": "red"}, offer("1"), offer("2"), "the second one", rows=ROWS[1:]).focus.row.id == "2"
    )


QUERIES = st.fixed_dictionaries(
    {},
    optional={
        "colour": st.sampled_from(["red", "blue", {"ne": "red"}]),
        "price": st.integers(0, 40).map(lambda n: {"lt": n}),
        "_order": st.sampled_from([{"price": "asc"}, {"price": "desc"}]),
    },
)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(QUERIES, st.lists(st.integers(0, 9), max_size=25))
def test_a_row_on_offer_fits_the_query_is_new_and_is_the_best_left(query, picks):
    def fits(row):
        colour, price = query.get("colour"), query.get("price", {"lt": 99})["lt"]
        return int(row[3]) < price and (not colour or row[2] == ("blue" if type(colour) is dict else colour))

    state, left = after(query, rows=MANY), {row[0]: int(row[3]) for row in MANY if fits(row)}
    for pick in picks:
        ways = [way for way in selections(state, ["name"]) if way.family == NEXT]
        way = ways[pick % len(ways)]
        assert (
            "status:none" in state_features(state) or "status:exhausted" in state_features(state)
        ) != bool(left)
        assert bool(way.rows) == bool(left)
        if way.rows:
            price = left.pop(way.rows[0].id)
            end = {"asc": "lowest", "desc": "highest"}.get(query.get("_order", {}).get("price"))
            end = end or way.name.partition("price:")[2]
            assert not end or price == (min if end == "lowest" else max)([price, *left.values()])
            state = update(state, step(BotTurn("offer", row=way.rows[0].id)))
