import json

from rasa_kbmem.cli import main
from tests.bots import train, write
from tests.converters import flights


def items(count, seed, is_new):
    """Each item ends at the question about the gate. Candidate 'right' comes last."""
    for number, dialogue in enumerate(flights.corpus(count, seed, is_new).split("\n\n")):
        *said, answer = (part for line in dialogue.splitlines() for part in line.split(" ", 1)[1].split("\t"))
        other = next(row["gate"] for row in flights.flights(is_new) if row["gate"] not in answer)
        texts = {"new": "never heard this before", "other": f"at {other}", "early": "booked", "right": answer}
        candidates = [{"candidate_id": name, "utterance": text} for name, text in texts.items()]
        yield {"dialog_id": f"d{number}", "utterances": said, "candidates": candidates}


def test_candidates_are_ranked_and_written_as_the_challenge_wants(tmp_path):
    training = [item | {"answer": item["candidates"][-1]} for item in items(40, 1, False)]
    test = list(items(10, 2, True))
    answers = [
        {"dialog_id": i["dialog_id"], "lst_candidate_id": [{"candidate_id": "right", "rank": 1}]}
        for i in test
    ]
    answers[0]["lst_candidate_id"][0]["candidate_id"] = "new"
    files = {"train.json": training, "test.json": test, "test.answers.json": answers}
    write(
        tmp_path,
        {name: json.dumps(content) for name, content in files.items()} | {"kb.txt": flights.kb_text()},
    )
    paths = [f"--{name.split('.')[0]}={tmp_path / name}" for name in ("kb.txt", "train.json", "test.json")]
    assert main(["convert", "dstc6", *paths, f"--out={tmp_path}/bot"]) == 0
    arguments = [f"--model={train(tmp_path / 'bot')}", f"--stories={tmp_path}/bot/tests", f"--out={tmp_path}"]
    assert main(["evaluate", *arguments, f"--results-file={tmp_path}/ranks.json"]) == 0
    report, ranks = (json.loads((tmp_path / name).read_text()) for name in ("report.json", "ranks.json"))
    assert (report["precision_at_1"], report["precision_at_5"]) == (0.9, 1.0)
    assert [each["dialog_id"] for each in ranks] == [item["dialog_id"] for item in test]
    assert ranks[1]["lst_candidate_id"][0] == {"candidate_id": "right", "rank": 1}


def test_an_item_without_an_answer_is_named(tmp_path, capsys):
    write(tmp_path, {"train.json": json.dumps(list(items(1, 1, False)))})
    assert main(["convert", "dstc6", f"--train={tmp_path}/train.json", f"--out={tmp_path}/bot"]) == 1
    assert "train.json, item 1 has no answer" in capsys.readouterr().err
