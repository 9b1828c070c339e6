"""Conditional responses on a row's values, and a tracker store that gives numbers back as floats."""

import json

import pytest
from rasa.shared.core.trackers import DialogueStateTracker

from tests.bots import Bot, small_bot, story, train

KB = """
    name,colour,price,dimmable,phone
    Aurora,red,€9,Y,0113 496 0001
    Borealis,red,€20.50,N,
    Corvus,blue,€45,,0113 496 0003
    """


def when(column, value, text):
    return {"condition": [{"type": "slot", "name": f"kb_{column}", "value": value}], "text": text}


RESPONSES = {
    "utter_offer": "Try {kb_name}.",
    "utter_dims": [when("dimmable", True, "Yes, it dims."), {"text": "No, it does not dim."}],
    "utter_price": [
        when("price", 9, "Only {kb_price}!"),
        when("price", 20.5, "A fair {kb_price}."),
        {"text": "It is {kb_price}."},
    ],
    "utter_phone": [when("phone", None, "It has no number."), {"text": "Call {kb_phone}."}],
    "utter_default": "Pardon?",
}
QUESTIONS = {"does {} dim": "utter_dims", "the price of {}": "utter_price", "the phone of {}": "utter_phone"}


@pytest.fixture(scope="module")
def bot(tmp_path_factory):
    stories = [
        story(text.format(name), action)
        for text, action in QUESTIONS.items()
        for name in ("Aurora", "Borealis")
    ]
    search = [
        "a red lamp",
        {"kbmem_query": {"colour": "red"}},
        "utter_kb_query",
        {"kb_name": "Aurora"},
        "utter_offer",
    ]
    stories.append(story(*search, "another one", {"kb_name": "Borealis"}, "utter_offer"))
    return Bot(train(small_bot(tmp_path_factory.mktemp("conditions"), stories, RESPONSES, KB)))


@pytest.mark.parametrize(
    ("question", "replies"),
    [
        ("does {} dim", ["Yes, it dims.", "No, it does not dim.", "Pardon?"]),
        ("the price of {}", ["Only €9!", "A fair €20.50.", "It is €45."]),
        ("the phone of {}", ["Call 0113 496 0001.", "It has no number.", "Call 0113 496 0003."]),
    ],
)
def test_a_condition_tests_the_value_and_the_cell_is_spoken_as_written(bot, question, replies):
    names = ["Aurora", "Aurora", "Borealis", "Corvus"]
    assert bot.chat(*map(question.format, names)) == [replies[0], *replies]


def test_a_conversation_goes_on_where_every_number_comes_back_as_a_float(bot):
    bot.chat("a red lamp")
    events = json.loads(json.dumps([event.as_dict() for event in bot.tracker().events]), parse_int=float)
    bot.run(
        bot.agent.tracker_store.save(DialogueStateTracker.from_dict("floats", events, bot.agent.domain.slots))
    )
    assert bot.chat("another one", "the price of Borealis", sender="floats") == [
        "Try Borealis.",
        "A fair €20.50.",
    ]
