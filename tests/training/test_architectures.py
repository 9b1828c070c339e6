"""Every architecture learns a few stories, is stored, and chats in Rasa."""

import io

import pytest

from rasa_kbmem.evaluation.explain import explain_chat
from tests.bots import Bot, story, train
from tests.shop import RESPONSES, STORIES, shop

WRITING = RESPONSES | {"utter_kb_text": "{kbmem_text}"}
CHAT = {"a red lamp": "Try Borealis for 20.", "another one": "Try Aurora for 30."}


def attention_shown(model):
    shown = io.StringIO()
    explain_chat(model, io.StringIO("a red lamp\n/stop\nunread\n"), shown)
    return shown.getvalue()


@pytest.mark.parametrize("match_type", [False, True])
@pytest.mark.parametrize("architecture", ["memn2n", "kb_memn2n"])
def test_a_published_selection_model(tmp_path, architecture, match_type):
    policy = {
        "name": "rasa_kbmem.KBMemPolicy",
        "architecture": architecture,
        "match_type": match_type,
        "epochs": 60,
    }
    model = train(shop(tmp_path, policies=[policy]))
    assert Bot(model).chat(*CHAT) == list(CHAT.values())
    shown = attention_shown(model)
    assert "hop 3" in shown and ("Attention over entities" in shown) == (architecture == "kb_memn2n")


@pytest.mark.parametrize("architecture", ["hmn", "hmn_cfo", "mem2seq", "seq2seq", "seq2seq_attention"])
def test_a_published_generator(tmp_path, architecture):
    policy = {"name": "rasa_kbmem.HMNPolicy", "architecture": architecture, "epochs": 30, "width": 48}
    model = train(shop(tmp_path, responses=WRITING, policies=[policy]))
    assert Bot(model).chat(*CHAT) == list(CHAT.values())
    assert ">> Try Borealis for 20." in attention_shown(model)


ODD = "Use {braces}, {{two}} and a[0] or 10[1] as they are."
RULES = {"version": "3.1", "rules": [{"rule": "help", "steps": story("/help", "utter_help")}]}


@pytest.fixture(scope="module")
def generator(tmp_path_factory):
    form = story("/sign_up", {"action": "name_form"}, {"active_loop": "name_form"})
    domain = {
        "intents": ["help", "sign_up", "inform"],
        "entities": ["who"],
        "slots": {"who": {"type": "any", "mappings": [{"type": "from_entity", "entity": "who"}]}},
        "forms": {"name_form": {"required_slots": ["who"]}},
    }
    project = shop(
        tmp_path_factory.mktemp("generator"),
        stories=[*STORIES, story("how do i write it", {"bot": ODD})],
        responses=WRITING | {"utter_help": "I sell lamps.", "utter_ask_who": "Name?"},
        policies=[{"name": "RulePolicy"}, {"name": "rasa_kbmem.HMNPolicy"}],
        domain=domain,
        files={"data/rules.yml": RULES | {"rules": [*RULES["rules"], {"rule": "form", "steps": form}]}},
    )
    return Bot(train(project))


def test_the_default_generator_queries_and_speaks_of_a_new_row(generator):
    with (generator.project / "kb.csv").open("a") as file:
        file.write("Hydra,teal,9,H-8\nIndus,teal,7,I-9\n")
    replies = generator.chat("a teal lamp", "another one", "what is its code")
    assert replies == ["Try Indus for 7.", "Try Hydra for 9.", "The code is H-8."]


def test_generated_text_reaches_the_user_as_it_is(generator):
    assert generator.last("how do i write it") == ODD


def test_the_generator_yields_to_rules_and_forms(generator):
    replies = generator.chat("a red lamp", "/help", "another one", "/sign_up")
    assert replies[1:] == ["I sell lamps.", "Try Aurora for 30.", "Name?"]
