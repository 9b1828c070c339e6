import pytest

from rasa_kbmem.dialogue import UserTurn
from rasa_kbmem.nlu.extractor import MentionExtractor
from rasa_kbmem.ontology import Ontology
from tests.tables import kb_of

KB = kb_of(
    ["name", "town", "day", "leaves", "disk", "open"],
    [
        ["Ada", "March", "2024-11-30", "09:30", "32 GB", "Tue"],
        ["Bo", "Ely", "2025-04-01", "7:15 PM", "64 GB", "Fri"],
    ],
)


def mentions(text, queried=("day", "leaves", "disk")):
    extractor = MentionExtractor(KB, Ontology(KB.schema, operators=dict.fromkeys(queried, ("eq",))))
    return [(m.column, m.value, m.unit) for m in extractor.extract(UserTurn(text)).mentions]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("after 7pm or 8.30 a.m.", [("leaves", "19:00", ""), ("leaves", "08:30", "")]),
        ("to March on 3 March", [("town", "March", ""), ("day", "2025-03-03", "")]),
        ("on Dec 24th", [("day", "2024-12-24", "")]),
        ("1 TB or 32gb for £5", [("#number", "1", "tb"), ("#number", "32", "gb"), ("#number", "5", "£")]),
        ("on tuesday", [("open", "Tue", "")]),
    ],
)
def test_typed_values_are_parsed(text, expected):
    assert mentions(text) == expected


def test_a_column_that_no_story_queries_is_mentioned_only_by_its_own_cells():
    assert mentions("book it for 8pm", queried=()) == []
    assert mentions("7:15 pm with 32 GB", queried=()) == [("leaves", "7:15 PM", ""), ("disk", "32 GB", "")]
