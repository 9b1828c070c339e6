"""A model that any release stored opens in this one."""

import json
import time
from pathlib import Path

import pytest
from rasa.shared.core.trackers import DialogueStateTracker

from rasa_kbmem.files import MODEL_FORMAT
from tests.bots import ROOT, Bot, inside
from tests.restaurants import CONVERSATIONS, DIRECT_BOOKINGS
from tests.shop import database_in
from tests.stored.make import POLICIES

FIRST = Path(__file__).parent / "format1"


@pytest.mark.parametrize("family", POLICIES)
@pytest.mark.parametrize("number", range(1, MODEL_FORMAT + 1))
def test_a_stored_model_loads_and_chats(number, family):
    bot = Bot(Path(__file__).parent / f"format{number}" / f"{family}.tar.gz")
    assert bot.chat("a red lamp", "another one") == ["Try Borealis for 20.", "Try Aurora for 30."]
    assert [entity["value"] for entity in bot.entities("is corvus red")] == ["Corvus", "red"]


@pytest.mark.parametrize("number", range(3, MODEL_FORMAT + 1))
def test_a_stored_belief_tracker_knows_its_stories_words(number):
    bot = Bot(Path(__file__).parent / f"format{number}" / "tracker.tar.gz")
    assert bot.last("a tidal lamp") == "Try Draco for 15."
    assert bot.last("an ember lamp") == "Try Borealis for 20."


def test_format_1_reads_only_the_tables_that_its_stories_used(tmp_path):
    """It was trained with no `tables:` on this very database, and its release told Alice's code."""
    with inside(database_in(tmp_path)):
        bot = Bot(FIRST / "database.tar.gz")
    assert bot.chat("a red lamp", "another one") == ["Try Borealis for 20.", "Try Aurora for 30."]
    assert "3CRET" not in bot.last("what is the code of Alice Marsh")
    assert bot.entities("Alice Marsh") == []


def test_the_example_bot_of_format_1_holds_its_conversations():
    with inside(ROOT / "example_bot"):
        bot = Bot(FIRST / "example_bot.tar.gz")
    assert [(m, reply) for m, reply in CONVERSATIONS + DIRECT_BOOKINGS if reply not in bot.last(*m)] == []

    # That release wrote these events for 'list the Italian places' and 'the second one'.
    events = [
        e | {"timestamp": time.time()} for e in json.loads((FIRST / "example_tracker.json").read_text())
    ]
    bot.run(
        bot.agent.tracker_store.save(DialogueStateTracker.from_dict("old", events, bot.agent.domain.slots))
    )
    phone, third = bot.chat("what's their number?", "the third one", sender="old")
    assert (phone, third[:10]) == ("You can reach Trattoria Nonna Pia on 020 7946 0111.", "Tre Limoni")
