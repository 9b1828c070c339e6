import json
import random

from rasa_kbmem.cli import main
from tests.bots import train, write

DAYS, SKIES = ["monday", "tuesday"], ["rain", "snow", "fog", "hail"]


def dialogue(chance, places):
    place, other = chance.sample(places, 2)
    if chance.random() < 0.5:
        task, day = "weather", chance.choice(DAYS)
        rows = [
            {"location": p, **{d: f"{chance.choice(SKIES)}, low of 20F, high of 40F" for d in DAYS}}
            for p in (place, other)
        ]
        turns = f"weather in {place} on {day}?", f"Expect {rows[0][day].split(',')[0]} in {place}."
    else:
        task = "navigate"
        rows = [
            {"poi": p, "address": f"{chance.randint(1, 999)} Elm St", "note": "-"} for p in (place, other)
        ]
        turns = f"where is {place}?", f"It is at {rows[0]['address']}."
    chance.shuffle(rows)
    said = [
        {"turn": who, "data": {"utterance": text}}
        for who, text in zip(("driver", "assistant"), turns, strict=True)
    ]
    return {"dialogue": said, "scenario": {"kb": {"items": rows}, "task": {"intent": task}}}


def test_each_dialogue_is_answered_from_its_own_rows(tmp_path):
    chance = random.Random(0)
    for name, places, count in (
        ("train", ["Alder", "Birch Hill", "Cedar", "Dunmore"], 200),
        ("test", ["Quince", "Rowan Bay"], 20),
    ):
        write(tmp_path, {f"{name}.json": json.dumps([dialogue(chance, places) for _ in range(count)])})
    assert (
        main(
            [
                "convert",
                "kvret",
                f"--train={tmp_path}/train.json",
                f"--test={tmp_path}/test.json",
                f"--out={tmp_path}/bot",
            ]
        )
        == 0
    )
    assert (
        main(
            [
                "evaluate",
                f"--model={train(tmp_path / 'bot')}",
                f"--stories={tmp_path}/bot/tests",
                f"--out={tmp_path}",
            ]
        )
        == 0
    )
    report = json.loads((tmp_path / "report.json").read_text())
    assert (round(report["bleu"]), report["entity_f1"], report["invented_value_rate"]) == (100, 1.0, 0.0)
    assert {name: part["entity_f1"] for name, part in report["per_domain"].items()} == {
        "navigate": 1.0,
        "weather": 1.0,
    }


def test_an_item_of_another_shape_is_named(tmp_path, capsys):
    write(tmp_path, {"train.json": '[{"dialogue": [{"turn": "pilot"}]}]'})
    assert main(["convert", "kvret", f"--train={tmp_path}/train.json", f"--out={tmp_path}/bot"]) == 1
    assert "train.json, item 1 needs" in capsys.readouterr().err
