import json
import sqlite3
import tarfile

import pytest

from rasa_kbmem.backends.database.source import REFRESH_SECONDS
from tests.bots import Bot, configure, edit, train
from tests.servers import wait_until
from tests.shop import KB, RESPONSES, create_lamps, shop


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    return Bot(train(shop(tmp_path_factory.mktemp("live"))))


@pytest.fixture
def bot(trained):
    before = (trained.project / "kb.csv").read_text()
    yield trained
    (trained.project / "kb.csv").write_text(before)


def test_a_new_row_with_new_values_is_used_from_the_next_message(bot):
    edit(bot.project / "kb.csv", "Gemini,", "Hydra,turquoise,5,H-800\nGemini,")
    assert bot.chat("a turquoise lamp", "what is its code") == ["Try Hydra for 5.", "The code is H-800."]


def test_a_changed_value_is_read_again_before_it_is_spoken(bot):
    bot.chat("a red lamp")
    edit(bot.project / "kb.csv", "B-200", "B-201")
    assert bot.last("what is its code", sender=bot.sender) == "The code is B-201."


def test_a_deleted_row_is_neither_offered_nor_spoken_of(bot):
    bot.chat("a red lamp")
    edit(bot.project / "kb.csv", "Aurora,red,30,A-100\nBorealis,red,20,B-200\n", "")
    assert "-" not in bot.last("what is its code", sender=bot.sender)
    assert bot.last("another one", sender=bot.sender) == "Try Corvus for 45."


@pytest.mark.parametrize("ending", ["", "name,col", "Borealis,red,20,B-2", "Borealis,re"])
def test_a_half_written_file_gives_no_wrong_answer(bot, ending):
    assert bot.last("a red lamp") == "Try Borealis for 20."
    whole = (bot.project / "kb.csv").read_text()
    (bot.project / "kb.csv").write_text(whole[: whole.index(ending) + len(ending)])
    assert bot.chat("a red lamp", "what is its code") == ["Try Borealis for 20.", "The code is B-200."]


def test_a_query_with_100000_matches_offers_the_best_and_keeps_the_tracker_small(bot):
    with (bot.project / "kb.csv").open("a") as file:
        file.writelines(f"lamp{n},white,{(n * 7919 + 5) % 100_000 + 1},W{n}\n" for n in range(100_000))
    replies = bot.chat("a white lamp", *["another one"] * 24)
    assert [reply.split()[-1] for reply in replies[:1] + replies[-1:]] == ["1.", "25."]
    first_turn = list(bot.tracker().events)[:20]
    assert len(json.dumps([event.as_dict() for event in first_turn])) < 10_000


def test_sqlite_is_followed(tmp_path):
    with sqlite3.connect(tmp_path / "kb.db") as database:
        database.execute("CREATE TABLE lamps (name TEXT PRIMARY KEY, colour TEXT, price INT, code TEXT)")
        database.executemany(
            "INSERT INTO lamps VALUES (?, ?, ?, ?)", [line.split(",") for line in KB.split()[1:]]
        )
    bot = Bot(train(configure(shop(tmp_path), knowledge_base="kb.db")))
    with database:
        database.execute("UPDATE lamps SET price = 2 WHERE code = 'C-300'")
    assert bot.last("a red lamp") == "Try Corvus for 2."


def test_postgres_is_followed_and_its_password_is_kept_secret(postgres, tmp_path, caplog):
    create_lamps(postgres)
    project = shop(tmp_path, responses=RESPONSES | {"utter_default": "Pardon?"})
    bot = Bot(train(configure(project, knowledge_base=postgres.written_url, tables=["lamps"])))
    assert bot.last("a red lamp") == "Try Borealis for 20."
    postgres.execute("UPDATE lamps SET code = 'B-201' WHERE name = 'Borealis'")
    assert bot.last("what is its code", sender=bot.sender) == "The code is B-201."

    name = "x'; DROP TABLE lamps; --"
    postgres.execute("INSERT INTO lamps VALUES (:name, 'teal', 5, 'X-1')", [{"name": name}])
    wait_until(lambda: bot.last("a teal lamp") == f"Try {name} for 5.", 3 * REFRESH_SECONDS)

    postgres.stop()
    try:
        assert bot.last("what is its code", sender=bot.sender) == "Pardon?"
        assert bot.last("a red lamp") == "Pardon?"
    finally:
        postgres.start()
    wait_until(lambda: bot.last("a red lamp") == "Try Borealis for 20.", 5 * REFRESH_SECONDS)

    with tarfile.open(bot.model) as archive:
        assert not any(b"s3cret" in archive.extractfile(m).read() for m in archive if m.isfile())
    assert "s3cret" not in caplog.text
