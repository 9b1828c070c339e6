"""A model that any release stored opens in this one."""

from pathlib import Path

import pytest

from rasa_kbmem.files import MODEL_FORMAT
from tests.bots import Bot
from tests.stored.make import POLICIES


@pytest.mark.parametrize("family", POLICIES)
@pytest.mark.parametrize("number", range(1, MODEL_FORMAT + 1))
def test_a_stored_model_loads_and_chats(number, family):
    bot = Bot(Path(__file__).parent / f"format{number}" / f"{family}.tar.gz")
    assert bot.chat("a red lamp", "another one") == ["Try Borealis for 20.", "Try Aurora for 30."]
    assert [entity["value"] for entity in bot.entities("is corvus red")] == ["Corvus", "red"]
