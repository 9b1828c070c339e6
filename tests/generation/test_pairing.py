import pytest

from rasa_kbmem.backends.knowledge_base import KnowledgeBase
from rasa_kbmem.backends.sources.json_file import table_of_records
from rasa_kbmem.dialogue import QUERY_RESPONSE, START, TEXT_RESPONSE, BotTurn, Step, UserTurn
from rasa_kbmem.generation.pairing import Pairing
from rasa_kbmem.nlu.extractor import MentionExtractor
from rasa_kbmem.nlu.words import Splitter
from rasa_kbmem.ontology import Ontology
from rasa_kbmem.schema.query import Query
from rasa_kbmem.state.dialogue_state import DialogueState
from rasa_kbmem.state.script import Script
from tests.shop import KB


@pytest.mark.parametrize(
    ("before", "draft", "is_true"),
    [
        ([], "Aurora is red, and costs 30.", True),
        ([], "Aurora costs 20.", False),
        ([], "Aurora costs 30, and Draco 15.", True),
        ([], "Aurora costs 15, and Draco 30.", False),
        ([], "There are Aurora, Draco and Fornax.", True),
        ([], "The one for 15 is red.", False),
        (["Try Aurora.", "its code?"], "It is A-100.", True),
        (["Try Aurora.", "its code?"], "It is B-200.", False),
        (["Try Aurora.", "and a blue one?"], "That costs 15.", True),
        (["Try Aurora.", "is it blue?"], "Aurora is not blue, and costs 30.", True),
        (["Try Aurora.", "is it blue?"], "Aurora is blue, and costs 30.", False),
    ],
)
def test_a_draft_gives_each_row_its_own_values(before, draft, is_true):
    header, *rows = (line.split(",") for line in KB.split())
    kb = KnowledgeBase([table_of_records("lamps", [dict(zip(header, row, strict=True)) for row in rows])])
    extractor = MentionExtractor(kb, Ontology())
    script = Script(DialogueState(extractor), Splitter(extractor.matcher, {}), {})
    turns = [START, BotTurn(QUERY_RESPONSE, query=Query())]
    turns += [BotTurn(TEXT_RESPONSE, text=before[0]), UserTurn(before[1])] if before else []
    for turn in turns:
        script.add(Step(turn))
    assert Pairing(script).holds(script.splitter.split(draft, script.near)) == is_true
