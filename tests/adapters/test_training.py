import os
import shutil
import subprocess
import sys
import tarfile

import pytest
from rasa.model_training import train as rasa_train
from rasa.model_training import train_core

from rasa_kbmem.project.check import check_project
from rasa_kbmem.yaml_files import read_yaml
from tests.bots import (
    ROOT,
    Bot,
    configure,
    copy_of,
    edit,
    inside,
    small_bot,
    stored,
    stories_file,
    story,
    train,
    training_error,
    write,
)
from tests.shop import STORIES, search, shop


def test_stories_that_differ_only_in_a_value_branch(tmp_path):
    def opening(kind):
        return {"intent": "open", "entities": [{"account": kind}]}

    stories = [
        story(opening(kind), f"utter_{kind}", "/thanks", "utter_bye") for kind in ("credit", "savings")
    ]
    bot = Bot(train(small_bot(tmp_path, stories, domain={"entities": ["account"]})))
    assert [bot.last(f'/open{{"account": "{kind}"}}') for kind in ("credit", "savings")] == [
        "utter_credit",
        "utter_savings",
    ]


def test_a_fact_at_turn_2_decides_turn_150(tmp_path):
    middle = ["/chat", "utter_chat"] * 74
    stories = [
        story("/hi", "utter_hi", f"/{kind}", "utter_ok", *middle, "/end", f"utter_{kind}") for kind in "ab"
    ]
    bot = Bot(train(small_bot(tmp_path, stories)))
    assert [bot.last("/hi", f"/{kind}", *["/chat"] * 74, "/end") for kind in "ab"] == ["utter_a", "utter_b"]


def test_intent_stories_and_text_stories_mix_across_both_folders(tmp_path):
    files = {"more/stories.yml": stories_file(*STORIES[1:])}
    project = shop(tmp_path, stories=[STORIES[0], story("/greet", "utter_greet")], files=files)
    bot = Bot(train(configure(project, dialogues="more")))
    assert bot.chat("/greet", "a blue lamp", "i will buy it") == [
        "utter_greet",
        "Try Draco for 15.",
        "Sold: Draco.",
    ]


def test_a_dense_featurizer_helps_with_new_wording_in_dialogues(tmp_path):
    stories = [
        story(text, f"utter_{reply}") for reply in ("buy", "return") for text in (reply, f"{reply} it")
    ]
    pipeline = [{"name": "WhitespaceTokenizer"}, {"name": "tests.adapters.meanings.MeaningFeaturizer"}]
    files = {"more/stories.yml": stories_file(*stories[1:])}
    project = small_bot(
        tmp_path, stories[:1], {"utter_return": "utter_return"}, pipeline=pipeline, files=files
    )
    bot = Bot(train(configure(project, dialogues="more")))
    assert [bot.last(text) for text in ("purchase", "reimburse", "zebra")] == [
        "utter_buy",
        "utter_return",
        "",
    ]


def test_the_cache_is_used_until_the_knowledge_base_or_a_text_changes(tmp_path):
    both = story({"intent": "greet", "user": "hello"}, "utter_greet")
    project = configure(shop(tmp_path, stories=[*STORIES, both]), epochs=1)

    def is_retrained():
        with inside(project):
            nodes = rasa_train("domain.yml", "config.yml", "data", dry_run=True).dry_run_results
        return not nodes["train_rasa_kbmem.KBMemPolicy0"].is_hit

    train(project)
    assert not is_retrained()
    for path, old, new in (("kb.csv", "A-100", "A-101"), ("data/stories.yml", "hello", "howdy")):
        edit(project / path, old, new)
        assert is_retrained()
        edit(project / path, new, old)
        assert not is_retrained()


def test_the_hash_seed_changes_no_weight_but_the_packages_source_retrains(tmp_path):
    project = copy_of(ROOT / "example_bot", tmp_path / "bot")
    configure(project, epochs=2)
    shutil.copytree(ROOT / "rasa_kbmem", project / "rasa_kbmem")
    for seed in "12":
        command = [sys.executable, "-m", "rasa", "train", "core", "--fixed-model-name", seed]
        environment = {**os.environ, "PYTHONHASHSEED": seed}
        done = subprocess.run(
            command, cwd=project, env=environment, capture_output=True, text=True, check=True
        )
        assert "Starting to train component 'KBMemPolicy'" in done.stderr
        with (project / "rasa_kbmem" / "errors.py").open("a") as source:
            source.write("# changed\n")
    first, second = (stored(project / "models" / f"{seed}.tar.gz", "weights.safetensors") for seed in "12")
    assert first == second


@pytest.fixture
def finetuned(shop_model, tmp_path):
    return copy_of(shop_model.parents[1], tmp_path / "bot")


def test_finetuning_learns_one_more_story(shop_model, finetuned):
    more = story(*search("blue", "Draco"), "wrap it up", "utter_sold")
    write(finetuned, {"data/stories.yml": stories_file(*STORIES, more)})
    bot = Bot(train(finetuned, model_to_finetune=str(shop_model)))
    assert bot.chat("a red lamp", "wrap it up") == ["Try Borealis for 20.", "Sold: Borealis."]


def test_finetuning_with_a_new_action_is_refused_and_check_names_it(shop_model, finetuned):
    shutil.copytree(shop_model.parent, finetuned / "models")
    write(finetuned, {"domain.yml": read_yaml(finetuned / "domain.yml") | {"actions": ["action_wrap"]}})
    assert "Cannot finetune" in training_error(finetuned, model_to_finetune=str(shop_model))
    assert any("lacks action_wrap" in finding.text for finding in check_project(finetuned))


def test_a_model_holds_no_path_and_serves_another_user_from_a_copy(shop_model, tmp_path, monkeypatch):
    with tarfile.open(shop_model) as archive:
        contents = [archive.extractfile(member).read() for member in archive if member.isfile()]
    assert not any(bytes(shop_model.parents[1]) in each for each in contents)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    monkeypatch.chdir(copy_of(shop_model.parents[1], tmp_path / "copy"))
    assert Bot(shop_model).last("a red lamp") == "Try Borealis for 20."


def test_core_training_reads_the_language(tmp_path):
    shop(tmp_path, stories=[story("/hallo", "utter_none")], parses=True)
    edit(tmp_path / "config.yml", "language: en", "language: de")
    with inside(tmp_path):
        model = train_core("domain.yml", "config.yml", "data", "models")
    assert b'"language": "de"' in stored(tmp_path / model, "model.json")
