"""The SQL compiler, against a brute-force reading of the query language."""

import operator
import random
from datetime import date, timedelta
from statistics import fmean

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rasa_kbmem.backends.engine import LARGE
from rasa_kbmem.errors import KBMemError
from rasa_kbmem.schema.query import Query
from tests.tables import kb_of, names_of, source_at

DAY = date(2025, 2, 26)
WEEKDAYS = ["Monday", "Tuesday", "Wednesday", "Thursday"]
COLOURS, TAGS = ["red", "Dark Blue", "o'hara %", "Grün"], ["wifi", "wifi 6", "cafe", "pool"]
# For each column: its type, its values, how a cell has one, and how a query does.
COLUMNS = {
    "colour": ("category", st.sampled_from(COLOURS), str, str.upper),
    "price": ("number", st.integers(-2, 6).map(lambda n: n / 2), "€{:.2f}".format, float),
    "weight": ("number", st.integers(1, 4).map(lambda n: n * 500), lambda g: f"{g / 1000} kg", "{} g".format),
    "day": ("date", st.integers(0, 4).map(lambda n: DAY + timedelta(n)), "{:%d %b %Y}".format, str),
    "leaves": ("time", st.integers(10, 14), lambda h: f"{(h - 1) % 12 + 1} {'AP'[h > 11]}M", "{}:00".format),
    "weekday": ("weekday", st.integers(0, 3), lambda n: WEEKDAYS[n][:3], WEEKDAYS.__getitem__),
    "open": ("yes-or-no", st.booleans(), ["No", "Yes"].__getitem__, bool),
    "extras": ("tags", st.lists(st.sampled_from(TAGS), min_size=1, unique=True), "; ".join, None),
}
TYPES = {name: {"type": each[0]} for name, each in COLUMNS.items()}
ORDERED = ["price", "weight", "day", "leaves", "weekday"]
TESTS = {
    "eq": lambda cell, wanted: cell in wanted,
    "ne": lambda cell, wanted: cell not in wanted,
    "has": lambda cell, wanted: set(wanted) <= set(cell),
    "has_any": lambda cell, wanted: not set(wanted).isdisjoint(cell),
    "lacks": lambda cell, wanted: set(wanted).isdisjoint(cell),
    "gte": operator.ge,
    "gt": operator.gt,
    "lte": operator.le,
    "lt": operator.lt,
}


def some(values):
    return st.lists(values, min_size=1, max_size=3)


def clauses_on(column):
    values = COLUMNS[column][1]
    if column == "extras":
        return st.tuples(
            st.just(column), st.sampled_from(["has", "has_any", "lacks"]), some(st.sampled_from(TAGS))
        )
    listed = st.tuples(st.just(column), st.sampled_from(["eq", "ne"]), some(values))
    compared = st.tuples(st.just(column), st.sampled_from(["gte", "gt", "lte", "lt"]), values)
    return listed | compared if column in ORDERED else listed


ROWS = st.fixed_dictionaries({name: st.none() | column[1] for name, column in COLUMNS.items()})
CLAUSES = st.lists(st.one_of(*map(clauses_on, COLUMNS)), max_size=3, unique_by=lambda clause: clause[:2])
ORDERS = st.none() | st.tuples(st.sampled_from(ORDERED), st.sampled_from(["asc", "desc"]))


def cells_of(rows):
    return [
        [str(at), *("" if row[c] is None else COLUMNS[c][2](row[c]) for c in COLUMNS)]
        for at, row in enumerate(rows)
    ]


def table_of(rows):
    return kb_of(["id", *COLUMNS], cells_of(rows), **TYPES).table(None)


def assert_agrees(table, rows, clauses, order, offset):
    written = {"_offset": offset, "_mean": "price", "_order": order and dict([order])}
    for column, test, value in clauses:
        spell = COLUMNS[column][3] or str
        written.setdefault(column, {})[test] = [*map(spell, value)] if type(value) is list else spell(value)
    query = Query.parse(written)
    assert Query.parse(query.as_mapping()).keys == query.keys

    fitting = [
        at
        for at, row in enumerate(rows)
        if all(row[column] is not None and TESTS[test](row[column], value) for column, test, value in clauses)
    ]
    ranked = fitting
    if order:
        having = [at for at in fitting if rows[at][order[0]] is not None]
        having.sort(key=lambda at: rows[at][order[0]], reverse=order[1] == "desc")
        ranked = having + [at for at in fitting if rows[at][order[0]] is None]
    prices = [rows[at]["price"] for at in fitting if rows[at]["price"] is not None]
    results = table.search(query)
    assert (results.count, results.ids) == (len(fitting), [str(at) for at in ranked[offset:][:10]])
    if prices:
        assert float(results.number.replace("€", "")) == pytest.approx(fmean(prices), abs=0.0051)
    else:
        assert results.number is None
    for at in range(min(len(rows), 8)):
        assert table.fits(table.row(str(at)), query) == (at in fitting)


@settings(max_examples=200, deadline=None, derandomize=True)
@given(st.lists(ROWS, min_size=1, max_size=25), CLAUSES, ORDERS, st.integers(0, 2))
def test_a_small_table_answers_as_brute_force_does(rows, clauses, order, offset):
    # The first row gives each column its unit.
    rows = [dict.fromkeys(COLUMNS) | {"price": 1.0, "weight": 500}, *rows]
    assert_agrees(table_of(rows), rows, clauses, order, offset)


def random_rows(count):
    chance = random.Random(0)
    pools = {
        "colour": COLOURS,
        "price": [n / 2 for n in range(-2, 7)],
        "weight": [500, 1000, 1500, 2000],
        "day": [DAY + timedelta(n) for n in range(5)],
        "leaves": range(10, 15),
        "weekday": range(4),
        "open": [True, False],
        "extras": [chance.sample(TAGS, chance.randint(1, 3)) for _ in range(12)],
    }
    return [{c: chance.choice([None, *pool]) for c, pool in pools.items()} for _ in range(count)]


@pytest.fixture(scope="module")
def large():
    rows = random_rows(LARGE + 50)
    return table_of(rows), rows


@pytest.fixture(scope="module", params=["as text", "typed"])
def asked(database, request):
    """The same rows in a database: as a spreadsheet's import has them, or with SQL's own types."""
    rows = random_rows(60)
    cells, types = [[cell or None for cell in row] for row in cells_of(rows)], dict.fromkeys(COLUMNS, "TEXT")
    if request.param == "typed":
        types |= {"price": "FLOAT(20)", "weight": "INT", "day": "DATE", "leaves": "TIME", "open": "BOOLEAN"}
        for own, row in zip(cells, rows, strict=True):
            leaves = row["leaves"] and f"{row['leaves']}:00:00"
            own[2:6], own[7] = [row["price"], row["weight"], row["day"], leaves], row["open"]
    database.drop("things")
    database.create("things", "id INT PRIMARY KEY, " + ", ".join(map(" ".join, types.items())), cells)
    columns = TYPES | ({"weight": {"type": "number", "unit": "g"}} if request.param == "typed" else {})
    yield source_at(database.written_url, ["things"], columns).current().table(None), rows
    database.drop("things")


@settings(max_examples=50, deadline=None, derandomize=True)
@given(clauses=CLAUSES, order=ORDERS, offset=st.integers(0, 2))
def test_a_database_answers_as_brute_force_does(asked, clauses, order, offset):
    assert_agrees(*asked, clauses, order, offset)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(clauses=CLAUSES, order=ORDERS, offset=st.integers(0, 2))
def test_a_large_table_answers_as_brute_force_does(large, clauses, order, offset):
    assert "duckdb" in type(large[0]._engine._connection).__module__
    assert_agrees(*large, clauses, order, offset)


def test_zero_and_false_are_values():
    kb = kb_of(["id", "name", "open"], [["0", "Ada", "false"], ["1", "Bo", "yes"], ["2", "Cy", ""]])
    assert names_of(kb, {"open": False}) == names_of(kb, {"id": "0.0"}) == ["Ada"]


def test_a_stray_cell_fits_no_comparison():
    kb = kb_of(["name", "price"], [*zip("ABCDEF", ["10", "POA", "40-50", "25", "35", "5"], strict=True)])
    assert names_of(kb, {"price": {"lt": 30}}) == ["A", "D", "F"]
    assert names_of(kb, {"price": {"gte": 30}}) == ["E"]
    assert names_of(kb, {"price": "poa"}) == ["B"]


def test_a_day_covers_its_hours_and_a_year_its_days():
    kb = kb_of(
        ["name", "at"], [["A", "2024-12-31 23:00"], ["B", "2025-03-12T09:30:00Z"], ["C", "2025-03-13"]]
    )
    assert names_of(kb, {"at": "2025-03-12"}) == ["B"]
    assert names_of(kb, {"at": {"gt": "12 March 2025"}}) == ["C"]
    assert names_of(kb, {"at": {"lte": 2024}}) == ["A"]


def test_any_filters_nothing_and_text_sorts_by_its_letters():
    kb = kb_of(["name", "area"], [["Cy", "north"], ["ada", ""], ["Bo", "south"]])
    assert names_of(kb, {"area": {"any": True}, "_order": {"name": "asc"}}) == ["ada", "Bo", "Cy"]


@pytest.mark.parametrize(
    ("cells", "total"),
    [
        (["€9", "€3.50"], "€12.50"),
        (["9,5 kg", "500 g"], "10 kg"),
        (["4", "0.25"], "4.25"),
        (["-1", "-2"], "-3"),
    ],
)
def test_a_sum_is_written_as_the_cells_are(cells, total):
    kb = kb_of(["name", "size"], [*zip("AB", cells, strict=True)])
    assert kb.search(Query.parse({"_sum": "size"})).number == total


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ({"a": {"over": 3}}, "'over' on 'a' is not a test"),
        ({"a": {"gt": [1, 2]}}, "Give it one value"),
        ({"a": []}, "Give it one value"),
        ({"_order": "price"}, "{price: asc}"),
        ({"_offset": -1}, "a number of rows"),
        ({"_sum": "a", "_count": True}, "gives one number"),
    ],
)
def test_a_bad_query_says_how_to_write_it(query, message):
    with pytest.raises(KBMemError, match=message):
        Query.parse(query)


def test_namesakes_keep_their_ids_when_other_rows_come_and_go():
    rows = [["Ada", "Rome"], ["Ada", "Oslo"]]
    before = kb_of(["name", "city"], rows).table(None)
    after = kb_of(["name", "city"], [["Bo", "Bern"], *reversed(rows)]).table(None)
    assert [after.row(before.row_at(at).id).values["city"] for at in (0, 1)] == ["Rome", "Oslo"]


@pytest.mark.parametrize(
    ("test", "names"),
    [
        ({"has": "view"}, ["a", "b"]),
        ({"has": ["cafe", "sea view"]}, ["a"]),
        ({"has_any": ["cafe", "review"]}, ["a", "c"]),
        ({"lacks": "view"}, ["c"]),
        ({"has": "%"}, []),
    ],
)
def test_a_text_cell_has_its_whole_words(test, names):
    rows = [["a", "Café with a sea view."], ["b", "Fine VIEWS"], ["c", "One bad review"], ["d", ""]]
    kb = kb_of(["name", "note"], rows, name={"type": "name"}, note={"type": "text"})
    assert names_of(kb, {"note": test}) == names
