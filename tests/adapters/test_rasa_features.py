"""What stories can say, in a bot with no knowledge base."""

import pytest

from tests.bots import Bot, small_bot, story, train


def travel(role):
    return {"intent": "travel", "entities": [{"city": "Rome", "role": role}]}


def order(group):
    return {"intent": "order", "entities": [{"size": "big", "group": group}]}


def check(slot, value, reply):
    return story(
        {"intent": f"check_{slot}", "entities": [{slot: value}]},
        {"slot_was_set": [{slot: value}]},
        "utter_wait",
        "/go",
        reply,
    )


FORM = story("/sign_up", {"action": "name_form"}, {"active_loop": "name_form"})
FORM_END = story({"action": "name_form"}, {"active_loop": None}, "utter_signed")
STORIES = [
    story(travel("from"), "utter_leaving"),
    story(travel("to"), "utter_arriving"),
    story(order("1"), "utter_first"),
    story(order("2"), "utter_second"),
    check("member", True, "utter_member"),
    check("member", False, "utter_guest"),
    check("tier", "gold", "utter_gold"),
    check("tier", "basic", "utter_basic"),
    check("age", 9, "utter_child"),
    check("age", 80, "utter_senior"),
    story("/greet", "utter_menu", {"checkpoint": "menu"}),
    story({"checkpoint": "menu"}, {"or": [{"intent": "affirm"}, {"intent": "thanks"}]}, "utter_great"),
    story({"checkpoint": "menu"}, "/deny", "utter_pity"),
    [*FORM, *story({"active_loop": None}, "utter_signed")],
    [*FORM, *story("/why", "utter_because"), *FORM_END],
]
RULES = """\
    version: "3.1"
    rules:
    - rule: a retrieval intent
      steps:
      - intent: faq
      - action: utter_faq
    """


def from_entity(name, kind, **more):
    return {"type": kind, "mappings": [{"type": "from_entity", "entity": name}], **more}


@pytest.fixture(scope="module")
def bot(tmp_path_factory):
    domain = {
        "intents": ["faq", "inform", "unused"],
        "entities": [
            {"city": {"roles": ["from", "to"]}},
            {"size": {"groups": ["1", "2"]}},
            "member",
            "tier",
            "age",
            "name",
        ],
        "slots": {
            "member": from_entity("member", "bool"),
            "tier": from_entity("tier", "categorical", values=["gold", "basic"]),
            "age": from_entity("age", "float", min_value=0, max_value=100),
            "name": from_entity("name", "text", influence_conversation=False),
        },
        "forms": {"name_form": {"required_slots": ["name"]}},
    }
    responses = {
        "utter_ask_name": "Name?",
        "utter_faq": "We open at nine.",
        "utter_default": "Pardon?",
        "utter_menu": [{"text": "Ready?", "buttons": [{"title": "Yes", "payload": "/affirm"}]}],
    }
    policies = [
        {"name": "RulePolicy"},
        {"name": "rasa_kbmem.KBMemPolicy", "max_history": 5, "constrain_similarities": True},
    ]
    folder = tmp_path_factory.mktemp("features")
    return Bot(
        train(
            small_bot(
                folder, STORIES, responses, None, policies, domain=domain, files={"data/rules.yml": RULES}
            )
        )
    )


@pytest.mark.parametrize(
    ("messages", "expected"),
    [
        (['/check_member{"member": true}', "/go"], "utter_member"),
        (['/check_member{"member": false}', "/go"], "utter_guest"),
        (['/check_tier{"tier": "gold"}', "/go"], "utter_gold"),
        (['/check_tier{"tier": "basic"}', "/go"], "utter_basic"),
        (['/check_age{"age": 12}', "/go"], "utter_child"),
        (['/check_age{"age": 75}', "/go"], "utter_senior"),
        (["/greet", "/affirm"], "utter_great"),
        (["/greet", "/thanks"], "utter_great"),
        (["/greet", "/deny"], "utter_pity"),
        (["/greet", "/faq"], "We open at nine."),
        (["/greet", "/faq", "/deny"], "utter_pity"),
        (["/sign_up"], "Name?"),
        (["/sign_up", '/inform{"name": "Ada"}'], "utter_signed"),
        (["/sign_up", "/why"], "utter_because | Name?"),
        (["/sign_up", "/why", '/inform{"name": "Ada"}'], "utter_signed"),
        (["/greet", "/deny", "/back", "/affirm"], "utter_great"),
        (["/unused"], "Pardon?"),
        (["/deny"], "Pardon?"),
        (["/greet", "/restart", "/deny"], "Pardon?"),
        (["/greet", "/session_start", "/deny"], "Pardon?"),
    ],
)
def test_the_bot_replies(bot, messages, expected):
    assert bot.last(*messages) == expected


@pytest.mark.parametrize(
    ("intent", "entity", "expected"),
    [
        ("travel", {"entity": "city", "role": "from"}, "utter_leaving"),
        ("travel", {"entity": "city", "role": "to"}, "utter_arriving"),
        ("order", {"entity": "size", "group": "1"}, "utter_first"),
        ("order", {"entity": "size", "group": "2"}, "utter_second"),
    ],
)
def test_roles_and_groups_steer(bot, intent, entity, expected):
    from rasa.core.channels import CollectingOutputChannel, UserMessage

    parsed = {
        "text": f"/{intent}",
        "intent": {"name": intent, "confidence": 1.0},
        "entities": [entity | {"value": "x"}],
    }
    message = UserMessage(f"/{intent}", CollectingOutputChannel(), expected, parsed)
    assert [reply["text"] for reply in bot.run(bot.agent.handle_message(message))] == [expected]
