import unicodedata

import pytest

from tests.bots import Bot, train, write

KB = """\
    name,city,size
    Series 200 Side Table,twenty,large
    C++,one,small
    .NET,twenty one,small
    Plan (A),Café Zürich,small
    B&B,上海,large
    Yo! Sushi,art,large
    Joe's Place,Hanoi,small
    credit account,north_american,small
    Ask,Paris,large
    Washington,Washington,large
    Elsewhere,Paris,small
    """
NLU = """\
    version: "3.1"
    nlu:
    - intent: book
      examples: |
        - a table in [Paris](city)
        - a table in [Hanoi](city)
        - book a table in [Paris](city) please
        - a room in [Lyon](city)
    - intent: greet
      examples: |
        - hello
        - hi there
    - synonym: large
      examples: |
        - big
    """


@pytest.fixture(scope="module")
def bot(tmp_path_factory):
    pipeline = [
        {"name": "WhitespaceTokenizer"},
        {"name": "rasa_kbmem.KBEntityFeaturizer", "knowledge_base": "kb.csv"},
        {"name": "CountVectorsFeaturizer"},
        {
            "name": "DIETClassifier",
            "epochs": 60,
            "number_of_transformer_layers": 0,
            "learning_rate": 0.02,
            "random_seed": 1,
        },
    ]
    files = {
        "kb.csv": KB,
        "data/nlu.yml": NLU,
        "domain.yml": {"version": "3.1", "intents": ["book", "greet"], "entities": ["name", "city", "size"]},
        "config.yml": {"recipe": "default.v1", "language": "en", "pipeline": pipeline, "policies": []},
    }
    return Bot(train(write(tmp_path_factory.mktemp("nlu"), files)))


def own(bot, text):
    return [entity for entity in bot.entities(text) if entity["extractor"] == "KBEntityFeaturizer"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("is series 200 side table in stock?", ["Series 200 Side Table"]),
        ("twenty one", ["twenty one"]),
        ("do you teach c++?", ["C++"]),
        ("do you teach c?", []),
        ("or .net, plan (a) and b&b", [".NET", "Plan (A)", "B&B"]),
        ("cafe zurich", ["Café Zürich"]),
        ("明天上海的天气", ["上海"]),
        ("a party", []),
        ("yo! sushi", ["Yo! Sushi"]),
        ("joe’s  place", ["Joe's Place"]),
        ("Hanoi, please", ["Hanoi"]),
        ("hanoi's fine", ["Hanoi"]),
        ("north american food", ["north_american"]),
        ("big shoes", ["large"]),
        ("can I ask something", []),
    ],
)
def test_values_are_typed_in_the_knowledge_bases_spelling(bot, text, expected):
    assert [entity["value"] for entity in own(bot, text)] == expected


def test_offsets_point_into_the_typed_text(bot):
    typed = unicodedata.normalize("NFD", "Café Zürich")
    text = f"to {typed} now"
    assert [text[entity["start"] : entity["end"]] for entity in own(bot, text)] == [typed]


def test_a_typo_is_marked_as_inexact(bot):
    assert [(e["value"], e["exact"]) for e in own(bot, "my credit acount")] == [("credit account", False)]


def test_an_entity_that_diet_also_finds_comes_once(bot):
    assert [e["extractor"] for e in bot.entities("a room in Lyon")] == ["DIETClassifier"]
    assert [(e["entity"], e["value"]) for e in bot.entities("a table in Paris")] == [("city", "Paris")]


@pytest.mark.parametrize(
    ("text", "types"),
    [("hotels in Washington", {"city"}), ("Washington " * 101, {"city", "name"})],
    ids=["parsed", "too long to parse"],
)
def test_a_value_of_two_columns_has_both_types_unless_the_parser_can_tell(bot, text, types):
    assert {entity["entity"] for entity in own(bot, text)} == types


def test_each_value_gives_its_columns_feature_to_its_tokens(bot):
    from rasa.nlu.tokenizers.whitespace_tokenizer import WhitespaceTokenizer
    from rasa.shared.nlu.training_data.message import Message

    nodes = bot.agent.processor.graph_runner._instantiated_nodes
    featurizer = next(node._component for name, node in nodes.items() if "KBEntityFeaturizer" in name)
    messages = WhitespaceTokenizer(WhitespaceTokenizer.get_default_config()).process(
        [Message({"text": "a large cafe zurich"})]
    )
    tokens, sentence = featurizer.process(messages)[0].get_sparse_features("text")
    assert tokens.features.toarray().tolist() == [[0, 0, 0], [0, 0, 1], [1, 0, 0], [1, 0, 0]]
    assert sentence.features.toarray().tolist() == [[1, 0, 1]]
