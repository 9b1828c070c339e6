"""The parser in a bot that has no featurizer, and whose stories give some words a meaning."""

import time
from datetime import datetime
from itertools import product

import pytest
from rasa.shared.core.events import ActionExecuted, UserUttered
from rasa.shared.core.trackers import DialogueStateTracker

from tests import shop as lamps
from tests.bots import Bot, configure, small_bot, stories_file, story, train, training_error

KB = """
name,colour,price,seats,free
Alder,red,15,2,2031-03-03
Birch,red,25,4,2031-03-04
Cedar,blue,18,6,2031-03-10
Damson,blue,60,8,2031-03-12
Elder,green,45,4,2031-04-01
"""


def search(text, query, name):
    return story(text, {"kbmem_query": query}, "utter_kb_query", {"kb_name": name}, "utter_offer")


def project(folder):
    stories = [
        search("a red van", {"colour": "red"}, "Alder"),
        search("a blue van", {"colour": "blue"}, "Cedar"),
        search("a cheap van", {"price": {"lt": 20}}, "Alder"),
        search("a roomy van", {"seats": {"gte": 7}}, "Damson"),
        search("a van for 5", {"seats": {"gte": 5}}, "Cedar"),
    ]
    return small_bot(
        folder, stories, {"utter_offer": "Try {kb_name}.", "utter_default": "Sorry."}, KB, parses=True
    )


@pytest.fixture(scope="module")
def bot(tmp_path_factory):
    return Bot(train(project(tmp_path_factory.mktemp("vans"))))


@pytest.mark.parametrize(
    ("message", "query"),
    [
        ("any colour but red", {"colour": {"ne": "red"}}),
        ("I'd like something cheap that isn't red", {"colour": {"ne": "red"}, "price": {"lt": 20}}),
        ("blue or green, and roomy", {"colour": ["blue", "green"], "seats": {"gte": 7}}),
        ("I need one for 3, not blue", {"colour": {"ne": "blue"}, "seats": {"gte": 3}}),
    ],
)
def test_stories_overrule_the_parser_and_it_adds_the_rest(bot, message, query):
    bot.chat(message)
    assert bot.tracker().get_slot("kbmem_query") == query


def test_with_no_reply_that_owns_up_it_falls_back(bot):
    assert bot.last("a red van with air conditioning") == "Sorry."


def test_the_parse_goes_on_the_tracker(bot):
    bot.chat("any colour but red")
    (span,) = bot.tracker().latest_message.parse_data["kbmem_parse"]["spans"]
    assert (span["words"], span["readings"][0]["role"]) == ("red", "ne")


def test_a_date_counts_from_the_messages_own_timestamp(bot):
    sent = time.mktime(datetime(2031, 3, 3, 12).timetuple())
    events = [ActionExecuted("action_listen"), UserUttered("a van that is free tomorrow", timestamp=sent)]
    tracker = DialogueStateTracker.from_events("later", events, bot.agent.domain.slots)
    bot.agent.processor.predict_next_with_tracker(tracker)
    assert tracker.get_slot("kbmem_query") == {"free": "2031-03-04"}


def test_a_folder_that_is_not_the_encoder_is_one_clear_error(tmp_path):
    assert "has no model.safetensors" in training_error(configure(project(tmp_path), encoder="data"))


def test_with_many_stories_a_conversation_is_parsed_only_once_it_has_a_new_word(tmp_path):
    openings = product(
        ["hi", "hello", "hey", "well", "so", "ok"],
        ["i want", "i need", "show me", "get me"],
        ["today", "please", "now", "thanks"],
    )
    wordy = [
        story(f"{hello} {verb} a {colour} lamp {end}", *lamps.search(colour, name)[1:])
        for hello, verb, end in openings
        for colour, name in (("red", "Borealis"), ("blue", "Draco"))
    ]
    policies = [{"name": "rasa_kbmem.KBMemPolicy", "dialogues": "more"}]
    bot = Bot(
        train(
            lamps.shop(tmp_path, policies=policies, files={"more/s.yml": stories_file(*wordy)}, parses=True)
        )
    )
    assert bot.last("show me a red lamp") == "Try Borealis for 20."
    assert "kbmem_parse" not in bot.tracker().latest_message.parse_data
    assert bot.last("with a price over 25", sender=bot.sender) == "Try Aurora for 30."
    assert bot.tracker().get_slot("kbmem_query") == {"colour": "red", "price": {"gt": 25}}
