import asyncio
import csv
import json
from textwrap import dedent

import pytest
from rasa.utils.endpoints import EndpointConfig
from rasa_sdk.knowledge_base.storage import InMemoryKnowledgeBase

from rasa_kbmem.actions import ActionKBQuery
from rasa_kbmem.schema.query import Query
from tests import ferries
from tests.bots import Bot, configure, story, train, write
from tests.manual import blocks
from tests.servers import action_server
from tests.shop import KB, RESPONSES, STORIES, search, shop

ORDER = """
from rasa_sdk import Action


class Order(Action):
    def name(self):
        return "action_order"

    def run(self, dispatcher, tracker, domain):
        dispatcher.utter_message("Ordered {kbmem_row}, {kb_code}.".format(**tracker.slots))


class Tell(Action):
    def name(self):
        return "action_tell"

    def run(self, dispatcher, tracker, domain):
        dispatcher.utter_message(response="utter_code")
        return [{"event": "followup", "name": "utter_sold"}]
"""
ACTIONS = blocks("docs/knowledge-bases.md", "python")[0] + ORDER
HEADER, *ROWS = (line.split(",") for line in KB.split())
LAMPS = [{c: int(v) if v.isdigit() else v for c, v in zip(HEADER, row, strict=True) if v} for row in ROWS]


@pytest.fixture(scope="module")
def endpoint(tmp_path_factory):
    # Other spellings than the stories have, and many more rows than rasa_sdk's five.
    served = [{"id": at, **lamp, "colour": lamp["colour"].title()} for at, lamp in enumerate(LAMPS)]
    served += [
        {"id": 100 + n, "name": f"Star{n}", "colour": "blue", "price": 900 - n, "code": f"S{n}"}
        for n in range(300)
    ]
    folder = write(
        tmp_path_factory.mktemp("actions"),
        {"actions.py": ACTIONS, "lamps.json": json.dumps({"lamp": served})},
    )
    with action_server(folder) as server:
        yield EndpointConfig(f"{server.wait().url}/webhook")


def test_a_custom_action_gets_the_row_that_the_user_goes_back_to(endpoint, tmp_path):
    stories = [
        *STORIES,
        story(*search("red", "Borealis", "Aurora"), "order it", {"kbmem_row": "Aurora"}, "action_order"),
        story(
            *search("blue", "Draco", "Eridanus"),
            "actually, the first one",
            {"kbmem_row": "Draco"},
            "action_order",
        ),
    ]
    bot = Bot(train(shop(tmp_path, stories=stories)), action_endpoint=endpoint)
    assert (
        bot.last("a red lamp", "another one", "another one", "actually, the first one")
        == "Ordered Borealis, B-200."
    )
    assert bot.last("a green lamp", "another one", "order it") == "Ordered Fornax, F-600."


def test_rows_from_action_kb_query_are_read_as_the_policys_own(endpoint, tmp_path):
    def served(colour, *offers):
        turns = search(colour, *offers, action="action_kb_query")
        return [
            *turns[:3],
            {"kbmem_results": [lamp for lamp in LAMPS if lamp["colour"] == colour]},
            *turns[3:],
        ]

    stories = [
        story(*served("red", "Borealis", "Aurora"), "what is its code", "utter_code"),
        story(*served("blue", "Draco", "Eridanus"), "another one", "utter_no_more"),
        story(*served("green", "Gemini", "Fornax")),
        story(*served("purple"), "utter_none"),
    ]
    project = configure(shop(tmp_path, stories=stories, responses=RESPONSES), knowledge_base=None)
    bot = Bot(train(project), action_endpoint=endpoint)
    assert bot.chat("a red lamp", "what is its code") == ["Try Borealis for 20.", "The code is B-200."]
    assert bot.last("a blue lamp") == "Try Draco for 15."
    assert bot.last("a purple lamp") == "Nothing."


def test_action_kb_query_answers_every_kind_of_query(tmp_path):
    class Ferries(ActionKBQuery):
        def __init__(self):
            super().__init__(InMemoryKnowledgeBase(str(tmp_path / "kb.json")))

    rows = list(csv.DictReader(dedent(ferries.KB).strip().splitlines()))
    write(tmp_path, {"kb.json": json.dumps({"ferry": [{"id": at, **row} for at, row in enumerate(rows)]})})
    asked = {"port": ["Oban", "Hull"], "leaves": {"gt": "12:00"}, "extras": {"has": "kennels"}}
    results = asyncio.run(Ferries().search(Query.parse(asked | {"_order": {"fare": "desc"}, "_sum": "fare"})))
    assert ([row["name"] for row in results.whole_rows], results.number) == (["Fulmar", "Egret"], "€79")


def test_a_response_from_a_custom_action_is_about_the_row_in_focus(endpoint, tmp_path):
    stories = [*STORIES, story("reserve Draco", "action_tell"), story("reserve Fornax", "action_tell")]
    bot = Bot(train(shop(tmp_path, stories=stories)), action_endpoint=endpoint)
    assert bot.last("a red lamp", "reserve Eridanus") == "The code is E-500. | Sold: Eridanus."


def test_one_of_many_objects_may_lack_the_attribute(tmp_path):
    lamps = [{"id": n, "name": f"Star{n}", "colour": "blue" if n else "red"} for n in range(1_100)]
    path = write(tmp_path, {"lamps.json": json.dumps({"lamp": [*lamps, {"id": -1, "name": "Plain"}]})})

    class Lamps(ActionKBQuery):
        def __init__(self):
            super().__init__(InMemoryKnowledgeBase(str(path / "lamps.json")))

    assert asyncio.run(Lamps().search(Query.parse({"colour": "red"}))).count == 1
