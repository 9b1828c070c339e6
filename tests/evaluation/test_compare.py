import json

import pytest

from rasa_kbmem.cli import main
from rasa_kbmem.yaml_files import read_yaml
from tests.bots import configure, inside, stories_file, write
from tests.manual import commands_in, files_in
from tests.shop import STORIES, shop

# The manual's command, cut down to one run of each config.
ARGUMENTS = [*commands_in("docs/evaluating.md")[1], "--out", "out", "--seeds", "1", "--sizes", "6"]


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    files = {
        "more/stories.yml": stories_file(*STORIES[1:]),
        "tests/test_stories.yml": stories_file(*STORIES[:3]),
    }
    project = configure(
        shop(tmp_path_factory.mktemp("compare"), stories=STORIES[:1], files=files), dialogues="more"
    )
    ted = read_yaml(write(project, files_in("docs/evaluating.md")) / "ted.yml")
    ted["policies"][0] |= {"epochs": 1, "number_of_transformer_layers": {"dialogue": 0}}
    write(project, {"ted.yml": ted})
    with inside(project):
        assert main(ARGUMENTS) == 0
    return project


def runs(project):
    return {run["config"]: run for run in json.loads((project / "out" / "report.json").read_text())["runs"]}


def test_every_policy_gets_the_same_stories_entities_and_slots(project):
    counts = [
        (r["training_stories"], r["training_entities"], r["request_slots"]) for r in runs(project).values()
    ]
    assert counts == [(6, 6, 1)] * 2
    folder = next((project / "out" / "runs").glob("ted-*"))
    assert len(read_yaml(folder / "data" / "stories.yml")["stories"]) == 6
    assert "requested_colour" in read_yaml(folder / "domain.yml")["slots"]


def test_a_policy_that_cannot_choose_values_is_not_scored_zero(project):
    ted, own = runs(project)["ted"], runs(project)["config"]
    assert (ted["response_accuracy"], own["response_accuracy"]) == (None, 1.0)
    assert ted["action_accuracy"] is not None and ted["training_seconds"] > 0 < ted["serving_memory_mb"]
    assert "cannot choose values" in (project / "out" / "report.html").read_text()


def test_an_interrupted_run_resumes(project):
    before = runs(project)
    (next((project / "out" / "runs").glob("config-*")) / "costs.json").unlink()
    with inside(project):
        assert main(ARGUMENTS) == 0
    after = runs(project)
    assert after["ted"] == before["ted"]
    assert after["config"]["training_seconds"] != before["config"]["training_seconds"]


def test_ted_is_told_what_a_query_found_in_training_and_in_tests(project):
    folder = next((project / "out" / "runs").glob("ted-*"))
    assert read_yaml(folder / "domain.yml")["slots"]["kbmem_status"]["type"] == "categorical"

    def status_before(action, path):
        for steps in (each["steps"] for each in read_yaml(path)["stories"]):
            if {"action": action} in steps:
                slots = (
                    slot
                    for step in steps[: steps.index({"action": action})]
                    for slot in step.get("slot_was_set", ())
                )
                return [slot["kbmem_status"] for slot in slots if "kbmem_status" in slot][-1]

    training, tests = folder / "data" / "stories.yml", next((folder / "tests").rglob("*.yml"))
    assert [status_before(each, training) for each in ("utter_none", "utter_offer")] == ["none", "found"]
    assert status_before("utter_no_more", tests) == "exhausted"


def test_each_config_trains_as_its_user_would_and_the_report_says_how(project):
    settings = json.loads((project / "out" / "report.json").read_text())["settings"]
    assert settings["ted"].startswith("# rasa train, with Rasa's default augmentation")
    assert "max_history: 5" in settings["ted"] and "KBEntityFeaturizer" in settings["ted"]
    page = (project / "out" / "report.html").read_text()
    assert "max_history: 5" in page and "Differences from config" in page
