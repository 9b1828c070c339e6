from itertools import permutations

import pytest

from rasa_kbmem.errors import KBMemError
from tests.tables import kb_in, kb_of, names_of, rows_of


def column_of(cells, header="x", **settings):
    rows = [[f"row {letter}", cell] for letter, cell in zip("abcdefgh", cells, strict=False)]
    kb = kb_of(["name", header], rows, **({header: settings} if settings else {}))
    return kb.schema.columns[header], kb


@pytest.mark.parametrize(
    ("cells", "kind", "measures"),
    [
        (["12 kg", "500 g", "3kg"], "number", [12, 0.5, 3]),
        (["45 min", "1 h 30 min", "2 hours", "5 min"], "number", [45, 90, 120, 5]),
        (["4.5/5", "3/5"], "number", [4.5, 3]),
        (['16"', '13.3"'], "number", [16, 13.3]),
        (["32 GB", "1 TB", "16 GB"], "number", [32, 1000, 16]),
        (["€9", "9,50 €", "EUR 1.200,00", "$4"], "number", [9, 9.5, 1200, None]),
        (["£9/night", "£12/night", "£70/week"], "number", [9, 12, None]),
        (["$1,200", "$950.50", "-$3"], "number", [1200, 950.5, -3]),
        (["1 bedroom", "3 bedrooms"], "number", [1, 3]),
        (["85 m²", "120 m²"], "number", [85, 120]),
        (["10", "POA", "40-50", "25", "35"], "number", [10, None, None, 25, 35]),
        (["4,5", "3,5", "4", "5"], "number", [4.5, 3.5, 4, 5]),
        (["9,99", "12,50"], "number", [9.99, 12.5]),
        (["09:30", "7:15 PM", "12 am", "noon"], "time", [570, 1155, 0, 720]),
        (["Tuesday", "sun", "Thurs"], "weekday", [1, 6, 3]),
        (["Yes", "no", "TRUE"], "yes-or-no", [1, 0, 1]),
        (["Y", "N"], "yes-or-no", [1, 0]),
    ],
)
def test_values_compare_by_their_type_and_are_kept_as_written(cells, kind, measures):
    column, kb = column_of(cells)
    assert (column.type, [column.measure(cell) for cell in cells]) == (kind, measures)
    assert [row["x"] for row in rows_of(kb)] == cells


@pytest.mark.parametrize(
    "cell",
    [
        "2025-03-13",
        "13 Mar 2025",
        "March 13th, 2025",
        "13.03.2025",
        "3/13/25",
        "13-Mar-25",
        "Thu, 13 March 2025",
    ],
)
def test_a_date_is_read_in_any_usual_form(cell):
    column, _ = column_of([cell])
    assert (column.type, column.canonical(cell)) == ("date", "2025-03-13")


@pytest.mark.parametrize(
    "cells",
    [
        ["0123 45", "007"],
        ["90210", "02134", "10001"],
        ["12", "14", "X5", "7"],
        ["3G", "4G", "5G"],
        ["12 Broadway", "14 Broadway", "3 Main"],
        ["1/2", "3/4", "5/8"],
        ["Leeds, UK", "York, UK", "Lyon, France"],
        ["Smith, Jo", "Smith, Al", "Jones, Al"],
        ["3 Mill Lane, Leeds", "4 Elm Row, Headingley, Leeds", "9 Oak Way, York"],
        ["Food, Drink", "Food, Drink", "Books"],
        ["1.2.10", "2.0.1"],
    ],
)
def test_what_only_looks_typed_is_text(cells):
    assert column_of(cells)[0].type == "category"


@pytest.mark.parametrize(
    ("cells", "tag"),
    [
        (["wifi; parking", "pool", "parking"], "wifi"),
        (["Hindi, English", "Tamil", "English, French"], "Hindi"),
        (['["wifi", "hot tub"]', '["pool"]'], "hot tub"),
        (['{wifi,"hot tub"}', "{pool}"], "hot tub"),
        (["8,10", "10,12", "12"], 8),
    ],
)
def test_tags(cells, tag):
    column, kb = column_of(cells)
    assert (column.type, names_of(kb, {"x": {"has": tag}})) == ("tags", ["row a"])


def test_dates_that_could_be_either_way_round_must_be_settled(tmp_path):
    text = "name,due\nA,01/01/2025\nB,03/04/2025\n"
    with pytest.raises(KBMemError, match=r"kb.csv, line 3: 03/04/2025 .*day_first: true"):
        kb_in(tmp_path / "kb.csv", text)
    for day_first, day in ((True, "2025-04-03"), (False, "2025-03-04")):
        assert names_of(kb_in(tmp_path / "kb.csv", due={"day_first": day_first}), {"due": day}) == ["B"]
    with pytest.raises(KBMemError, match="line 5: 'due' has the month first"):
        kb_in(tmp_path / "kb.csv", text + "C,13/01/2025\nD,01/13/2025\n")


@pytest.mark.parametrize(
    ("table", "columns", "name"),
    [
        ("books", {"note": ["", "signed", ""], "title": ["Dune", "1984", "Emma"]}, "title"),
        ("t", {"city": ["Rome", "Oslo", "Bern"], "name": ["Ada", "Bo", "Cy"]}, "name"),
        ("t", {"street": ["1 Elm Row", "2 Oak Way"], "who": ["Ada", "Bo"], "id": ["1", "2"]}, "who"),
        ("orders", {"email": ["a@b.org", "c@d.org"], "order_number": ["10234", "10235"]}, "order_number"),
        ("orders", {"customer": ["Ada", "Bo"], "order_id": ["A-1", "A-2"], "sum": ["3", "4"]}, "order_id"),
        ("plants", {"habitat": ["Wet meadow", "Dry slope"], "plant": ["Iris", "Sage"]}, "plant"),
        ("t", {"about": ["a b c d e f g h i j", "k l m n o p q r s t"], "sku": ["A1", "B2"]}, "sku"),
    ],
)
def test_the_name_column_is_the_same_in_any_order(table, columns, name):
    for header in permutations(columns):
        rows = list(zip(*map(columns.get, header), strict=True))
        assert kb_of(header, rows, table).schema.tables[table].name_column == name


def test_a_person_is_called_by_both_names():
    kb = kb_of(["Last name", "First name"], [["Marsh", "Alice"], ["Marsh", "Ben"]])
    assert names_of(kb, {}) == ["Alice Marsh", "Ben Marsh"]
    assert [link.names_row for key in ("ben marsh", "ben", "marsh") for link in kb.links(key)] == [True] * 3


def test_columns_overrules_a_guess():
    kb = kb_of(
        ["name", "code", "fee", "new"],
        [["Ada", "17", "5", "1"], ["Bo", "18", "6", "0"]],
        **{"t.code": {"type": "name"}, "Fee": {"unit": "£"}, "new": {"type": "yes-or-no"}},
    )
    assert names_of(kb, {"fee": {"gt": "5 pounds"}, "new": False}) == ["18"]
    assert rows_of(kb)[0]["new"] == "yes"


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"nme": {"type": "name"}}, "Did you mean 'name'"),
        ({"name": {"type": "nmber"}}, "Did you mean 'number'"),
        ({"name": {"kind": "name"}}, "has no setting 'kind'"),
        ({"name": {"day_first": "yes"}}, "true or false"),
        ({"name": "text"}, "Write it as"),
    ],
)
def test_a_bad_override_is_named(columns, message):
    with pytest.raises(KBMemError, match=message):
        kb_of(["name"], [["Ada"]], "t", **columns)


def test_a_header_keeps_its_vowel_signs():
    assert list(kb_of(["नाम"], [["राम"]]).schema.columns) == ["नाम"]


def test_a_bar_in_two_of_many_names_makes_no_tags():
    names = ["Mi Casa | Tequila Bar", "Oka | Sushi", *(f"Cafe {a}{b}" for a in "BCDFG" for b in "aeiou")]
    kb = kb_of(["place_name", "phone"], [[name, f"020 7946 01{at:02}"] for at, name in enumerate(names)])
    assert kb.table(None).schema.name_column == "place_name"


def test_a_unit_whose_size_has_many_decimals_converts():
    kb = kb_of(["name", "weight"], [["a", "100 g"], ["b", "200 g"], ["c", "4 oz"]])
    assert names_of(kb, {"weight": {"gt": 113, "lt": 114}}) == ["c"]
