import io
import json
import tarfile

import pytest
from rasa.shared.exceptions import RasaException

from tests.bots import Bot, configure, edit, story, train, training_error
from tests.shop import RESPONSES, STORIES, search, shop


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"knowlege_base": "kb.csv"}, "has no option 'knowlege_base'. Did you mean 'knowledge_base'?"),
        ({"knowledge_base": "gone.csv"}, "gone.csv does not exist. Put the file there"),
        ({"epochs": "many"}, "must be a whole number"),
        ({"architecture": "memnn"}, "Did you mean 'memn2n'?"),
        ({"match_type": True}, "is for kb_memn2n and memn2n"),
        ({"knowledge_base": None, "tables": ["kb"]}, "`tables:` needs `knowledge_base:`"),
        ({"knowledge_base": None, "embed_knowledge_base": True}, "`embed_knowledge_base:` needs"),
        ({"name": "rasa_kbmem.HMNPolicy", "architecture": "seq2seq", "hops": 2}, "means nothing to seq2seq"),
        ({"name": "rasa_kbmem.HMNPolicy", "width": 33}, "`width:` must be even"),
        ({"dialogues": "nowhere"}, "nowhere does not exist"),
        ({"knowledge_base": "postgresql://bot:hunter2@127.0.0.1/shop"}, "Write each without braces"),
    ],
)
def test_a_bad_option_is_named(tmp_path, options, message):
    error = training_error(configure(shop(tmp_path), **options))
    assert message in error and "hunter2" not in error


def test_a_placeholder_that_names_no_column(tmp_path):
    error = training_error(shop(tmp_path, responses=RESPONSES | {"utter_code": "It is {kb_cod}."}))
    assert "'utter_code' has {kb_cod}, which names no column. Did you mean 'kb_code'?" in error


def test_a_value_from_nowhere_names_its_story_and_line(tmp_path):
    error = training_error(shop(tmp_path, stories=[story(*search("red", "Andromeda")), *STORIES]))
    assert "stories.yml, line 3, story 'story 1'" in error and "'Andromeda', which is in neither" in error


def test_a_missing_slot_comes_with_its_definition(tmp_path):
    edit(shop(tmp_path) / "domain.yml", "kb_price:", "kb_cost:")
    assert "`kb_price: {type: any, mappings: [{type: custom}]}`" in training_error(tmp_path)


def test_two_policies_that_fill_in_values_are_refused(tmp_path):
    project = configure(
        shop(tmp_path), [{"name": "rasa_kbmem.KBMemPolicy", "knowledge_base": "kb.csv"} for _ in range(2)]
    )
    assert "has two policies of this plugin" in training_error(project)


def altered(model, target, name, change):
    with tarfile.open(model) as source, tarfile.open(target, "w:gz") as archive:
        for member in source:
            content = source.extractfile(member).read() if member.isfile() else b""
            content = change(content) if member.name.endswith(name) else content
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return target


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("weights.safetensors", lambda data: data[:-100], "damaged or cut short"),
        ("model.json", lambda data: data[:-100], "model.json is damaged"),
        (
            "model.json",
            lambda data: json.dumps(json.loads(data) | {"format": 99}).encode(),
            "Upgrade rasa_kbmem",
        ),
    ],
)
def test_a_model_that_cannot_be_read_gives_one_error(shop_model, tmp_path, name, change, message):
    with pytest.raises(RasaException, match=message):
        Bot(altered(shop_model, tmp_path / "model.tar.gz", name, change))


def test_a_knowledge_base_that_changed_or_went_is_an_error_at_load(tmp_path):
    model = train(configure(shop(tmp_path), epochs=1))
    edit(tmp_path / "kb.csv", "price", "cost")
    with pytest.raises(RasaException, match="no longer has the column 'price'"):
        Bot(model)
    (tmp_path / "kb.csv").unlink()
    with pytest.raises(RasaException, match=r"kb\.csv does not exist"):
        Bot(model)


def test_an_embedded_knowledge_base_needs_no_file(tmp_path):
    model = train(configure(shop(tmp_path), embed_knowledge_base=True))
    (tmp_path / "kb.csv").unlink()
    assert Bot(model).last("a red lamp") == "Try Borealis for 20."
