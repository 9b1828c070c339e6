import pytest

from rasa_kbmem.generation.consensus import most_agreed
from rasa_kbmem.nlu.words import Word


def words(text):
    return [Word(each, each, ("place",) if each.istitle() else ()) for each in text.split()]


@pytest.mark.parametrize(
    "drafts",
    [
        ["okay", "go to Elm now", "go to Oak now", "head for Elm"],
        ["a table for two for two for two", "a table for two please", "a table for two", "for two"],
        ["it is Elm", "it is Elm near Oak", "Elm is near Oak", "it is near Oak"],
    ],
)
def test_the_draft_that_says_what_the_others_say_wins(drafts):
    assert most_agreed(list(map(words, drafts))) == 1
