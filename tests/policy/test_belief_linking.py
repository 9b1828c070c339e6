import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rasa_kbmem.nlu.language import language
from rasa_kbmem.policy.belief.exchanges import ANY_VALUE, Slot
from rasa_kbmem.policy.belief.linking import ValueLinker
from rasa_kbmem.policy.belief.options import OptionFinder

VALUES = [
    ["london liverpool street", "ely", "europäisch", "concert hall", "museum"],
    ["09:15", "17:45"],
    ["1", "2"],
    ["cheap", "moderate", "expensive"],
]
LINKER = ValueLinker(VALUES, language("en"))


@pytest.mark.parametrize(
    ("text", "slot", "value", "is_whole"),
    [
        ("to Ely, please", 0, "ely", True),
        ("a concerthall", 0, "concert hall", True),
        ("to liverpool street", 0, "london liverpool street", False),
        ("any museums?", 0, "museum", False),
        ("a musuem", 0, "museum", False),
        ("mit europäischem Essen", 0, "europäisch", False),
        ("after 8:05", 1, "08:05", True),
        ("for seven people", 2, "7", True),
        ("something mid range", 3, "moderate", False),
        ("somewhere fancy", 3, "expensive", False),
    ],
)
def test_a_value_is_found_in_other_forms(text, slot, value, is_whole):
    assert [(each.slot, each.value, each.is_whole) for each in LINKER.link(text).links] == [
        (slot, value, is_whole)
    ]


def test_a_word_that_only_looks_like_a_value_is_a_weaker_sign_than_a_typo():
    linker = ValueLinker([["westen", "asiatisch"]], language("de"))
    (word,), (typo,), (compound,) = (
        linker.link(text).links for text in ("testen", "wseten", "panasiatische")
    )
    assert (word.value, typo.value, compound.value) == ("westen", "westen", "asiatisch")
    assert word.strength == compound.strength < typo.strength


SLOTS = [
    Slot("inn", column, "eq", values, values)
    for column, values in {
        "area": ["north", "south"],
        "price": ["cheap", "expensive"],
        "cuisine": ["thai", "greek"],
    }.items()
]


def options(bot, user, belief=None):
    link = (linker := ValueLinker([slot.values for slot in SLOTS], language("en"))).link
    found = OptionFinder(SLOTS, [slot.constants for slot in SLOTS]).find(
        link(bot), link(user), [], belief or {}
    )
    return found, len(linker.link(bot).tokens) + len(linker.link(user).tokens) + 2


@pytest.mark.parametrize(
    ("bot", "user", "waived"),
    [
        ("", "Thai food anywhere", ["area"]),
        ("", "The price doesn't matter, but the cuisine does", ["price"]),
        ("We have a wide price range. What part of town?", "I don't care", ["area"]),
        ("Thai or Greek?", "surprise me", ["cuisine"]),
        ("What part of town?", "any price", ["price"]),
        ("What part of town?", "the north", []),
    ],
)
def test_indifference_goes_to_the_column_that_was_named_or_asked_for(bot, user, waived):
    likely = (each for each in options(bot, user)[0] if each.value == ANY_VALUE and each.prior > 0)
    assert sorted({SLOTS[each.slot].column for each in likely}) == waived


TEXTS = st.lists(st.sampled_from(["north", "any", "price", "thai", "9", ":", "15", "?", ", ", " ", "é"])).map(
    "".join
)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(TEXTS, TEXTS)
def test_an_option_lies_within_the_exchange(bot, user):
    found, tokens = options(bot, user)
    assert all(0 < each.first <= each.last <= tokens for each in found)
