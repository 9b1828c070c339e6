"""What `evaluate` counts as right comes from the story and the knowledge base."""

import json

import pytest
from sacrebleu import corpus_bleu

from rasa_kbmem.evaluation.evaluate import evaluate
from rasa_kbmem.evaluation.metrics import bleu
from tests.bots import stories_file, story, write
from tests.shop import STORIES, search


def evaluated(model, folder, *turns):
    report = evaluate(
        model, write(folder, {"stories.yml": stories_file(story(*turns))}) / "stories.yml", folder
    )
    return report, [json.loads(line) for line in (folder / "replies.jsonl").read_text().splitlines()]


def test_a_follow_up_is_about_the_row_that_the_story_set(shop_model, tmp_path):
    report, replies = evaluated(
        shop_model, tmp_path, *search("red", "Borealis"), "what is its code", "utter_code"
    )
    assert (report["open_values"], report["value_accuracy"]) == (0, 1.0)
    assert replies[-1] == {
        "file": str(tmp_path / "stories.yml"),
        "story": "story 1",
        "expected": "The code is B-200.",
        "predicted": "The code is B-200.",
        "predicted_query": None,
    }


def test_values_that_the_story_leaves_open_are_counted_and_not_scored(shop_model, tmp_path):
    turns = "a red lamp", "utter_kb_query", "utter_offer", "what is the code of Corvus", "utter_code"
    report, replies = evaluated(shop_model, tmp_path, *turns)
    assert (report["open_values"], report["value_accuracy"], report["action_accuracy"]) == (4, None, 1.0)
    assert replies[-1]["expected"] == "The code is {kb_code}."


def test_a_row_that_the_story_names_gives_the_other_values(shop_model, tmp_path):
    report, _ = evaluated(shop_model, tmp_path, *search("red", "Aurora"))
    assert [(m["expected"], m["predicted"]) for m in report["mistakes"]] == [
        ("Try Aurora for 30.", "Try Borealis for 20.")
    ]


def test_bleu_counts_a_value_with_underscores_as_one_word():
    # Of the four words, one is wrong, and so is the only run of four.
    assert bleu(["go to the palo_alto_cafe"], ["go to the palo_alto_garage"]) < 60
    assert round(bleu(["go to the palo_alto_cafe"], ["Go to the palo_alto_cafe"])) == 100


def test_bleu_is_sacrebleus_own_where_replies_repeat():
    said = ["go to the north gate now", "there is none", "go to the north gate now", "it is at 5 pm"]
    told = ["go to the south gate now", "there is none", "go to the south gate now", "it is at 6 pm today"]
    assert bleu(said, told) == pytest.approx(corpus_bleu(said, [told], tokenize="none").score)


def test_batches_give_what_single_predictions_do(shop_model, tmp_path):
    stories = [*STORIES, story(*search("red", "Aurora"), "i will buy it", "utter_code")]
    reports = [
        evaluate(shop_model, write(tmp_path, {"s.yml": stories_file(*stories * times)}) / "s.yml", tmp_path)
        for times in (1, 20)  # so few stories are all timed, one prediction at a time
    ]
    assert reports[1]["per_dialogue"] == {
        name: 20 * each for name, each in reports[0]["per_dialogue"].items()
    }
    assert 0 < reports[0]["wrong_rate"] < 1
