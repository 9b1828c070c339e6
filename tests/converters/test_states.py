"""Corpora with states become projects whose bot learns their wording, in an invented language too."""

import json
import random

import pytest

from rasa_kbmem.adapters.player import Player
from rasa_kbmem.cli import main
from rasa_kbmem.schema.query import Query
from rasa_kbmem.yaml_files import read_yaml
from tests.bots import Bot, inside, train, write

ANY = "kuma nai"
ONTOLOGY = {
    "request": ["tel"],
    "Tabe Mono": ["sorrel", "pindar", "valkor", "druvik", "melost"],
    "basho": ["kita", "minami"],
}


def woz_turn(prompt, message, state):
    informs = [{"act": "inform", "slots": [list(pair)]} for pair in state.items()]
    belief = [*informs, {"act": "request", "slots": [["slot", "tel"]]}]
    return {"system_transcript": prompt, "transcript": message, "belief_state": belief}


def woz_dialogue(chance, foods):
    """Foods are inflected, 'ue' means kita, and 'ne gravas' lifts whichever slot was asked about."""
    food, area = chance.choice(foods), chance.choice([("ue", "kita"), ("minami", "minami")])
    said = {"Tabe Mono": (f"mi volo {food}es", food), "basho": (f"en {area[0]} bonvolu", area[1])}
    first, second = chance.sample(sorted(said), 2)
    answer, label = ("ne gravas", ANY) if chance.random() < 0.4 else said[second]
    state = {first: said[first][1], second: label}
    turns = [
        ("", said[first][0], {first: said[first][1]}),
        (f"which {second}?", answer, state),
        ("there is one", "dankon", state),
    ]
    return {"dialogue": [woz_turn(*turn) for turn in turns]}


@pytest.fixture(scope="module")
def woz(tmp_path_factory):
    folder, chance, foods = tmp_path_factory.mktemp("woz"), random.Random(0), ONTOLOGY["Tabe Mono"]
    contents = {
        "ontology": {"informable": ONTOLOGY},
        "train": [woz_dialogue(chance, foods[:4]) for _ in range(60)],
        "test": [woz_dialogue(chance, foods) for _ in range(20)],
    }
    return train(convert_woz(folder, contents)), contents["test"]


def convert_woz(folder, contents):
    write(folder, {f"{name}.json": json.dumps(each) for name, each in contents.items()})
    parts = [f"--{name}={name}.json" for name in contents if name != "ontology"]
    with inside(folder):
        assert main(["convert", "woz", "--kb=ontology.json", "--language=eo", *parts, "--out=bot"]) == 0
    return folder / "bot"


def states_of(model, stories):
    out = model.parents[1] / "results"
    assert main(["evaluate", f"--model={model}", f"--stories={stories}", f"--out={out}"]) == 0
    lines = [json.loads(line) for line in (out / "states.jsonl").read_text().splitlines()]
    return json.loads((out / "report.json").read_text())["joint_goal_accuracy"], lines


def test_the_bot_tracks_inflected_new_and_lifted_values(woz):
    model, test = woz
    accuracy, lines = states_of(model, model.parents[1] / "tests")
    labels = [
        {
            f"restaurant.{slot.lower().replace(' ', '_')}": value
            for each in turn["belief_state"][:-1]
            for slot, value in each["slots"]
        }
        for item in test
        for turn in item["dialogue"]
    ]
    assert [line["expected"] for line in lines] == labels and {"melost", ANY} <= {
        v for s in labels for v in s.values()
    }
    assert accuracy == 1.0
    assert Bot(model).chat("mi volo melostes", "en ue bonvolu") == ["Noted: melost.", "Noted: kita, melost."]


@pytest.mark.parametrize(
    ("responses", "reply"),
    [
        ({"utter_kb_ask": [{"text": "Where?"}]}, "Where?"),
        ({"utter_noted": [{"text": "Noted: kita."}], "utter_default": [{"text": "Pardon?"}]}, "Pardon?"),
    ],
    ids=["asks", "falls back where it would not say its guess"],
)
def test_the_bot_owns_up_to_a_word_that_stories_take_either_way(tmp_path, responses, reply):
    def dialogue(message, area):
        return {"dialogue": [woz_turn("", message, {"basho": area})]}

    meanings = [("ue", "kita"), ("shita", "minami"), ("soko", "kita"), ("soko", "minami")]
    contents = {"ontology": {"informable": ONTOLOGY}, "train": [dialogue(*each) for each in meanings * 12]}
    domain = read_yaml((project := convert_woz(tmp_path, contents)) / "domain.yml")
    domain["responses"] |= responses
    write(project, {"domain.yml": domain})
    assert Bot(train(project)).chat("soko", "ue") == [reply, "Noted: kita."]


def test_the_bot_goes_on_from_its_own_state_and_never_the_storys(woz, tmp_path):
    def turn(text, **query):
        return [
            {"user": text},
            {"slot_was_set": [{"kbmem_query": query}]},
            {"action": "utter_kb_query"},
            {"action": "utter_noted"},
        ]

    steps = turn("mi volo sorreles", tabe_mono="pindar") + turn(
        "en minami bonvolu", tabe_mono="pindar", basho="minami"
    )
    write(tmp_path, {"s.yml": {"stories": [{"story": "mislabelled", "steps": steps}]}})
    accuracy, lines = states_of(woz[0], tmp_path)
    assert (accuracy, lines[1]["predicted"]) == (
        0.0,
        {"restaurant.tabe_mono": "sorrel", "restaurant.basho": "minami"},
    )


HEADER = "# Dialogue ID\tTurn Index\tLast Turn\tSystem Response\tUser Utterance"
HEADER += "\thotel-area\thotel-book day\ttaxi-leaveat\t\n"
LINES = [
    "a\t0\tFalse\t\ta room up north on monday\tnorth\tmonday\tnone\n",
    "a\t1\tFalse\tthere is none\tanywhere , and a taxi at 09:15\tdo not care\tmonday\t09:15\n",
    "a\t2\tTrue\tdone\tforget the taxi\tdo not care\tmonday\tnone\n",
]


HOTELS = [{"name": "Elm Lodge", "area": "north", "type": "guesthouse", "location": [1.5, 2.5]}]


def convert_multiwoz(folder, text):
    (write(folder, {"hotel_db.json": json.dumps(HOTELS)}) / "train.tsv").write_text(text)
    with inside(folder):
        return main(["convert", "multiwoz", "--kb", "hotel_db.json", "--train", "train.tsv", "--out", "bot"])


def test_each_change_of_a_table_is_a_query_and_a_booking_filters_nothing(tmp_path):
    assert convert_multiwoz(tmp_path, HEADER + "".join(LINES)) == 0
    (story,) = read_yaml(tmp_path / "bot" / "data" / "stories.yml")["stories"]
    slots = [slot for step in story["steps"] for slot in step.get("slot_was_set", ())]
    assert [slot["kbmem_query"] for slot in slots if "kbmem_query" in slot] == [
        {"area": "north", "book_day": "monday"},
        {"area": {"any": True}, "book_day": "monday"},
        {"leaveat": {"gte": "09:15"}},
        {},
    ]
    kb = Player(train(tmp_path / "bot")).kb
    assert kb.search(Query.parse({"area": "north", "book_day": "monday"}, "hotel")).count == 1


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEADER + LINES[0] + "a\t1\tshort\n", "train.tsv, line 3"),
        ("".join(LINES), "needs a header line"),
        (HEADER + "Total" + "\t" * 7 + "3\n", "line 2: it has no Turn Index"),
        (HEADER, "no dialogues"),
    ],
)
def test_a_bad_file_gives_the_cause(tmp_path, capsys, text, message):
    assert convert_multiwoz(tmp_path, text) == 1
    assert message in capsys.readouterr().err
