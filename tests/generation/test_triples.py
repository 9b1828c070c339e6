from rasa_kbmem.generation.hmn.features import triples_of
from rasa_kbmem.schema.tables import Row


def test_a_rows_name_can_be_found_by_its_numbers():
    rows = [
        Row("inns", name, {"name": name, "area": "north", "stars": stars})
        for name, stars in (("Elm", "4"), ("Oak", "2"))
    ]
    assert [word.spelling for word, features in triples_of(rows) if "stars=4" in features] == ["Elm"]
