import json
import os

import pytest

from rasa_kbmem.cli import main
from tests.bots import DATA, Bot, inside, needs_data, train, write

BOOKS = """\
    Reading list;;;
    Title;Genre;Pages;Price
    The Salt Road;Travel;320;12,50
    Night Ferry;Crime;280;8,99
    A Cold Key;Crime;410;9,99
    Up the Orinoco;Travel;150;
    Nine Bells;Crime;199;7,00
    """


def started(tmp_path, kb, *options):
    assert main(["init", "--kb", str(kb), *options, "--out", str(tmp_path / "bot")]) == 0
    assert main(["check", str(tmp_path / "bot")]) == 0
    return Bot(train(tmp_path / "bot"))


def test_init_makes_a_working_bot_from_a_spreadsheet(tmp_path):
    bot = started(tmp_path, write(tmp_path, {"books.csv": BOOKS}) / "books.csv")
    assert bot.chat("find me a crime book", "no", "what is its price?", "find me pages under 200") == [
        "How about Night Ferry?",
        "How about A Cold Key?",
        "The price of A Cold Key is 9,99.",
        "How about Nine Bells?",
    ]


TENTS = """\
    Tent,Shape,Sleeps,Price,Porch
    Curlew,dome,2,120,no
    Dunlin,dome,3,260,yes
    Egret,tunnel,4,410,yes
    Fulmar,tunnel,2,180,no
    Gannet,dome,5,340,no
    """


@pytest.fixture(scope="module")
def tents(tmp_path_factory):
    folder = write(tmp_path_factory.mktemp("tents"), {"tents.csv": TENTS})
    os.environ["TENTS"] = str(folder / "tents.csv")
    return started(folder, "$TENTS")


def test_a_database_gives_the_replies_that_the_csv_does(tents, database, monkeypatch):
    _, *rows = (line.split(",") for line in TENTS.split())
    database.drop("tents")
    columns = "id INT PRIMARY KEY, tent VARCHAR(9), shape VARCHAR(9), sleeps INT, price INT, porch BOOLEAN"
    database.create("tents", columns, [(at, *row[:-1], row[-1] == "yes") for at, row in enumerate(rows)])
    messages = [
        *(
            "a dome with no porch",
            "something else",
            "any more?",
            "start over, list those that sleep 3 or more",
        ),
        *("the second one", "is it a dome?", "something cheaper", "how many tunnels are there?"),
        *(
            "start over, the average price?",
            "which is cheaper, Egret or Fulmar?",
            "a teepee",
            "tell me about dunlin",
        ),
    ]
    expected = tents.chat(*messages)
    monkeypatch.setenv("TENTS", database.url)
    assert Bot(tents.model).chat(*messages) == expected
    assert expected[:2] == ["How about Curlew?", "How about Gannet?"]


@pytest.mark.parametrize(
    ("messages", "query"),
    [
        (["a dome with a porch"], {"shape": "dome", "porch": "true"}),
        (["I need a tunnel without a porch"], {"shape": "tunnel", "porch": "false"}),
        (["find me a dome", "or a tunnel instead"], {"shape": "tunnel"}),
        (["find me a dome", "OK, new topic. One with a porch"], {"porch": "true"}),
        (["one that sleeps 4+"], {"sleeps": {"gte": 4}}),
        (["any tunnel will do"], {"shape": "tunnel"}),
        (["a dome for less than 300"], {"shape": "dome", "price": {"lt": 300}}),
        (["find me price at most 200", "how about a tunnel"], {"shape": "tunnel", "price": {"lte": 200}}),
        (["find me one with a porch", "how about a tunnel"], {"shape": "tunnel", "porch": "true"}),
    ],
)
def test_a_started_bot_asks_for_all_that_the_user_wants_and_no_more(tents, messages, query):
    tents.chat(*messages)
    assert tents.tracker().get_slot("kbmem_query") == query


def test_a_started_bot_tells_a_question_from_a_wish(tents):
    assert tents.last("find me a dome", "does it have a porch?") == "No, Curlew is marked “porch: no”."


def test_a_started_bot_passes_its_own_test_stories(tents):
    with inside(tents.project):
        assert main(["evaluate"]) == 0
    report = json.loads((tents.project / "results" / "report.json").read_text())
    assert (report["mistakes"], report["dialogue_accuracy"]) == ([], 1.0)


@pytest.mark.parametrize(
    ("message", "reply"),
    [
        ("how many domes are there?", "I count 3 (dome)."),
        ("what is the total price of the tunnels?", "The total is 590 (tunnel)."),
        ("the average price?", "The average is 262 (anything)."),
        ("the cheapest with a porch", "How about Dunlin? Its price is 260."),
        ("the price and shape of egret", "The price of Egret is 410. Its shape is tunnel."),
    ],
)
def test_a_started_bot_computes_and_tells(tents, message, reply):
    assert tents.last(message) == reply


def test_init_makes_a_working_bot_from_one_column(tmp_path):
    bot = started(tmp_path, write(tmp_path, {"pets.csv": "Pet\nAxolotl\nGerbil\n"}) / "pets.csv")
    assert bot.chat("show me all", "the last one")[0].endswith(":\n1. Axolotl\n2. Gerbil")


@needs_data
def test_init_makes_a_working_bot_from_rasas_example(tmp_path):
    kb = DATA / "bots" / "knowledgebasebot" / "knowledge_base_data.json"
    bot = started(tmp_path, kb, "--tables", "restaurant", "hotel")
    replies = bot.chat("any italian restaurant?", "no", "what is its price range", "list hotels in Berlin")
    assert replies[1:3] == ["How about I due forni?", "The price range of I due forni is mid-range."]
    assert "\n1. Hilton" in replies[3]
