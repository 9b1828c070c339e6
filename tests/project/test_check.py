from rasa_kbmem.cli import main
from tests.bots import ROOT, edit, story
from tests.shop import KB, STORIES, search, shop


def test_check_passes_the_example_bot(capsys):
    assert main(["check", str(ROOT / "example_bot")]) == 0
    first, *columns, last = capsys.readouterr().out.splitlines()
    assert (first, last) == ("table: restaurants, 28 rows, each called by its name", "No problems found.")
    assert "  terrace: {type: yes-or-no}" in columns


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
