"""A bot from `init` on tables that point to each other, served from each kind of source."""

import json
import os

import pytest

from rasa_kbmem.cli import main
from tests.bots import Bot, train
from tests.company import CLINIC, install, records

CONVERSATIONS = [
    (["doctors in Dermatology"], "How about Dr Maya Lindqvist?"),
    (["doctors in Dermatology", "which floor is her department on?"], "floor of Dr Maya Lindqvist is 5."),
    (["doctors in Dermatology", "what is her phone number"], "is 07700 900002."),
    (["doctors in Dermatology", "what's the phone of her department"], "is 0117 496 0002."),
    (["how many doctors does Dermatology have?"], "I count 2 (department Dermatology)."),
    (["what floor is Dermatology on?"], "The floor of Dermatology is 5."),
    (["is Dr Marlo in Cardiology?"], "No, the department of Dr Dev Marlo is Dermatology."),
    (["a doctor in Leeds", "another one"], "How about Dr Tom Varga?"),
    (
        ["the cheapest doctor at Fairhaven", "does he do evenings?"],
        "Yes, Dr Dev Marlo is marked “evenings: yes”.",
    ),
    (["list the departments in Leeds"], ":\n1. Cardiology\n2. Neurology"),
    (["departments with a fee under 80"], "I can't search by “80”."),
    (["departments with more than 2 doctors"], "I can't search by"),
    (["the Dermatology department's doctors"], "Dr Maya Lindqvist"),
    (["the average fee in Dermatology"], "The average is 65"),
]


@pytest.fixture(scope="module")
def model(sqlite, tmp_path_factory):
    os.environ["CLINIC"], project = sqlite.url, tmp_path_factory.mktemp("clinic")
    assert main(["init", "--kb", "$CLINIC", "--tables", *install(sqlite, CLINIC), "--out", str(project)]) == 0
    return train(project)


def assert_holds_the_conversations(bot):
    replies = [(messages, bot.last(*messages), wanted) for messages, wanted in CONVERSATIONS]
    assert [each for each in replies if each[2] not in each[1]] == []


def test_on_each_database(model, database, monkeypatch):
    install(database, CLINIC)
    monkeypatch.setenv("CLINIC", database.url)
    assert_holds_the_conversations(Bot(model))


def test_on_a_file(model, tmp_path, monkeypatch):
    text = json.dumps(records(CLINIC)).replace("true", '"yes"').replace("false", '"no"')
    (tmp_path / "clinic.json").write_text(text)
    monkeypatch.setenv("CLINIC", str(tmp_path / "clinic.json"))
    assert_holds_the_conversations(Bot(model))


def test_init_lists_several_tables_and_stops(tmp_path, capsys):
    (tmp_path / "clinic.json").write_text(json.dumps(records(CLINIC)))
    assert main(["init", "--kb", str(tmp_path / "clinic.json"), "--out", str(tmp_path / "bot")]) == 1
    assert "several tables: hospitals, departments, doctors" in capsys.readouterr().err
    assert not (tmp_path / "bot").exists()
