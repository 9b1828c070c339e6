import random
import unicodedata

import pytest

from rasa_kbmem.limits import MAX_MESSAGE_CHARACTERS
from rasa_kbmem.nlu.matcher import Matcher
from rasa_kbmem.ontology import Lexicon
from tests.tables import kb_of


def found(values, text):
    matcher = Matcher(kb_of(["name"], [[value] for value in values]), Lexicon())
    _, spans, matches = matcher.match(text)
    return [(m.links[0].value, text[spans[m.first][0] : spans[m.stop - 1][1]]) for m in matches]


@pytest.mark.parametrize("seed", range(40))
def test_a_value_is_found_however_it_is_typed(seed):
    chance = random.Random(seed)

    def word():
        return "q" + "".join(chance.choices("bdkzéüñåx", k=chance.randint(4, 7)))

    values = [" ".join(word() for _ in range(chance.randint(1, 3))).title() for _ in range(50)]
    value = chance.choice(values)
    typed = chance.choice([str.upper, str.lower, str])(value).replace(
        " ", chance.choice([" ", "  ", "_", "-"])
    )
    typed = unicodedata.normalize(chance.choice(["NFC", "NFD"]), typed)
    text = chance.choice(["", "is ", "¿(", "😀 "]) + typed + chance.choice(["", "?", ", please", "'s fine"])
    assert found(values, text) == [(value, typed)]


@pytest.mark.parametrize("seed", range(20))
def test_matches_in_any_text_are_in_order_and_apart(seed):
    chance = random.Random(seed)
    pieces = [
        "ab",
        "ab cd",
        "cd",
        " ",
        " ",
        "ß",
        "İ",
        "上海",
        "海",
        "ﬁ",
        "\n",
        "'",
        ".",
        "c++",
        "\u0301",
        "4.5",
        "\0",
    ]
    text = "".join(chance.choices(pieces, k=60))
    matcher = Matcher(kb_of(["name"], [["ab cd"], ["上海"], ["海"], ["C++"]]), Lexicon())
    _, spans, matches = matcher.match(f"上海 {text}")
    bounds = [edge for match in matches for edge in (spans[match.first][0], spans[match.stop - 1][1])]
    assert bounds and bounds == sorted(bounds) and bounds[-1] <= len(text) + 3


def test_a_typo_that_fits_two_values_matches_neither():
    assert found(["Marlton", "Carlton"], "to darlton") == []
    assert found(["Marlton"], "to darlton") == [("Marlton", "darlton")]


def test_a_real_word_is_no_typo():
    assert found(["Paris"], "spare parts") == []


def test_a_message_past_the_limit_is_not_searched():
    assert found(["Paris"], "paris".ljust(MAX_MESSAGE_CHARACTERS)) == [("Paris", "paris")]
    assert found(["Paris"], "paris".ljust(MAX_MESSAGE_CHARACTERS + 1)) == []


@pytest.mark.parametrize(
    ("language", "text", "values"),
    [
        ("ru", "найди ресторан в Казани", ["Казань"]),
        ("ru", "ресторан в Туле", ["Тула"]),
        ("de", "ein italienisches Lokal", ["italienisch"]),
        ("de", "nein", []),
    ],
)
def test_inflected_values_in_other_languages(language, text, values):
    kb = kb_of(
        ["name", "art", "garten"],
        [["a1", "Казань", "ja"], ["a2", "Тула", "nein"], ["a3", "italienisch", "ja"]],
    )
    matches = Matcher(kb, Lexicon(language)).match(text).matches
    assert [match.links[0].value for match in matches] == values
