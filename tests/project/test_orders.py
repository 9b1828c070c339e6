"""The manual's order-status bot, on PostgreSQL."""

import os
import tarfile

import pytest
import sqlalchemy
from hypothesis import given, settings
from hypothesis import strategies as st
from rasa.shared.core.trackers import DialogueStateTracker

from rasa_kbmem.cli import main
from rasa_kbmem.yaml_files import read_yaml
from tests.bots import Bot, inside, train
from tests.manual import blocks, commands_in, transcript_in
from tests.servers import wait_until

PAGE = "docs/order-status.md"
PARDON = "Sorry, I didn't follow that."


@pytest.fixture(scope="module")
def bot(postgres, tmp_path_factory):
    postgres.execute("DROP DATABASE IF EXISTS shop", autocommit=True)
    postgres.execute("CREATE DATABASE shop", autocommit=True)
    shop = postgres.with_database("shop")
    shop.execute(blocks(PAGE, "sql")[0])
    os.environ["KB_URL"] = shop.url
    folder, (init, check) = tmp_path_factory.mktemp("orders"), commands_in(PAGE)
    with inside(folder):
        assert main(init) == 0
    with inside(folder / "order_bot"):
        assert main(check) == 0
    bot = Bot(train(folder / "order_bot"))
    bot.database = shop
    return bot


def afresh(bot, sender, *messages):
    bot.run(bot.agent.tracker_store.save(DialogueStateTracker(sender, bot.agent.domain.slots)))
    return bot.chat(*messages, sender=sender)


def test_the_transcript(bot):
    messages, replies = transcript_in(PAGE)
    assert afresh(bot, "u1", *messages) == replies


def test_a_user_with_one_order_is_told_of_that_one(bot):
    assert "packing" in afresh(bot, "u2", "where is my order?")[0]
    assert afresh(bot, "u9", "where is my order?") == ["I have nothing that matches “my order”."]


def test_neither_the_project_nor_the_model_holds_a_row_or_the_password(bot):
    # The encoder's own files have many a number in them.
    files = [p.read_bytes() for p in bot.project.rglob("*") if p.suffix in (".yml", ".json")]
    with tarfile.open(bot.model) as archive:
        files += [archive.extractfile(each).read() for each in archive if each.name.endswith(".json")]
    assert not [word for word in (b"10442", b"Velvet Cushion", b"s3cret") for file in files if word in file]


def test_a_password_on_the_command_line_is_not_written(bot, tmp_path, capsys):
    options = ["--tables", "customers", "--scope", "customers.id=user_id", "--out", str(tmp_path)]
    assert main(["init", "--kb", bot.database.url, *options]) == 0
    policy = read_yaml(tmp_path / "config.yml")["policies"][-1]
    assert (policy["knowledge_base"], policy["scope"]) == (
        bot.database.written_url,
        {"customers.id": "user_id"},
    )
    assert "password_hash of 'customers'" in capsys.readouterr().out
    assert "password" not in (tmp_path / "domain.yml").read_text()
    assert main(["check", str(tmp_path)]) == 0


PROBES = [
    *("what is the status of order 20001?", "20001", "2001", "tell me about 20002", "where is my order?"),
    *("how many orders are there?", "list all orders", "the newest order", "an early one", "another one"),
    *("anything returned?", "retruned", "orders of u2", "the second one", "orders for Velvet Cushion"),
    *("the total price of my orders", '/search{"customer": "u2"}', '/ask{"order_number": "20001"}', "yes"),
]
OTHERS = st.lists(
    st.tuples(
        st.integers(1, 3),
        st.sampled_from(["returned", "shipped"]),
        st.sampled_from(["2019-01-01", "2030-01-01"]),
    ),
    min_size=1,
    max_size=4,
)


def seen_by_u1(bot, messages):
    replies = afresh(bot, "u1", *messages)
    events = [event.as_dict() for event in bot.tracker().events]
    for event in events:
        for part in (event, event.get("parse_data") or {}):
            part.pop("timestamp", None), part.pop("message_id", None)
    return replies, events


@settings(max_examples=25, deadline=None, derandomize=True)
@given(messages=st.lists(st.sampled_from(PROBES), min_size=2, max_size=4), others=OTHERS)
def test_nothing_that_a_user_sees_depends_on_other_users_rows(bot, messages, others):
    before = seen_by_u1(bot, messages)
    rows = [dict(zip("npsd", (number, *row), strict=True)) for number, row in enumerate(others, 20001)]
    bot.database.execute("INSERT INTO orders VALUES (:n, 'u2', :p, :s, :d)", rows)
    try:
        assert seen_by_u1(bot, messages) == before
    finally:
        bot.database.execute("DELETE FROM orders WHERE order_number > 20000")


def test_a_row_that_changes_or_goes_to_another_user_counts_at_once(bot):
    assert afresh(bot, "u1", "the status of 10441?") == ["The status of order 10441 is shipped."]
    try:
        bot.database.execute("UPDATE orders SET status = 'lost' WHERE order_number = 10441")
        assert bot.last("what is its status?", sender="u1") == "The status of order 10441 is lost."
        bot.database.execute("UPDATE orders SET customer = 'u2' WHERE order_number = 10441")
        assert bot.last("what is its status?", sender="u1") == "Sorry, that one is no longer there."
    finally:
        bot.database.execute(
            "UPDATE orders SET status = 'shipped', customer = 'u1' WHERE order_number = 10441"
        )


def test_a_locked_table_stops_only_the_turns_that_need_it(bot):
    afresh(bot, "u1", "the status of 10441?")
    with bot.database.connect() as connection:
        connection.execute(sqlalchemy.text("LOCK TABLE orders"))
        messages = ["what is its status?", "another one", "list my orders", "the status of 10443?", "thanks"]
        assert bot.chat(*messages, sender="u1") == [*[PARDON] * 4, "You're welcome."]
    wait_until(
        lambda: bot.last("what is its status?", sender="u1") == "The status of order 10441 is shipped.", 20
    )
