"""Values are right whichever policy wins the turn."""

import pytest

from tests.bots import Bot, small_bot, story, train
from tests.shop import KB, RESPONSES, STORIES

RULES = """\
    version: "3.1"
    rules:
    - rule: the code
      steps:
      - intent: code
      - action: utter_code_by_rule
    - rule: a query that only a rule makes
      steps:
      - intent: anything
      - action: utter_kb_query
      - action: utter_offer
    """
VERBATIM = story(
    "/red", {"kbmem_query": {"colour": "red"}}, "utter_kb_query", {"kb_name": "Borealis"}, "utter_offer"
)
VERBATIM += story("/more", {"kb_name": "Aurora"}, "utter_offer")


@pytest.fixture(scope="module")
def bot(tmp_path_factory):
    policies = [{"name": "MemoizationPolicy"}, {"name": "RulePolicy"}, {"name": "rasa_kbmem.KBMemPolicy"}]
    responses = RESPONSES | {"utter_code_by_rule": "Code {kb_code}.", "utter_default": "Pardon?"}
    project = small_bot(
        tmp_path_factory.mktemp("rivals"),
        [*STORIES, VERBATIM],
        responses,
        KB,
        policies,
        domain={"intents": ["code", "anything"], "entities": ["colour"]},
        files={"data/rules.yml": RULES},
    )
    return Bot(train(project))


def winners(bot):
    events = bot.tracker().events
    return {event.action_name: event.policy for event in events if event.type_name == "action"}


def test_memoization_on_a_verbatim_story(bot):
    assert bot.chat("/red", "/more") == ["Try Borealis for 20.", "Try Aurora for 30."]
    assert winners(bot)["utter_offer"] == winners(bot)["utter_kb_query"] == "MemoizationPolicy"


def test_a_rule_that_utters_a_value(bot):
    assert bot.last("a blue lamp", "another one", "/code") == "Code E-500."
    assert winners(bot)["utter_code_by_rule"] == "RulePolicy"


def test_a_rule_that_queries(bot):
    assert bot.last('/anything{"colour": "blue"}') == "Try Draco for 15."


@pytest.mark.parametrize("before", [[], ["a green lamp"]])
def test_a_rule_whose_value_is_missing_falls_back(bot, before):
    assert bot.last(*before, "/code") == "Pardon?"


@pytest.mark.parametrize("opening", ["/red", "a red lamp"])
def test_values_are_filled_in_when_ted_wins(tmp_path, opening):
    ted = {"name": "TEDPolicy", "epochs": 120, "entity_recognition": False, "priority": 2}
    ted |= {"ranking_length": 1, "renormalize_confidences": True}  # so it is always sure
    policies, told = [ted, {"name": "rasa_kbmem.KBMemPolicy"}], [story(opening) + VERBATIM[1:5]]
    pipeline = [{"name": "WhitespaceTokenizer"}, {"name": "CountVectorsFeaturizer"}]
    files = {"data/nlu.yml": {"nlu": [{"intent": "red", "examples": "- red"}]}}
    bot = Bot(train(small_bot(tmp_path, told, RESPONSES, KB, policies, pipeline, files=files)))
    reply = bot.last(opening)
    assert winners(bot)["utter_offer"] == "TEDPolicy"
    assert reply in [
        f"Try {name} for {price}." for name, _, price, _ in (row.split(",") for row in KB.split())
    ]
