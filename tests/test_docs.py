"""The manual's configs, commands and transcripts are run as they stand.

Those that need a server or TED are run in tests/serving and tests/evaluation.
"""

import json
import random
import re
import subprocess
import sys
from dataclasses import fields
from glob import glob

import pytest

from rasa_kbmem import cli
from rasa_kbmem.adapters.options import FeaturizerOptions, PolicyOptions
from rasa_kbmem.architectures import GENERATING, SELECTING
from rasa_kbmem.yaml_files import read_yaml
from tests.bots import ANY_SLOT, ROOT, Bot, inside, small_bot, story, train, write
from tests.converters import flights
from tests.converters.test_dstc6 import items
from tests.converters.test_kvret import dialogue
from tests.converters.test_states import HEADER, HOTELS, LINES, ONTOLOGY, woz_dialogue
from tests.manual import commands_in, files_in, transcript_in

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def assert_transcript_is_real(page, bot):
    messages, replies = transcript_in(page)
    assert bot.chat(*messages) == replies


def test_the_readmes_transcript(example):
    assert_transcript_is_real("README.md", example)


def test_a_bot_from_your_own_table(tmp_path):
    init, check = commands_in("docs/your-table.md")
    with inside(write(tmp_path, files_in("docs/your-table.md"))):
        assert cli.main(init) == 0
    with inside(tmp_path / "plant_bot"):
        assert cli.main(check) == 0
    assert_transcript_is_real("docs/your-table.md", Bot(train(tmp_path / "plant_bot")))


@pytest.mark.parametrize("page", ["docs/stories.md", "README.md", "docs/options.md"])
def test_the_whole_bot_with_each_pages_config(tmp_path, page):
    config = read_yaml(write(tmp_path, files_in("docs/stories.md")) / "config.yml")
    write(tmp_path, {"config.yml": config | read_yaml(write(tmp_path, files_in(page)) / "config.yml")})
    domain = read_yaml(tmp_path / "domain.yml")
    domain["slots"]["kbmem_text"], domain["responses"]["utter_kb_text"] = ANY_SLOT, [{"text": "{kbmem_text}"}]
    write(tmp_path, {"domain.yml": domain})
    assert_transcript_is_real("docs/stories.md", Bot(train(tmp_path)))


def test_moving_from_ted(tmp_path):
    project = small_bot(tmp_path, [story("/greet", "utter_greet", "/thank", "utter_welcome")])
    config = read_yaml(project / "config.yml")
    config |= read_yaml(write(project, files_in("docs/from-ted.md")) / "config.yml")
    bot = Bot(train(write(project, {"config.yml": config})))
    assert bot.chat("/greet", "/thank") == ["utter_greet", "utter_welcome"]


def test_evaluate_and_explain(example):
    evaluate, _, explain = commands_in("docs/evaluating.md")
    with inside(example.project):
        assert cli.main(evaluate) == 0
    report = json.loads((example.project / "results" / "report.json").read_text())
    assert (report["responses"], report["mistakes"], report["dialogue_accuracy"]) == (16, [], 1.0)
    command = [sys.executable, "-m", "rasa_kbmem", *explain]
    shown = subprocess.run(
        command, input="Thai\ndo they have parking?\n", cwd=example.project, capture_output=True, text=True
    ).stdout
    assert "Attention over entities" in shown and ">> How about Baan Mali?" in shown
    assert 'Query: {"cuisine": "Thai"}' in shown and "Frame: the act is search" in shown
    assert "It owned up: no column tells of 'parking'." in shown


@pytest.mark.parametrize("arguments", commands_in("docs/datasets.md"), ids=lambda arguments: arguments[1])
def test_converting(tmp_path, arguments):
    answered = [item | {"answer": item["candidates"][-1]} for item in items(9, 1, False)]
    spoken = [dialogue(random.Random(seed), ["Alder", "Cedar"]) for seed in range(9)]
    contents = {
        flights.kb_text(): ["kb.txt", "kb1.txt", "kb2.txt"],
        flights.corpus(9, 1): ["trn.txt", "dev.txt", "tst.txt", "tst-OOV.txt"],
        json.dumps(answered): ["tst1/task.json", "tst2/task.json"],
        json.dumps(spoken): ["train.json", "dev.json", "test.json"],
        HEADER + "".join(LINES): ["train.tsv", "dev.tsv", "test.tsv"],
        json.dumps(HOTELS): ["hotel_db.json"],
        json.dumps({"informable": ONTOLOGY}): ["ontology.json"],
        json.dumps([woz_dialogue(random.Random(0), ["sorrel"])]): ["train_de.json", "test_de.json"],
    }
    with inside(write(tmp_path, {name: text for text, names in contents.items() for name in names})):
        assert cli.main([path for each in arguments for path in glob(each) or [each]]) == 0
    assert cli.main(["check", str(tmp_path / "bot")]) == 0
    assert list((tmp_path / "bot" / "tests").iterdir())


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    links = re.findall(r"\]\((?!https:)([^)#]+)", page.read_text())
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_every_option_and_architecture_is_documented():
    text = (ROOT / "docs" / "options.md").read_text()
    names = [
        *(field.name for field in (*fields(PolicyOptions), *fields(FeaturizerOptions))),
        *SELECTING,
        *GENERATING,
    ]
    assert [name for name in names if f"`{name}`" not in text] == []
