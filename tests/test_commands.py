import subprocess
import sys

import pytest

from rasa_kbmem.cli import main
from tests.bots import DATA, ROOT, Bot, edit, needs_data, story, train, write
from tests.converters import flights
from tests.shop import KB, STORIES, search, shop

BOOKS = """\
    Reading list;;;
    Title;Genre;Pages;Price
    The Salt Road;Travel;320;12,50
    Night Ferry;Crime;280;8,99
    A Cold Key;Crime;410;9,99
    Up the Orinoco;Travel;150;
    Nine Bells;Crime;199;7,00
    """


def started(tmp_path, kb):
    assert main(["init", "--kb", str(kb), "--out", str(tmp_path / "bot")]) == 0
    assert main(["check", str(tmp_path / "bot")]) == 0
    return Bot(train(tmp_path / "bot"))


def test_init_makes_a_working_bot_from_a_spreadsheet(tmp_path):
    bot = started(tmp_path, write(tmp_path, {"books.csv": BOOKS}) / "books.csv")
    assert bot.chat("find me a crime book", "no", "what is its price?", "find me pages under 200") == [
        "How about Night Ferry?",
        "How about A Cold Key?",
        "The price of A Cold Key is 9.99.",
        "How about Nine Bells?",
    ]


def test_init_makes_a_working_bot_from_one_column(tmp_path):
    bot = started(tmp_path, write(tmp_path, {"pets.csv": "Pet\nAxolotl\nGerbil\n"}) / "pets.csv")
    assert bot.chat("show me all", "the last one")[0] == "I found:\n1. Axolotl\n2. Gerbil"


@needs_data
def test_init_makes_a_working_bot_from_rasas_example(tmp_path):
    bot = started(tmp_path, DATA / "bots" / "knowledgebasebot" / "knowledge_base_data.json")
    replies = bot.chat("any italian restaurant?", "no", "what is its price range", "list hotels in Berlin")
    assert replies[1:3] == ["How about I due forni?", "The price range of I due forni is mid-range."]
    assert replies[3].startswith("I found:\n1. Hilton")


def test_check_passes_the_example_bot(capsys):
    assert main(["check", str(ROOT / "example_bot")]) == 0
    assert capsys.readouterr().out == "No problems found.\n"


def test_check_reports_each_problem_with_its_fix(tmp_path, capsys):
    contrary = story(*search("red", "Borealis"), "another one", "utter_sold")
    shop(tmp_path, stories=[*STORIES[:4], contrary], kb=KB + "Next,blue,99,N-1\n")
    edit(tmp_path / "domain.yml", "kb_code:", "kb_other:")
    assert main(["check", str(tmp_path)]) == 1
    printed = capsys.readouterr().out
    assert "error: 'utter_code' needs the slot kb_code" in printed
    assert "story 'story 5': after 4 turns it goes on with 'utter_sold'" in printed
    assert "No story has a query that finds no row" in printed
    assert "The name 'Next' is also a common word" in printed


@pytest.mark.parametrize(
    "arguments", ["--help", "convert babi --train c.txt --out bot", "init --kb books.csv --out bot"]
)
def test_quick_commands_import_neither_tensorflow_nor_rasa(tmp_path, arguments):
    write(tmp_path, {"c.txt": flights.corpus(9, 1), "books.csv": BOOKS})
    command = [sys.executable, "-X", "importtime", "-m", "rasa_kbmem", *arguments.split()]
    imports = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stderr
    modules = {line.split()[-1] for line in imports.splitlines()}
    assert "rasa_kbmem.cli" in modules and not modules & {"tensorflow", "rasa"}
