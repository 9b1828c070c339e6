"""Tables that stay in a database: what is held of them, joins, indexes and changes."""

import json

import pytest
import sqlalchemy

from rasa_kbmem.backends.database.advice import advice_on
from rasa_kbmem.backends.database.values import LARGE
from rasa_kbmem.errors import KBMemError, KnowledgeBaseUnavailable
from rasa_kbmem.nlu.matcher import Matcher
from rasa_kbmem.ontology import Lexicon
from rasa_kbmem.schema.query import Query
from tests.company import CLINIC, install, records
from tests.tables import names_of, rows_of, source_at

REFERENCES = {
    "doctors.department_id": {"references": "departments.id"},
    "departments.hospital_id": {"references": "hospitals.id"},
}
JOINED = [
    ({"department_id": "dermatology"}, ["Dr Maya Lindqvist", "Dr Dev Marlo"]),
    ({"department.name": "Neurology"}, ["Dr Tom Varga"]),
    ({"department_id": 3}, ["Dr Tom Varga"]),
    ({"department_id": {"ne": "Dermatology"}}, ["Dr Ines Okoro", "Dr Tom Varga"]),
    ({"department.floor": {"lt": 3}}, ["Dr Ines Okoro"]),
    ({"department.hospital.city": "Leeds", "_order": {"fee": "desc"}}, ["Dr Tom Varga", "Dr Ines Okoro"]),
]


def found_in(kb, text):
    return [link.value for match in Matcher(kb, Lexicon()).match(text).matches for link in match.links]


def assert_joins(kb):
    assert [names_of(kb, query, "doctors") for query, _ in JOINED] == [names for _, names in JOINED]
    *_, marlo, abara = rows_of(kb, {}, "doctors")
    assert (marlo["department_id"], marlo["department_hospital_id"]) == ("Dermatology", "Fairhaven")
    assert abara["name"] == "Dr Ruth Abara" and "department_id" not in abara


def test_foreign_keys_are_followed_for_two_steps(database):
    assert_joins(source_at(database.written_url, install(database, CLINIC)).current())


def test_a_file_is_joined_where_columns_says_so(tmp_path):
    (tmp_path / "kb.json").write_text(json.dumps(records(CLINIC)))
    assert_joins(source_at(tmp_path / "kb.json", columns=REFERENCES).current())
    with pytest.raises(KBMemError, match=r"Did you mean 'departments\.id'"):
        source_at(tmp_path / "kb.json", columns={"department_id": {"references": "department.id"}})
    with pytest.raises(KBMemError, match="several rows have the hospital_id '1'"):
        source_at(tmp_path / "kb.json", columns={"fee": {"references": "departments.hospital_id"}})


def test_a_key_stays_plain_if_its_table_is_not_read_or_the_join_is_turned_off(sqlite):
    tables = install(sqlite, CLINIC)
    for source in (
        source_at(sqlite.url, ["doctors"]),
        source_at(sqlite.url, tables, {"department_id": {"references": None}}),
    ):
        assert rows_of(source.current())[0]["department_id"] == "1"


def test_a_changed_row_counts_from_the_next_turn(database):
    source = source_at(database.written_url, install(database, CLINIC))
    assert names_of(source.current(), {"fee": {"lt": 65}}) == ["Dr Dev Marlo"]
    database.execute("UPDATE doctors SET fee = 5, name = 'Dr Tom Quillon' WHERE id = 3")
    assert names_of(source.current(), {"fee": {"lt": 65}}) == ["Dr Tom Quillon", "Dr Dev Marlo"]
    assert found_in(source.current(), "is dr tom quillon in?") == ["Dr Tom Quillon"]


def test_a_view_that_depends_on_the_time_is_current(postgres):
    postgres.execute("DROP VIEW IF EXISTS offers; DROP TABLE IF EXISTS all_offers")
    postgres.create(
        "all_offers", "name text, until timestamptz", [("Ada", "2999-01-01"), ("Bo", "2999-01-01")]
    )
    postgres.execute("CREATE VIEW offers AS SELECT name FROM all_offers WHERE until > now()")
    source = source_at(postgres.written_url, ["offers"])
    postgres.execute("UPDATE all_offers SET until = now() + interval '0.5 s' WHERE name = 'Ada'")
    ada = source.current().table(None).rows(Query(), 1)[0]
    postgres.execute("SELECT pg_sleep(0.5)")
    assert (ada.id, source.current().read_again(ada), names_of(source.current(), {})) == ("Ada", None, ["Bo"])


def test_a_table_of_another_schema_is_read(postgres):
    postgres.execute("DROP SCHEMA IF EXISTS shop CASCADE; CREATE SCHEMA shop")
    postgres.create('shop."Big Items"', '"Item Name" text', [("Lantern",)])
    assert rows_of(source_at(postgres.written_url, ["shop_big_items"]).current()) == [
        {"item_name": "Lantern"}
    ]


def test_rows_without_a_key_stay_apart(database):
    database.drop("twins")
    database.create(
        "twins", "name VARCHAR(9), city VARCHAR(9)", [("Ada", "Oslo"), ("Ada", "Rome"), ("Bo", None)]
    )
    source = source_at(database.written_url, ["twins"])
    ids = {row.values.get("city"): row.id for row in source.current().table(None).rows(Query(), 5)}
    assert {
        city: source.current().table(None).row(each).values.get("city") for city, each in ids.items()
    } == {city: city for city in ("Oslo", "Rome", None)}


@pytest.mark.parametrize(
    ("test", "names"),
    [
        ({"has": "view"}, ["a", "b"]),
        ({"has": ["cafe", "sea view"]}, ["a"]),
        ({"lacks": "view"}, ["c"]),
        ({"has": "%"}, []),
        ({"has": "c++"}, ["c"]),
        ("x'); DROP TABLE notes; --\0", []),
    ],
)
def test_text_stays_text(database, test, names):
    database.drop("notes")
    rows = [("a", "Café with a sea view."), ("b", "Fine VIEWS"), ("c", "A review of C++"), ("d", "")]
    database.create("notes", "name VARCHAR(9) PRIMARY KEY, note TEXT", rows)
    source = source_at(database.written_url, ["notes"], {"name": {"type": "name"}, "note": {"type": "text"}})
    assert names_of(source.current(), {"note": test}) == names


def test_no_connection_can_write(database):
    source = source_at(database.written_url, install(database, CLINIC))
    with pytest.raises(KnowledgeBaseUnavailable, match=r"(?i)read.?only"):
        source.database.fetch(sqlalchemy.text("DELETE FROM doctors"))


def test_a_large_table_is_not_copied_and_the_advised_indexes_are_enough(database):
    database.drop("parts", "digits")
    database.create("digits", "n INT", [(n,) for n in range(60)])
    database.create("parts", "id INT PRIMARY KEY, name VARCHAR(20), colour VARCHAR(9), price INT", [])
    name = "concat('Part ', id)" if "mariadb" in database.url else "'Part ' || id"
    database.execute(
        f"INSERT INTO parts SELECT id, {name}, CASE WHEN id = 99999 THEN 'mauve' ELSE 'red' END, id % 900 "
        "FROM (SELECT (a.n * 60 + b.n) * 60 + c.n AS id FROM digits a, digits b, digits c) AS numbers"
    )
    (advice,) = advice_on(source_at(database.written_url, ["parts"]).unscoped().table(None))
    statements = advice.split("\n  ")[1:]
    assert [each.split()[2] for each in statements] == [
        *("parts_name_caseless", "parts_colour", "parts_price", "parts_price_descending")
    ]
    for statement in statements:
        database.execute(statement)
    # Another time limit, so that this is not the source from before.
    kb = source_at(database.written_url, ["parts"], seconds=9).current()
    table = kb.table(None)
    assert (table.size, list(advice_on(table)), table.distinct("name")) == (LARGE + 1, [], [])
    assert found_in(kb, "is PART 123456 mauve?") == ["Part 123456", "mauve"]
    assert table.search(query := Query.parse({"colour": "red"})).number_for(query).startswith("more than")
    assert table.search(Query.parse({"price": 7})).count == 240
    database.drop("parts", "digits")
