"""Queries that take a value from a slot, and the bots in which `scope:` is refused."""

import pytest
from rasa.shared.core.events import SlotSet

from rasa_kbmem.project.check import check_project
from tests.bots import ANY_SLOT, Bot, small_bot, story, train

ORDERS = """
    number,customer,status
    A-101,u1,shipped
    A-102,u2,packing
    A-103,u3,returned
    A-104,u4,delivered
    """
RESPONSES = {"utter_status": "{kb_number} is {kb_status}.", "utter_default": "Pardon?"}
SCOPE = {"name": "rasa_kbmem.KBMemPolicy", "scope": {"customer": "user_id"}}


def order_bot(folder, stories=None, slot=ANY_SLOT, **options):
    stories = stories or [
        story("where is my order", "utter_kb_query", {"kbmem_row": "A-101"}, "utter_status")
    ]
    domain = {"slots": {"user_id": slot}, "entities": ["user"]} | options.pop("domain", {})
    return small_bot(folder, stories, RESPONSES, ORDERS, domain=domain, **options)


def reply_to(bot, user, message):
    bot.chat("/session_start")
    tracker = bot.tracker()
    tracker.update(SlotSet("user_id", user))
    bot.run(bot.agent.tracker_store.save(tracker))
    return bot.last(message, sender=bot.sender)


@pytest.mark.parametrize("is_spelled_out", [False, True])
def test_a_query_takes_the_slots_value_and_never_one_from_training(tmp_path, is_spelled_out):
    stories = [
        story(
            {"slot_was_set": [{"user_id": user}]},
            "where is my order",
            {"kbmem_query": {"customer": {"slot": "user_id"} if is_spelled_out else user}},
            "utter_kb_query",
            {"kbmem_row": number},
            "utter_status",
        )
        for user, number in [("u1", "A-101"), ("u2", "A-102")]
    ]
    bot = Bot(train(order_bot(tmp_path, stories)))
    assert reply_to(bot, "u4", "where is my order") == "A-104 is delivered."
    assert bot.tracker().get_slot("kbmem_query") == {"customer": "u4"}
    assert reply_to(bot, None, "where is my order") == "Pardon?"
    assert "A-101" not in reply_to(bot, "u4", "where is my order u1")


def test_a_scope_follows_its_slot_in_a_file(tmp_path):
    bot = Bot(train(order_bot(tmp_path, policies=[SCOPE])))
    replies = [reply_to(bot, user, "where is my order") for user in ("u3", "u4", None)]
    assert replies == ["A-103 is returned.", "A-104 is delivered.", "Pardon?"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (
            {"slot": {"type": "any", "mappings": [{"type": "from_entity", "entity": "user"}]}},
            "could pass for",
        ),
        ({"slot": {"type": "any", "mappings": [{"type": "from_text"}]}}, "a message can fill (from_text)"),
        ({"policies": [SCOPE | {"scope": {"customer": "userid"}}]}, "not a slot of yours"),
        ({"policies": [SCOPE | {"name": "rasa_kbmem.HMNPolicy"}]}, "remember rows from training"),
        ({"policies": [SCOPE | {"architecture": "memn2n"}]}, "remember rows from training"),
        ({"policies": [SCOPE | {"embed_knowledge_base": True}]}, "all users' rows in the model"),
        ({"domain": {"actions": ["action_kb_query"]}}, "cannot hold for action_kb_query"),
        ({"pipeline": [{"name": "rasa_kbmem.KBEntityFeaturizer", "knowledge_base": "./kb.csv"}]}, "the same"),
    ],
)
def test_a_scope_that_could_not_hold_is_refused(tmp_path, options, message):
    findings = check_project(order_bot(tmp_path, **{"policies": [SCOPE]} | options))
    assert message in "".join(each.text for each in findings if each.level == "error")
