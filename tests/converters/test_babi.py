import json
import random

import pytest

from rasa_kbmem.cli import main
from rasa_kbmem.errors import KBMemError
from rasa_kbmem_converters.babi import read_babi
from rasa_kbmem_converters.corpus import SILENCE, Answer, Said
from tests.bots import DATA, Bot, needs_data, stored, train, write
from tests.converters import flights


def convert(folder, test, out="bot", training=None):
    write(
        folder,
        {"kb.txt": flights.kb_text(), "train.txt": training or flights.corpus(60, 1), "test.txt": test},
    )
    paths = [f"--{name}={folder / name}.txt" for name in ("kb", "train", "test")]
    return main(["convert", "babi", *paths, "--out", str(folder / out)])


def evaluate(model, stories, out):
    assert main(["evaluate", "--model", str(model), "--stories", str(stories), "--out", str(out)]) == 0
    return json.loads((out / "report.json").read_text())


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("flights")
    assert convert(folder, flights.corpus(30, 2, is_new=True)) == 0
    return train(folder / "bot")


def test_another_domain_is_solved_with_values_that_training_never_saw(model, tmp_path):
    report = evaluate(model, model.parents[1] / "tests", tmp_path)
    assert (report["dialogues"], report["response_accuracy"], report["dialogue_accuracy"]) == (30, 1.0, 1.0)


def test_its_test_users_get_every_reply_word_for_word(model):
    bot = Bot(model)
    for transcript in read_babi(model.parents[2] / "test.txt"):
        typed = [
            line.text for line in transcript.lines if isinstance(line, Said) and line.text.lower() != SILENCE
        ]
        expected = [line.text for line in transcript.lines if isinstance(line, Answer) and not line.is_call]
        assert " | ".join(bot.chat(*typed)) == " | ".join(expected)


def test_a_wrong_value_and_an_unseen_reply_are_misses(model, tmp_path):
    test = flights.corpus(2, 3).replace("\tbooked", "\tall set", 1)
    gate = test.split()[-1]
    other = next(row["gate"] for row in flights.flights(False) if row["gate"] != gate)
    assert convert(tmp_path, test.replace(f"\tat {gate}", f"\tat {other}")) == 0
    report = evaluate(model, tmp_path / "bot" / "tests", tmp_path)
    assert [(m["kind"], m["expected"]) for m in report["mistakes"]] == [
        ("value", f"at {other}"),
        ("action", "all set"),
    ]
    assert report["dialogue_accuracy"] == 0


def test_the_test_files_change_no_weight(model, tmp_path):
    assert (
        convert(tmp_path, "1 a new question\ta new answer\n2 zz R_goal atlantis\n3 well\ttake zz for 1\n")
        == 0
    )
    assert stored(train(tmp_path / "bot"), "weights.safetensors") == stored(model, "weights.safetensors")


def test_a_users_file_is_not_overwritten(tmp_path, capsys):
    write(tmp_path, {"bot/domain.yml": "mine"})
    assert convert(tmp_path, flights.corpus(1, 2)) == 1
    assert "domain.yml already exists" in capsys.readouterr().err
    assert [(path.name, path.read_text()) for path in (tmp_path / "bot").iterdir()] == [
        ("domain.yml", "mine")
    ]


def test_a_malformed_line_is_named(tmp_path, capsys):
    assert convert(tmp_path, "1 hi\thello\n2 no tab here\n") == 1
    assert "test.txt, line 2: '2 no tab here' is neither a turn nor a fact" in capsys.readouterr().err


@pytest.mark.parametrize("seed", range(30))
def test_any_damage_gives_dialogues_or_an_error_with_the_line(tmp_path, seed):
    chance, text = random.Random(seed), list(flights.corpus(2, seed))
    for _ in range(4):
        text[chance.randrange(len(text))] = chance.choice(["", "\t", "\n", " ", "|", "7"])
    try:
        assert read_babi(write(tmp_path, {"c.txt": "".join(text)}) / "c.txt")[0].lines
    except KBMemError as error:
        assert "c.txt, line " in str(error)


@needs_data
def test_dialog_babi_task_5_with_unseen_entities(tmp_path):
    for name, pattern, count in (("train", "*task5*trn.txt", 100), ("test", "*task5*OOV.txt", 50)):
        dialogues = next((DATA / "babi").glob(pattern)).read_text().split("\n\n")[:count]
        (tmp_path / f"{name}.txt").write_text("\n\n".join(dialogues))
    paths = [f"--{name}={tmp_path / name}.txt" for name in ("train", "test")]
    assert (
        main(["convert", "babi", f"--kb={DATA}/babi/dialog-babi-kb-all.txt", *paths, f"--out={tmp_path}/bot"])
        == 0
    )
    assert evaluate(train(tmp_path / "bot"), tmp_path / "bot" / "tests", tmp_path)["dialogue_accuracy"] == 1.0
