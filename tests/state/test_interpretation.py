"""What parses mean in a conversation, with no network."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rasa_kbmem.dialogue import START, BotTurn, Step, UserTurn
from rasa_kbmem.nlu.extractor import MentionExtractor
from rasa_kbmem.ontology import ActionSpec, Ontology
from rasa_kbmem.parse import Parse, Reading, Span
from rasa_kbmem.schema.query import Query
from rasa_kbmem.state.dialogue_state import DialogueState
from rasa_kbmem.state.update import update
from rasa_kbmem.state.wording import query_in_words
from tests.tables import kb_of

KB = kb_of(
    ["name", "colour", "price", "watts", "extras", "due"],
    [
        ["Aurora Major", "red", "£30", "40", "dimmer; timer", "2031-03-03"],
        ["Aurora Minor", "red", "£20", "25", "dimmer", "2031-04-01"],
        ["Corvus", "blue", "£15", "60", "timer", "2031-03-20"],
        ["Draco", "green", "£60", "15", "remote; timer", "2031-05-09"],
    ],
)
SPECS = {"query": ActionSpec(queries=True), "offer": ActionSpec(acts_on_row=True, row_columns=["name"])}
EXTRACTOR = MentionExtractor(KB, Ontology(KB.schema, specs=SPECS))


def span(text):
    """'lt price 30' is a reading, 'a/b' two equally likely ones, and 'or ...' follows an 'or'."""
    options = [[*each.split(" ", 2), "", ""] for each in text.removeprefix("or ").split("/")]
    readings = (
        Reading(
            role,
            column,
            tuple(filter(None, value.partition("..")[0].split("|"))),
            value.partition("..")[2],
            False,
            1 / len(options),
        )
        for role, column, value, *_ in options
    )
    return Span(text, 0, 1, tuple(readings), text.startswith("or "))


def after(*messages):
    """Each is its spans, after any 'act:text'. The bot owns up, or else queries and offers a row."""
    state = update(DialogueState(EXTRACTOR), Step(START))
    for spans in messages:
        (act, text), spans = (
            (spans[0].split(":"), spans[1:]) if ":" in spans[0] else (("search", "zzz"), spans)
        )
        state = update(state, Step(UserTurn(text, parse=Parse(act, 1.0, tuple(map(span, spans))))))
        if doubt := state.understanding.doubt:
            state = update(state, Step(BotTurn(doubt.kind)))
        elif state.request.edits:
            state = update(state, Step(BotTurn("query", query=state.wanted(None))))
            for row in state.results.rows[:1]:
                state = update(state, Step(BotTurn("offer", row=row.id)))
    return state


@pytest.mark.parametrize(
    ("messages", "words"),
    [
        ([["eq colour red", "or eq colour blue", "lt price 30"]], "red or blue, under £30"),
        ([["eq colour red"], ["eq colour blue"]], "blue"),
        ([["eq colour red"], ["also colour blue"]], "red or blue"),
        ([["ne colour red"], ["ne colour blue"]], "not red or blue"),
        ([["eq colour red"], ["ne colour red"]], "not red"),
        ([["gt price 10"], ["lt price 30"], ["lte price 50"]], "over £10, at most £50"),
        ([["gt price 40"], ["lt price 30"]], "under £30"),
        ([["lt price 30"], ["eq * 50"]], "under £50"),
        ([["eq colour red", "lt price 30"], ["any colour"]], "under £30"),
        ([["eq colour red"], ["afresh", "gt watts 30"]], "watts over 30"),
        ([["eq colour red"], ["less price"]], "red, under £30"),
        ([["low price"]], "at most £30, lowest price first"),
        ([["near price 20"]], "at least £17, at most £23"),
        ([["eq extras dimmer"], ["eq extras timer"]], "with dimmer and timer"),
        ([["eq extras dimmer"], ["search:a timer instead", "eq extras timer"]], "with timer"),
        ([["eq extras dimmer", "or eq extras remote"]], "with dimmer or remote"),
        ([["eq extras dimmer", "eq extras timer"], ["any extras dimmer"]], "with timer"),
        ([["gt due 2031-03-01..2031-03-31"]], "due after 2031-03-31"),
        ([["eq colour red", "wish"], ["accept:yes"]], "red"),
        ([["lt price 30", "unknown colour"], ["eq colour blue"]], "under £30, blue"),
        ([["eq colour red", "lt price 35/lt watts 35"], ["ask:watts", "ask watts"]], "red, watts under 35"),
        ([["lt price 35/lt watts 35"], ["pick:the first", "place  1"]], "under £35"),
    ],
)
def test_the_query_after(messages, words):
    assert query_in_words(after(*messages).results.query, KB) == words


@pytest.mark.parametrize(
    "spans",
    [
        ["eq colour red", "or lt price 20"],
        ["lt price 20", "or gt price 50"],
        ["ne due 2031-03-01..2031-03-31"],
        ["eq * 7"],
        ["eq colour red", "wish"],
    ],
)
def test_what_no_query_can_say_is_owned_up_to(spans):
    state = after(spans)
    assert (state.owned_up.doubt.kind, state.results.query) == ("utter_kb_cannot_use", None)


def test_part_of_two_names_is_asked_about_and_the_answer_completes_the_question():
    question = ["ask:zzz", "ask price", "eq name Aurora Major|Aurora Minor"]
    assert [each.label for each in after(question).owned_up.doubt.choices] == ["Aurora Major", "Aurora Minor"]
    state = after(question, ["pick:the minor one", "eq name Aurora Minor"])
    assert (state.understanding.act, state.understanding.asked, state.focus.row.id) == (
        "ask",
        ("price",),
        "Aurora Minor",
    )


def test_an_unknown_name_leaves_no_row_in_focus():
    assert after(["eq colour red"], ["accept:zzz", "unknown name"]).focus.row is None


READINGS = st.sampled_from(
    [f"{role} colour {value}" for role in ("eq", "ne", "also") for value in ("red", "blue")]
    + [f"{role} price {value}" for role in ("lt", "gte", "eq", "near") for value in (15, 30)]
    + [f"{role} extras timer" for role in ("eq", "ne", "any")]
    + ["any price", "less price", "max watts", "high price", "afresh", "wish"]
)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    st.lists(READINGS, max_size=5),
    st.sampled_from(["eq colour green", "lt price 16", "gt price 59", "eq extras remote"]),
)
def test_the_latest_constraint_holds_and_no_earlier_one_on_its_column_contradicts_it(earlier, latest):
    column = latest.split()[1]
    alone = after([latest]).results.rows
    assert set(after(*([each] for each in earlier), [latest]).results.rows) <= set(alone)
    same = [
        [each]
        for each in earlier
        if each.startswith(("eq", "near")) and column in each and column != "extras"
    ]
    assert after(*same, [latest]).results.rows == alone


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.lists(READINGS, min_size=1, max_size=3), min_size=1, max_size=3))
def test_every_query_survives_the_tracker(messages):
    query = after(*messages).wanted(None)
    assert Query.parse(query.as_mapping()).keys == query.keys
