"""What is kept between turns changes nothing, and holds on to no outdated table."""

import gc
import weakref

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rasa.shared.core.trackers import DialogueStateTracker

from rasa_kbmem.adapters.policy import KBMemPolicy
from tests.bots import Bot, edit, train
from tests.shop import RESPONSES, shop

MESSAGES = [
    *("a red lamp", "a blue lamp", "a purple lamp", "another one", "the first one", "i will buy it"),
    *("what is its code", "what is the code of Corvus", "xyzzy", "/restart", "/back"),
]


@pytest.fixture(scope="module")
def bot(tmp_path_factory):
    pipeline = [
        {"name": "WhitespaceTokenizer"},
        {"name": "rasa_kbmem.KBEntityFeaturizer", "knowledge_base": "kb.csv"},
    ]
    responses = RESPONSES | {"utter_kb_gone": "{kb_name} is gone."}
    return Bot(train(shop(tmp_path_factory.mktemp("cache"), pipeline=pipeline, responses=responses)))


@pytest.fixture
def table(bot):
    before = (path := bot.project / "kb.csv").read_text()
    yield path
    path.write_text(before)


def sessions_of(bot):
    nodes = bot.agent.processor.graph_runner._instantiated_nodes.values()
    return next(node._component for node in nodes if isinstance(node._component, KBMemPolicy)).sessions


@settings(max_examples=30, deadline=None, derandomize=True)
@given(messages=st.lists(st.sampled_from(MESSAGES), min_size=1, max_size=8))
def test_replaying_a_tracker_gives_the_state_that_following_it_did(bot, messages):
    bot.chat(*messages)
    tracker, domain = bot.tracker(), bot.agent.domain
    events = [event.as_dict() for event in tracker.events]
    copy = DialogueStateTracker.from_dict(f"copy of {bot.sender}", events, domain.slots)
    followed, replayed = (sessions_of(bot).catch_up(each, domain)[0] for each in (tracker, copy))
    assert followed is not replayed and followed.state == replayed.state
    assert followed.decide() == replayed.decide()


def test_edits_leave_one_copy_in_memory(bot, table):
    copies = []
    gc.disable()  # a table's memory is not Python's, so it must not wait for the collector
    try:
        for price in range(20, 15, -1):
            edit(table, f"red,{price}", f"red,{price - 1}")
            assert bot.last("a red lamp") == f"Try Borealis for {price - 1}."
            copies.append(weakref.ref(sessions_of(bot).source.current().table(None)))
        assert [copy() is not None for copy in copies] == [False] * 4 + [True]
    finally:
        gc.enable()


def test_a_namesake_inserted_above_is_not_sold_in_the_offered_rows_place(bot, table):
    bot.chat("a red lamp")
    edit(table, "Aurora,", "Borealis,red,5,Z-9\nAurora,")
    assert bot.last("what is its code", sender=bot.sender) == "The code is B-200."


def test_the_bot_says_that_a_deleted_row_is_gone(bot, table):
    bot.chat("a red lamp")
    edit(table, "Borealis,red,20,B-200\n", "")
    assert bot.chat("i will buy it", "another one", sender=bot.sender) == [
        "Borealis is gone.",
        "Try Aurora for 30.",
    ]
