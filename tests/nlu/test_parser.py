"""The request parser with its shipped weights, on tables that it was not trained on."""

from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rasa_kbmem.nlu.matcher import Matcher
from rasa_kbmem.nlu.parser.network import WEIGHTS
from rasa_kbmem.nlu.parser.parser import Parser, load_networks, store_encoder
from rasa_kbmem.ontology import Lexicon
from rasa_kbmem.parse import ENCODER, Parse
from rasa_kbmem.state.readings import THRESHOLDS
from tests.tables import kb_of

TODAY = date(2031, 3, 5)
HEADER = ["barge", "from", "to", "leaves", "day", "fare", "stars", "maker", "wifi"]
ROWS = [
    ["Old Moorhen", "York", "London", "07:30", "2031-03-03", "£30", "5", "Black & Decker", "yes"],
    ["Grey Wagtail", "London", "York", "13:00", "2031-03-11", "£650", "3", "Netherlands Boats", "no"],
    ["Water Vole", "Glasgow", "New York City", "19:00", "2031-03-20", "£900", "4", "Black & Decker", "no"],
    ["Little Grebe", "York", "Glasgow", "09:15", "2031-04-02", "£45", "2", "Tern", "yes"],
]


@pytest.fixture(scope="module")
def networks(tmp_path_factory):
    store_encoder(ENCODER, folder := tmp_path_factory.mktemp("encoder"))
    return load_networks(folder)


@pytest.fixture(scope="module")
def parser(networks):
    return Parser(networks, Matcher(kb_of(HEADER, ROWS, "barges"), Lexicon()))


@pytest.mark.parametrize(
    ("text", "act", "readings"),
    [
        ("from York to London", "search", ["eq from York", "eq to London"]),
        ("a service from Glasgow", "search", ["eq from Glasgow"]),
        ("to New York", "search", ["eq to New York City"]),
        ("a barge with 5 stars", "search", ["eq stars 5"]),
        ("Black and Decker under 700", "search", ["eq maker Black & Decker", "lt fare 700"]),
        ("after 12:00", "search", ["gt leaves 12:00"]),
        ("on 3 March at 7pm", "search", ["eq day 2031-03-03", "eq leaves 19:00"]),
        ("anything next week?", "search", ["eq day 2031-03-10"]),
        ("does Water Vole have wifi?", "ask", ["eq barge Water Vole", "yes wifi "]),
        ("the fare of the wagtail?", "ask", ["ask fare ", "eq barge Grey Wagtail"]),
        ("how many go to Londn", "count", ["eq to London"]),
        ("one that isn't from York", "search", ["ne from York"]),
        ("one with a sauna", "search", ["wish  "]),
        ("don't book it yet", "wait", []),
    ],
)
def test_readings(parser, text, act, readings):
    parse = parser.parse(text, TODAY)
    best = [span.best for span in parse.spans if span.best.probability >= THRESHOLDS.meant]
    assert (parse.act, [f"{each.role} {each.column} {each.value}" for each in best]) == (act, readings)


@pytest.mark.parametrize(
    "text",
    [
        "",
        " \n",
        "York " * 101,
        "x" * 3000,
        "给我找一条去伦敦的船",
        "Ich suche ein Boot nach York",
        "je cherche un bateau pour London",
        "quiero ir de York a Glasgow",
        "\ud800",
    ],
)
def test_an_empty_long_or_foreign_message_is_not_about_the_table(parser, text):
    assert parser.parse(text, TODAY).act == "other"


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.lists(
        st.sampled_from(["York", "to", "not", "or", "30", "7pm", "İ", ","]) | st.text(max_size=4), max_size=8
    )
)
def test_any_text_gives_ordered_spans_that_survive_the_tracker(parser, words):
    text = " ".join(words)
    parse = parser.parse(text, TODAY)
    assert [span.words for span in parse.spans] == [text[span.start : span.end] for span in parse.spans]
    assert [span.start for span in parse.spans] == sorted(span.start for span in parse.spans)
    assert Parse.from_json(parse.as_json()) == parse


def test_the_shipped_weights_are_at_most_10_mb():
    assert sum(path.stat().st_size for path in WEIGHTS.parent.glob("*.safetensors")) <= 10_000_000


@pytest.fixture(scope="module")
def rigs(networks):
    header = ["id", "rig", "colour", "price", "offshore"]
    rows = [
        [str(at * 40), name, "red", str(at * 90 + 5), "yes"]
        for at, name in enumerate(["Skua", "Tern", "Auk"])
    ]
    return Parser(networks, Matcher(kb_of(header, rows, "rigs"), Lexicon()))


@pytest.mark.parametrize(
    ("text", "reading"),
    [
        ("something red under 61", ("lt", "price")),
        ("the one with id 40", ("eq", "id")),
        ("an onshore rig", ("no", "offshore")),
        ("an offshore rig", ("yes", "offshore")),
    ],
)
def test_ids_and_opposites(rigs, text, reading):
    assert reading in [(span.best.role, span.best.column) for span in rigs.parse(text, TODAY).spans]
