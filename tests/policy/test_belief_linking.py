import pytest

from rasa_kbmem.nlu.language import language
from rasa_kbmem.policy.belief.linking import WHOLE, ValueLinker

VALUES = [
    ["london liverpool street", "ely", "europäisch", "concert hall", "museum"],
    ["09:15", "17:45"],
    ["1", "2"],
]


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
    ],
)
def test_a_value_is_found_in_other_forms(text, slot, value, is_whole):
    linker = ValueLinker(VALUES, language("en"))
    links = linker.link(text).links
    assert [(each.slot, each.value, each.way == WHOLE) for each in links] == [(slot, value, is_whole)]
