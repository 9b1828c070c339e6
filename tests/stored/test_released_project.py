"""The first release's example bot, with its classifier and its stories, trained by this release."""

from pathlib import Path

import pytest

from tests.bots import Bot, copy_of, train
from tests.restaurants import CONVERSATIONS, DIRECT_BOOKINGS, QUERIES, SORRY


@pytest.fixture(scope="module")
def bot(tmp_path_factory):
    project = Path(__file__).parent / "format1" / "example_project"
    return Bot(train(copy_of(project, tmp_path_factory.mktemp("released") / "bot")))


@pytest.mark.parametrize(("messages", "expected"), CONVERSATIONS + DIRECT_BOOKINGS)
def test_it_holds_its_conversations(bot, messages, expected):
    assert expected in bot.last(*messages)


@pytest.mark.parametrize(("messages", "query"), QUERIES)
def test_it_gains_new_kinds_of_constraint(bot, messages, query):
    bot.chat(*messages)
    assert bot.tracker().get_slot("kbmem_query") == query


@pytest.mark.parametrize(
    "message",
    ["do they have parking?", "don't book it yet", "book Pizza Hut", "how many Thai places are there?"],
)
def test_it_falls_back_where_it_has_no_true_reply(bot, message):
    assert bot.last("Thai", message).startswith(SORRY)
