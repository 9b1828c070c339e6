"""Right, owned up and wrong are told apart, with the story's history and with the bot's own."""

import json

import pytest

from rasa_kbmem.cli import main
from tests.bots import small_bot, stories_file, story, train, write
from tests.shop import KB, RESPONSES, STORIES, search

BUYING = story(*search("blue", "Draco"), "order it", {"kbmem_row": "Draco"}, "action_order")
BUYING += story({"slot_was_set": [{"is_paid": True}]}, "utter_sold")
UNPAID = story(*search("green", "Gemini"), "order it", {"kbmem_row": "Gemini"}, "action_order", "utter_none")
TESTS = {
    "owned_up": story("zzyzx qwfp", "utter_none"),
    "action": story(*search("red", "Borealis"), "i will buy it", "utter_code"),
    "query": story(
        "a red lamp", {"kbmem_query": {"colour": "blue"}}, "utter_kb_query", {"checkpoint": "cut"}
    ),
    "value": story(*search("red", "Aurora")),
    "custom_action": story(*search("blue", "Draco"), "order it", "utter_code", {"checkpoint": "cut"}),
}


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    domain = {"slots": {"is_paid": {"type": "bool", "mappings": [{"type": "custom"}]}}}
    folder = tmp_path_factory.mktemp("mistakes")
    return train(small_bot(folder, [*STORIES, BUYING, UNPAID], RESPONSES, KB, domain=domain))


def run(model, folder, stories, *flags):
    path = write(folder, {"stories.yml": stories_file(*stories)}) / "stories.yml"
    status = main(["evaluate", f"--model={model}", f"--stories={path}", f"--out={folder}", *flags])
    return status, json.loads((folder / "report.json").read_text())


def test_the_worst_kinds_come_first_each_with_its_reason(model, tmp_path, capsys):
    status, report = run(model, tmp_path, TESTS.values())
    assert [(each["kind"], each["reason"]) for each in report["mistakes"][:4]] == [
        ("custom_action", "It took action_order, not utter_code."),
        ("value", "The name is Borealis, and should be Aurora."),
        ("query", "The query has colour=red, and lacks colour=blue."),
        ("action", "It took utter_sold, not utter_code."),
    ]
    assert report["mistakes"][-1]["kind"] == "owned_up" and status == 0
    shares = [
        report[name] * report["responses"] for name in ("response_accuracy", "owned_up_rate", "wrong_rate")
    ]
    assert shares == pytest.approx([5, 1, 4])
    printed = capsys.readouterr().out
    assert (
        printed.index("Ran the wrong action")
        < printed.index("user: order it")
        < printed.index("Said a wrong")
    )


@pytest.mark.parametrize(("least", "status"), [("50", 0), ("0.5", 0), ("51", 1), ("0.51", 1), ("1%", 0)])
def test_fail_under_sets_the_exit_status(model, tmp_path, least, status):
    assert run(model, tmp_path, [TESTS["value"]], "--fail-under", least)[0] == status


def test_a_live_bot_goes_on_from_its_own_reply(model, tmp_path):
    told = [TESTS["value"] + story("what is its code", "utter_code")]
    assert [each["predicted"] for each in run(model, tmp_path, told)[1]["mistakes"]] == [
        "Try Borealis for 20."
    ]
    first, second = run(model, tmp_path, told, "--live")[1]["mistakes"]
    assert (first["follows_another"], second["follows_another"]) == (False, True)
    assert second["after"][-2:] == ["bot: Try Borealis for 20.", "user: what is its code"]
    assert (second["expected"], second["predicted"]) == ("The code is A-100.", "The code is B-200.")


def test_a_live_bot_plays_its_own_stories_and_takes_a_custom_actions_slots_from_them(model, tmp_path):
    report = run(model, tmp_path, [*STORIES, BUYING, UNPAID], "--live")[1]
    assert (report["live"], report["dialogue_accuracy"], report["mistakes"]) == (True, 1.0, [])


def test_a_live_bot_that_owns_up_is_not_also_wrong_for_the_rest_of_the_turn(model, tmp_path):
    report = run(model, tmp_path, [story("zzyzx qwfp", *search("red", "Borealis")[1:])], "--live")[1]
    assert (report["owned_up_rate"], report["wrong_rate"]) == (1.0, 0.0)


def test_endpoints_without_an_action_server_are_refused(model, tmp_path, capsys):
    write(tmp_path, {"endpoints.yml": {"nlg": {"url": "x"}}, "s.yml": stories_file(BUYING)})
    flags = [f"--model={model}", f"--stories={tmp_path}/s.yml", f"--endpoints={tmp_path}/endpoints.yml"]
    assert main(["evaluate", *flags, "--live"]) == 1
    assert "has no `action_endpoint:`" in capsys.readouterr().err
