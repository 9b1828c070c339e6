"""Training says which of its own stories the policy gets wrong, and why."""

from rasa_kbmem.adapters.player import Player
from tests.bots import Bot, small_bot, stories_file, story, train

GREETING = story("/greet", "utter_hello")


def test_contradicting_stories_are_named_with_the_cause(tmp_path, caplog):
    train(small_bot(tmp_path, [GREETING, GREETING, GREETING, story("/greet", "utter_bye")]))
    failed, _, why = caplog.text.partition("The policy gets stories wrong")[2].partition("Why:")
    assert "story 'story 4': after 1 turns it goes on with 'utter_bye', and the policy with" in failed
    assert "story 1" not in failed
    assert "is the same up to there and goes on with 'utter_hello'" in why


def test_too_little_training_is_reported(tmp_path, caplog):
    stories = [story(f"/ask{n}", "utter_ok", "/go_on", f"utter_answer{n}") for n in range(30)]
    train(small_bot(tmp_path, stories, policies=[{"name": "rasa_kbmem.KBMemPolicy", "epochs": 1}]))
    assert "give the policy more `epochs:`" in caplog.text


def test_stories_that_are_learned_give_no_warning(tmp_path, caplog):
    caplog.set_level("INFO")
    train(small_bot(tmp_path, [GREETING, story("/bye", "utter_bye")]))
    assert "Learning from 2 dialogues" in caplog.text
    assert "gets stories wrong" not in caplog.text


def test_the_network_learns_a_thousand_intents_with_one_story_each(tmp_path):
    first, *others = (story(f"/ask{n}", f"utter_answer{n}") for n in range(1000))
    responses = {f"utter_answer{n}": f"answer {n}" for n in range(1000)}
    policies = [{"name": "rasa_kbmem.KBMemPolicy", "dialogues": "more"}]
    domain, files = {"intents": [f"ask{n}" for n in range(1, 1000)]}, {"more/s.yml": stories_file(*others)}
    player = Player(train(small_bot(tmp_path, [first], responses, None, policies, None, domain, files)))
    for n in range(0, 1000, 37):
        (done,) = player.chat(f"/ask{n}")  # one conversation, so each comes after another
        assert done.texts == [f"answer {n}"]
        (done,) = player.chat(f"/ask{n}", f"user {n}")
        unmasked = player.predictor(done.before)._run()["actions"][0]
        assert player.policy.model.ontology.actions[unmasked.argmax()] == done.action


def test_training_goes_on_until_a_rare_story_among_many_is_learned(tmp_path, caplog):
    common = [story("/greet", "utter_hello", f"/ask{n % 2}", f"utter_answer{n % 2}") for n in range(8000)]
    rare = story("/ask1", "utter_answer1", "/greet", "utter_again")
    policies = [{"name": "rasa_kbmem.KBMemPolicy", "dialogues": "more"}]
    project = small_bot(
        tmp_path, [*common[:2], rare], policies=policies, files={"more/s.yml": stories_file(*common)}
    )
    assert Bot(train(project)).last("/ask1", "/greet") == "utter_again"
    assert "gets stories wrong" not in caplog.text
