import pytest

from tests.bots import Bot, configure, stories_file, story, train, write
from tests.shop import STORIES, search, shop


@pytest.mark.parametrize("copies", [1, 60])
def test_nothing_found_is_never_said_when_something_was(tmp_path, copies):
    """Here only the word 'rare' seems to explain that reply. 60 copies make over 400 stories."""
    rare = story("a rare purple lamp", *search("purple")[1:], "utter_none")
    write(shop(tmp_path), {"more/stories.yml": stories_file(*[*STORIES, rare] * copies)})
    bot = Bot(train(configure(tmp_path, dialogues="more")))
    nodes = bot.agent.processor.graph_runner._instantiated_nodes.values()
    (model,) = (node._component.model for node in nodes if hasattr(node._component, "sessions"))
    assert "status:none" in model.mask.requires["utter_none"]
    assert bot.chat("a rare red lamp", "/restart", "a purple lamp") == [
        "Try Borealis for 20.",
        "",
        "Nothing.",
    ]


def test_memoization_is_overruled_when_its_reply_would_be_false(tmp_path):
    def asking(intent, colour, *rest):
        return story({"intent": intent, "entities": [{"colour": colour}]}, *search(colour, *rest)[1:])

    stories = [[*asking("want", "purple"), *story("utter_none")], asking("need", "red", "Borealis")]
    policies = [{"name": "MemoizationPolicy"}, {"name": "rasa_kbmem.KBMemPolicy"}]
    bot = Bot(train(shop(tmp_path, stories=stories, policies=policies, domain={"entities": ["colour"]})))
    assert bot.last('/want{"colour": "purple"}') == "Nothing."
    assert bot.last('/want{"colour": "blue"}').startswith("Try ")
