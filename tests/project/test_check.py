from rasa_kbmem.cli import main
from rasa_kbmem.yaml_files import read_yaml
from tests.bots import ROOT, Bot, edit, story, train, write
from tests.shop import KB, RESPONSES, STORIES, search, shop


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


def test_check_and_training_keep_the_zeros_of_a_code(tmp_path):
    by_code = story("the code of Corvus?", {"kb_code": "007"}, "utter_code")
    shop(tmp_path, stories=[*STORIES[:5], by_code], kb=KB.replace("C-300", "007"))
    edit(tmp_path / "data" / "stories.yml", '"007"', "007")
    assert main(["check", str(tmp_path)]) == 0
    assert Bot(train(tmp_path)).last("the code of Corvus?") == "The code is 007."


def test_check_knows_the_response_of_a_retrieval_intent(tmp_path):
    shop(tmp_path, stories=[*STORIES, story("/faq", "utter_faq")], responses=RESPONSES | {"utter_faq/a": "A"})
    edit(tmp_path / "domain.yml", "  utter_faq:\n  - text: utter_faq\n", "")
    write(tmp_path, {"data/nlu.yml": {"nlu": [{"intent": "faq/a", "examples": "- why\n- how so\n"}]}})
    assert main(["check", str(tmp_path)]) == 0


def test_check_follows_imports(tmp_path, capsys):
    shop(tmp_path, stories=[*STORIES, story("/hi", "utter_hi")])
    edit(tmp_path / "domain.yml", "  utter_hi:\n  - text: utter_hi\n", "")
    assert main(["check", str(tmp_path)]) == 1
    config = read_yaml(tmp_path / "config.yml") | {"importers": [{"name": "MultiProjectImporter"}]}
    other = {"other/domain.yml": {"responses": {"utter_hi": [{"text": "Hi"}]}}}
    write(tmp_path, {"config.yml": config | {"imports": ["other"]}, **other})
    assert main(["check", str(tmp_path)]) == 0
