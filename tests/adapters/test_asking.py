"""Several tables, namesakes, and values that look missing or odd."""

import json

import pytest

from rasa_kbmem.cli import main
from tests.bots import Bot, train

KB = {
    "hotel": [
        {
            "id": 0,
            "name": "Washington",
            "city": "Boston",
            "stars": 4,
            "pool": False,
            "note": "room 10[b] {kb_name}",
        },
        {"id": 1, "name": "Seaview", "city": "Washington", "stars": 0, "pool": True, "note": "<b>quiet</b>"},
        {"id": 2, "name": "Lindenhof", "city": "Boston", "stars": 3, "pool": True},
        {"id": 3, "name": "Lindenhof", "city": "Denver", "stars": 5, "pool": False, "note": "new"},
        {"id": 4, "name": "Ask", "city": "Denver", "stars": 2, "pool": False, "note": "old"},
        {"id": 5, "name": "Marlowe", "city": "Boston", "stars": 1, "pool": False, "note": "small"},
    ],
    "museum": [
        {"id": 0, "name": "Kiln House", "city": "Boston", "fee": 12},
        {"id": 1, "name": "Loom Hall", "city": "Denver", "fee": 0},
        {"id": 2, "name": "Anvil Yard", "city": "Denver", "fee": 7},
        {"id": 3, "name": "Quill Room", "city": "Boston", "fee": 9},
    ],
}


@pytest.fixture(scope="module")
def bot(tmp_path_factory):
    folder = tmp_path_factory.mktemp("town")
    (folder / "town.json").write_text(json.dumps(KB))
    assert (
        main(["init", "--kb", str(folder / "town.json"), "--tables", *KB, "--out", str(folder / "bot")]) == 0
    )
    return Bot(train(folder / "bot"))


@pytest.mark.parametrize(
    ("messages", "expected"),
    [
        (["I'm looking for a hotel in boston"], "How about Washington?"),
        (["I'm looking for a museum in boston"], "How about Kiln House?"),
        (["I'm looking for a hotel in Washington"], "How about Seaview?"),
        (["a museum in Denver please"], "How about Loom Hall?"),
        (["what is the stars of Seaview?"], "The stars of Seaview is 0."),
        (["what is the fee of loom hall?"], "The fee of Loom Hall is 0."),
        (["a hotel in Denver please", "what is its pool?"], "No, Lindenhof is marked “pool: false”."),
        (["a hotel in Denver please", "what is its stars?"], "The stars of Lindenhof is 5."),
        (["a hotel in Boston please", "no", "what is its stars?"], "The stars of Lindenhof is 3."),
        (["a hotel in Boston please", "no", "what is its note?"], "I don't know the note of Lindenhof."),
        (["what is the stars of Lindenhof?"], "By “Lindenhof”, do you mean Lindenhof (city Boston) or"),
        (["what is the stars of Lindenhof?", "the one in Denver"], "The stars of Lindenhof is 5."),
        (["I'm looking for a hotel with stars at least 5"], "How about Lindenhof?"),
        (["list museum options in Boston", "the one with the lowest fee"], "Quill Room:"),
    ],
)
def test_the_bot_replies(bot, messages, expected):
    assert bot.last(*messages).startswith(expected)


def test_brackets_and_braces_in_a_value_are_text(bot):
    reply = bot.last("a hotel in Boston please", "what is its note?")
    assert reply.replace("\u2060", "") == "The note of Washington is room 10[b] {kb_name}."


def test_a_name_that_is_a_common_word_is_not_taken_from_plain_speech(bot):
    assert "Ask" not in bot.last("can I ask something")
