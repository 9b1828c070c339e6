import csv
import json
import random
import sqlite3
from datetime import date, time

import openpyxl
import pytest

from rasa_kbmem.errors import KBMemError
from rasa_kbmem.limits import MAX_FILE_BYTES, MAX_ROWS
from tests.tables import kb_in, names_of, rows_of

CLEAN = "name,stars,phone\nAda,4.5,0123 45\nBo,3,\nCy,0,007\n"
ROWS = [
    {"name": "Ada", "stars": "4.5", "phone": "0123 45"},
    {"name": "Bo", "stars": "3"},
    {"name": "Cy", "stars": "0", "phone": "007"},
]


def rows_in(path, content=None):
    return rows_of(kb_in(path, content))


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN,
        CLEAN.rstrip(),
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", ", "),
        CLEAN.replace(",", ";"),
        CLEAN.replace("\nBo", "\n\n,,\nBo"),
        CLEAN.replace("\n", ",\n"),
        CLEAN.replace("name,stars,phone", "Name, STARS ,Phone"),
        CLEAN.replace("\nAda", "\n,★,-\nAda"),
        "Our places,,\n\n" + CLEAN,
        "sep=;\n" + CLEAN.replace(",", ";"),
    ],
)
def test_a_csv_as_people_save_it_loads_the_same(tmp_path, saved):
    assert rows_in(tmp_path / "places.CSV", saved) == ROWS


def test_json_sqlite_and_facts_load_the_same(tmp_path):
    typed = [{"name": "Ada", "stars": 4.5, "phone": "0123 45"}, {"name": "Bo", "stars": 3.0, "phone": None}]
    typed.append({"name": "Cy", "stars": 0, "phone": "007"})
    assert rows_in(tmp_path / "list.json", json.dumps(typed)) == ROWS
    assert rows_in(tmp_path / "sdk.json", json.dumps({"place": typed})) == ROWS
    facts = "".join(f"1 {r['name']} R_{c}\t{v}\n" for r in ROWS for c, v in r.items() if c != "name")
    assert rows_in(tmp_path / "facts.txt", facts) == ROWS
    with sqlite3.connect(tmp_path / "kb.db") as database:
        database.execute('CREATE TABLE "odd; ""name" (name TEXT PRIMARY KEY, stars REAL, phone TEXT)')
        database.executemany('INSERT INTO "odd; ""name" VALUES (:name, :stars, :phone)', typed)
    assert rows_in(tmp_path / "kb.db") == ROWS


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("kb.csv", CLEAN + "Di,1,2,3\n", "kb.csv, line 5: a cell has no column name"),
        ("kb.csv", CLEAN + "Di\n", "kb.csv, line 5: 1 cells"),
        ("kb.csv", CLEAN + "Total,7.5,\n", "line 5: 'Total' sums up other rows"),
        ("kb.csv", "", "is empty"),
        ("kb.csv", "name\nZürich\n".encode("cp1252"), "not UTF-8"),
        ("kb.csv", CLEAN.encode("utf-16"), "not UTF-8"),
        ("kb.csv", "Ada,4.5\nBo,3\n", "line 1: this looks like a row"),
        ("kb.csv", "Size,size\na,b\n", "would share one slot"),
        ("kb.csv", "name;price\nAda;1.250\n", "could be a decimal or a number of thousands"),
        ("kb.json", '[{"name": "Ada"},\n{', "kb.json, line 2"),
        ("kb.json", '["Ada"]', "item 1"),
        ("kb.xlsx", "PK", "cannot be read as a spreadsheet"),
        ("kb.pdf", "%PDF", "Save it as one of"),
        ("kb.csv", CLEAN.replace("0123", '"0123'), "kb.csv, line 2: a quote is opened and not closed"),
        ("kb.csv", CLEAN.replace("0123", '"0123').replace("007", '"007"'), "line 2: a quote is opened"),
        ("kb.db", "not a database, though it is named so", "cannot be read"),
    ],
)
def test_a_bad_file_gives_the_cause(tmp_path, name, content, message):
    with pytest.raises(KBMemError, match=message):
        rows_in(tmp_path / name, content)


@pytest.mark.parametrize(
    "saved", [CLEAN.replace(",", ";").replace("4.5", "4,5"), CLEAN.replace("4.5", '"4,5"')]
)
def test_a_decimal_comma_compares_as_a_point_does(tmp_path, saved):
    kb = kb_in(tmp_path / "kb.csv", saved)
    assert rows_of(kb, {"stars": {"gt": 4, "lt": 5}}) == [ROWS[0] | {"stars": "4,5"}]


@pytest.mark.parametrize(
    "layout",
    [
        lambda rows: [{"name": name, **row} for name, row in rows.items()],
        lambda rows: rows,
        lambda rows: {"places": rows, "version": 2},
        lambda rows: {
            "meta": {"by": ["me"]},
            "data": {"places": [{"name": n, **r} for n, r in rows.items()]},
        },
    ],
)
def test_json_may_be_nested_or_keyed_by_name(tmp_path, layout):
    rows = {"Ada": {"at": {"city": "Rome"}, "sizes": [8, 10]}, "Bo": {"at": {"city": "Oslo"}, "sizes": [10]}}
    kb = kb_in(tmp_path / "kb.json", json.dumps(layout(rows)))
    assert rows_of(kb, {"sizes": {"has": 8}}) == [{"name": "Ada", "at_city": "Rome", "sizes": "8, 10"}]


def test_a_spreadsheet(tmp_path):
    book = openpyxl.Workbook()
    for row in (
        ["Our trips"],
        [],
        ["Name", "Fare", "Day", "Leaves"],
        ["Ada", 9, date(2025, 3, 4), time(7, 5)],
    ):
        book.active.append(row)
    book.create_sheet("Empty")
    book.create_sheet("Notes").append(["Fares are one way."])
    book.save(path := tmp_path / "trips.xlsx")
    assert rows_in(path) == [{"name": "Ada", "fare": "9", "day": "2025-03-04", "leaves": "07:05"}]
    book.create_sheet("Staff").append(["name", "pay"])
    book.save(path)
    with pytest.raises(KBMemError, match="several tables: trips, Staff"):
        rows_in(path)
    assert list(kb_in(path, tables=["trips"]).tables) == ["trips"]


@pytest.mark.parametrize(
    ("number", "pattern", "spoken"),
    [
        (0.15, "0%", "15%"),
        (0.125, "0%", "12.5%"),
        (9, '"€"#,##0', "€9"),
        (9.5, "[$£-809]#,##0.00;[Red]-[$£-809]#,##0.00", "£9.50"),
        (-4, '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\)', "-$4.00"),
        (1200, "#,##0\\ [$€-407]", "1200 €"),
        (2.5, '0.0" kg"', "2.5 kg"),
        (501, "00000", "00501"),
        (3.14159, "0.00", "3.14159"),
        (12000, '#,##0,"k"', "12000"),
    ],
)
def test_a_spreadsheets_number_is_what_its_format_shows(tmp_path, number, pattern, spoken):
    book = openpyxl.Workbook()
    for row, cells in enumerate([("name", "amount"), ("Ada", number)], 3):
        for column, value in enumerate(cells, 2):
            book.active.cell(row, column, value).number_format = pattern
    book.save(path := tmp_path / "kb.xlsx")
    assert rows_in(path) == [{"name": "Ada", "amount": spoken}]


def test_a_database_with_several_tables_needs_them_named(tmp_path):
    with sqlite3.connect(path := tmp_path / "kb.db") as database:
        database.executescript(
            "CREATE TABLE places (name TEXT, terrace BOOLEAN); CREATE TABLE users (name TEXT);"
            "INSERT INTO places VALUES ('Ada', 1), ('Bo', 0)"
        )
    with pytest.raises(KBMemError, match=r"several tables: places, users.*`tables: \[places\]`"):
        kb_in(path)
    assert names_of(kb_in(path, tables=["places"]), {"terrace": True}) == ["Ada"]


def test_files_past_the_limits_are_refused(tmp_path):
    with pytest.raises(KBMemError, match="more than 2,000,000 rows"):
        rows_in(tmp_path / "long.csv", "name\n" + "ab\n" * (MAX_ROWS + 1))
    with (tmp_path / "large.csv").open("w") as file:
        file.truncate(MAX_FILE_BYTES + 1)
    with pytest.raises(KBMemError, match="larger than 500 MB"):
        kb_in(tmp_path / "large.csv")


@pytest.mark.parametrize("seed", range(30))
def test_any_table_that_the_csv_module_writes_is_read_back(tmp_path, seed):
    chance = random.Random(seed)
    header = [f"column_{letter}" for letter in "abcde"[: chance.randint(2, 5)]]

    def cell():
        return "x" + "".join(chance.choices("ab é\"',;\t|\n上", k=chance.randint(0, 6))) + "z"

    rows = [{column: cell() for column in header} for _ in range(chance.randint(3, 12))]
    with (tmp_path / "kb.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, header, delimiter=chance.choice(",;\t"), quoting=csv.QUOTE_ALL)
        writer.writeheader()
        writer.writerows(rows)
    assert rows_in(tmp_path / "kb.csv") == rows
