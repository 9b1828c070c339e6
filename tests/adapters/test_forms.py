"""A form that acts on a row."""

import pytest

from tests.bots import Bot, story, train
from tests.shop import RESPONSES, STORIES, search, shop


def delivery(row):
    form = [{"kbmem_row": row}, {"action": "delivery_form"}, {"active_loop": "delivery_form"}]
    return [*form, {"active_loop": None}, "utter_sent"]


@pytest.fixture(scope="module")
def bot(tmp_path_factory):
    stories = [
        *STORIES,
        story(*search("red", "Borealis", "Aurora"), "send it to me", *delivery("Aurora")),
        story(*search("blue", "Draco", "Eridanus"), "send me the first one", *delivery("Draco")),
    ]
    asked = {"active_loop": "delivery_form", "requested_slot": "street"}
    domain = {
        "slots": {"street": {"type": "any", "mappings": [{"type": "from_text", "conditions": [asked]}]}},
        "forms": {"delivery_form": {"required_slots": ["street"]}},
    }
    responses = RESPONSES | {
        "utter_ask_street": "Where should {kb_name} go?",
        "utter_sent": "{kb_name} goes to {street}.",
    }
    project = shop(
        tmp_path_factory.mktemp("forms"),
        stories=stories,
        responses=responses,
        domain=domain,
        policies=[{"name": "RulePolicy"}, {"name": "rasa_kbmem.KBMemPolicy"}],
    )
    return Bot(train(project))


@pytest.mark.parametrize(
    ("request_", "name"), [("send it to me", "Fornax"), ("send me the first one", "Gemini")]
)
def test_the_form_gets_the_row_meant(bot, request_, name):
    replies = bot.chat("a green lamp", "another one", request_, "Mill Lane")
    assert replies[2:] == [f"Where should {name} go?", f"{name} goes to Mill Lane."]


def test_an_answer_that_names_another_row_does_not_change_it(bot):
    assert bot.last("a blue lamp", "send it to me", "Aurora Street") == "Draco goes to Aurora Street."
    assert bot.tracker().get_slot("kbmem_row") == "Draco"
