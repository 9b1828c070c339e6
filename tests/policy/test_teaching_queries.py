import pytest

from rasa_kbmem.schema.query import Query
from tests.bots import Bot, train
from tests.ferries import REQUESTS, ferries


@pytest.fixture(scope="module")
def bot(tmp_path_factory):
    return Bot(train(ferries(tmp_path_factory.mktemp("ferries"))))


@pytest.mark.parametrize(("messages", "query", "reply"), REQUESTS, ids=[" / ".join(r[0]) for r in REQUESTS])
def test_a_kind_of_query_works_for_values_that_no_story_has(bot, messages, query, reply):
    said = bot.last(*messages)
    assert Query.parse(bot.tracker().get_slot("kbmem_query") or {}).keys == Query.parse(query).keys
    assert said.startswith(reply)
