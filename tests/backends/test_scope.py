"""Each user's view of a scoped table has their own rows, and nothing of anybody else's."""

import json

import pytest

from rasa_kbmem.errors import KBMemError
from rasa_kbmem.nlu.parser.profiles import profiles_of
from rasa_kbmem.schema.query import Query
from tests.company import SHOP, install, records
from tests.tables import names_of, rows_of, source_at

SCOPE = {"orders.customer": "sender_id"}
REFERENCES = {"customer": {"references": "customers.id"}, "order_id": {"references": "orders.order_number"}}


def assert_scoped(source):
    kb = source.current({"sender_id": "u1"})
    assert [names_of(kb, {}, table) for table in ("orders", "items", "customers")] == [
        ["10441", "10443"],
        ["Brass Lantern", "Garden Twine"],
        ["Alice Marsh"],
    ]
    orders = kb.table("orders")
    assert (orders.row("10442"), kb.links("10442"), kb.links("albatross")) == (None, (), ())
    assert not kb.look_up(["10442", "Bruno Keel"], may_be_new=True)
    assert kb.search(Query.parse({"_sum": "total"}, "orders")).number == "52"
    assert names_of(kb, {"order.carrier": "Quokka"}, "items") == []
    assert orders.ranges["total"] == (12, 40)
    assert not {"Bruno", "Velvet", "packing"} & {
        w for p in profiles_of(kb) for v in p.values for w in v.split()
    }
    for sender in ("U1", "u1 ", "", "u1' OR '1'='1", "u%", "0", "u1\0"):
        kb = source.current({"sender_id": sender})
        assert [rows_of(kb, {}, table) for table in kb.tables] == [[], [], []]
    assert rows_of(source.current(), {}, "orders") == []


def test_a_database_enforces_the_scope_through_joins(database):
    assert_scoped(source_at(database.written_url, install(database, SHOP), scope=SCOPE))


def test_a_file_enforces_it_too(tmp_path):
    (tmp_path / "kb.json").write_text(json.dumps(records(SHOP)))
    assert_scoped(source_at(tmp_path / "kb.json", columns=REFERENCES, scope=SCOPE))


def test_a_number_in_a_scope_must_be_written_exactly(database):
    database.drop("accounts")
    database.create("accounts", "id INT PRIMARY KEY, owner INT, balance INT", [(1, 7, 10), (2, 0, 20)])
    source = source_at(database.written_url, ["accounts"], scope={"owner": "user_id"})
    counts = [
        len(rows_of(source.current({"user_id": each}))) for each in ("7", "07", "7x", "7.0", "x", "9" * 30)
    ]
    assert counts == [1, 0, 0, 0, 0, 0]


def test_an_own_row_tells_nothing_of_anothers_that_it_points_to(sqlite):
    sqlite.drop("gifts")
    tables = install(sqlite, SHOP)
    columns = "title TEXT, giver TEXT, order_id INT REFERENCES orders (order_number)"
    sqlite.create("gifts", columns, [("Birthday", "u1", 10442)])
    source = source_at(sqlite.url, ["gifts", *tables], scope=SCOPE | {"gifts.giver": "sender_id"})
    assert rows_of(source.current({"sender_id": "u1"})) == [{"title": "Birthday", "giver": "u1"}]


def test_a_scope_that_names_no_column_is_refused(sqlite):
    with pytest.raises(KBMemError, match=r"Did you mean 'orders\.customer'"):
        source_at(sqlite.url, install(sqlite, SHOP), scope={"orders.custmer": "sender_id"})


def test_secrets_are_not_read_unless_asked_for(sqlite):
    install(sqlite, SHOP)
    assert "password_hash" not in rows_of(source_at(sqlite.url, ["customers"]).current())[0]
    columns = {"password_hash": {"read": True}, "email": {"read": False}}
    assert [*rows_of(source_at(sqlite.url, ["customers"], columns).current())[0]] == [
        "id",
        "name",
        "password_hash",
    ]


def test_an_undeclared_key_to_a_scoped_table_is_as_private(tmp_path):
    (tmp_path / "kb.json").write_text(json.dumps(records(SHOP)))
    kb = source_at(tmp_path / "kb.json", ["orders", "items"], scope=SCOPE).current({"sender_id": "u2"})
    assert names_of(kb, {}, "items") == ["Velvet Cushion"]


@pytest.mark.parametrize("order", [[0, 1, 2, 3], [3, 2, 1, 0]])
def test_a_users_row_is_called_by_its_number_wherever_that_stands(tmp_path, order):
    rows = [
        ["id", "customer", "tracking", "placed"],
        ["1", "u1", "ZX8", "2026-11-02"],
        ["2", "u2", "", "2026-11-20"],
    ]
    (tmp_path / "orders.csv").write_text("".join(",".join(row[at] for at in order) + "\n" for row in rows))
    kb = source_at(tmp_path / "orders.csv", scope={"customer": "sender_id"}).current({"sender_id": "u2"})
    assert names_of(kb, {"placed": {"gt": "12 November 2026"}}) == ["2"]
