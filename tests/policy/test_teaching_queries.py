import json

import pytest

from rasa_kbmem.evaluation.evaluate import evaluate
from rasa_kbmem.schema.query import Query
from tests.bots import Bot, stories_file, story, train, write
from tests.ferries import REQUESTS, ferries


@pytest.fixture(scope="module")
def bot(tmp_path_factory):
    return Bot(train(ferries(tmp_path_factory.mktemp("ferries"))))


@pytest.mark.parametrize(("messages", "query", "reply"), REQUESTS, ids=[" / ".join(r[0]) for r in REQUESTS])
def test_a_kind_of_query_works_for_values_that_no_story_has(bot, messages, query, reply):
    said = bot.last(*messages)
    assert Query.parse(bot.tracker().get_slot("kbmem_query") or {}).keys == Query.parse(query).keys
    assert said.startswith(reply)


def test_the_judge_takes_a_number_from_the_storys_own_query(bot, tmp_path):
    def counting(port):
        return story(
            "how many from Oban",
            {"kbmem_query": {"port": port, "_count": True}},
            "utter_kb_query",
            "utter_count",
        )

    write(tmp_path, {"stories.yml": stories_file(counting("Oban"), counting(["Oban", "Larne"]))})
    report = evaluate(bot.model, tmp_path / "stories.yml", tmp_path)
    assert (report["dialogue_accuracy"], report["open_values"]) == (0.5, 0)
    assert json.loads((tmp_path / "replies.jsonl").read_text().splitlines()[-1])["expected"] == "There are 3."
