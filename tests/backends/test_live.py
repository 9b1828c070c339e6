"""A source that changes while it is served."""

import os
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import pytest

from rasa_kbmem.backends.live import SHORTENED_SECONDS
from rasa_kbmem.schema.query import Query
from tests.tables import names_of, rows_of, source_at

TEXT = "name,price\nAda,1.5\nBo,2\nCy,3\n"


def served(path, content=None):
    if content:
        path.write_text(content)
    return source_at(path)


def save(path, text, seconds_ago=0.2):
    path.write_text(text)
    os.utime(path, (time.time() - seconds_ago,) * 2)


@pytest.mark.parametrize(("lines", "names"), [(1, []), (3, ["Ada", "Bo"])])
def test_a_file_that_is_cut_at_a_line_end_counts_only_once_it_is_still(tmp_path, lines, names):
    source = served(path := tmp_path / "kb.csv", TEXT)
    cut = "".join(TEXT.splitlines(True)[:lines])
    save(path, cut)
    assert names_of(source.current(), {}) == ["Ada", "Bo", "Cy"]
    save(path, cut, SHORTENED_SECONDS + 0.1)
    assert names_of(source.current(), {}) == names


def test_a_row_deleted_from_the_middle_counts_at_once(tmp_path):
    source = served(path := tmp_path / "kb.csv", TEXT)
    save(path, TEXT.replace("Bo,2\n", ""))
    assert names_of(source.current(), {}) == ["Ada", "Cy"]


def test_a_column_that_comes_and_goes_has_no_effect(tmp_path):
    source = served(path := tmp_path / "kb.csv", TEXT)
    save(path, "secret,price,name\nx,4,Di\n")
    assert rows_of(source.current()) == [{"name": "Di", "price": "4"}]
    assert not source.current().links("x")
    save(path, "name,price\nEd,5\n")
    assert names_of(source.current(), {}) == ["Ed"]


def test_a_column_keeps_its_type_and_follows_a_new_decimal_mark(tmp_path):
    source = served(path := tmp_path / "kb.csv", TEXT)
    save(path, "name;price\nAda;1,5\nBo;1.200\nCy;ask\nDi;ask\nEd;ask\n")
    assert names_of(source.current(), {"price": {"gt": 2}}) == ["Bo"]


def test_a_broken_file_leaves_the_last_whole_version(tmp_path, caplog):
    source = served(path := tmp_path / "kb.csv", TEXT)
    save(path, TEXT.replace("Bo,2", 'Bo,"2'))
    assert names_of(source.current(), {}) == ["Ada", "Bo", "Cy"]
    assert "line 3: a quote is opened" in caplog.text


def lamps(path, *more):
    database = sqlite3.connect(path, isolation_level=None)
    for statement in (*more, "CREATE TABLE lamps (name TEXT)", "INSERT INTO lamps VALUES ('Ada')"):
        database.execute(statement)
    return closing(database)


def test_a_table_that_appears_is_never_read(tmp_path):
    with lamps(path := tmp_path / "kb.db") as database:
        source = served(path)
        database.executescript(
            "CREATE TABLE accounts (id); CREATE TABLE users (name); INSERT INTO users VALUES ('Alice');"
            "INSERT INTO lamps VALUES ('Bo')"
        )
        assert (names_of(source.current(), {}), source.current().links("alice")) == (["Ada", "Bo"], ())
        database.executescript("DROP TABLE accounts; INSERT INTO lamps VALUES ('Cy')")
        assert names_of(source.current(), {}) == ["Ada", "Bo", "Cy"]


def test_a_log_beside_a_links_target_is_followed(tmp_path):
    with lamps(tmp_path / "real.db", "PRAGMA journal_mode=WAL") as database:
        (tmp_path / "link.db").symlink_to(tmp_path / "real.db")
        source = served(tmp_path / "link.db")
        database.execute("INSERT INTO lamps VALUES ('Bo')")
        assert names_of(source.current(), {}) == ["Ada", "Bo"]


def test_a_file_in_wal_mode_opens_in_a_read_only_folder(tmp_path):
    with lamps(tmp_path / "kb.db", "PRAGMA journal_mode=WAL"):
        pass
    tmp_path.chmod(0o555)
    code = "import sys, tests.tables as t; print(t.rows_of(t.source_at(sys.argv[1]).current()))"
    # Root may write anywhere, unless it gives up that right.
    limited = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    done = subprocess.run(
        [*limited, sys.executable, "-c", code, tmp_path / "kb.db"], capture_output=True, text=True
    )
    assert done.stdout.strip() == "[{'name': 'Ada'}]", done.stderr
    assert os.listdir(tmp_path) == ["kb.db"]


@pytest.mark.parametrize(
    ("kind", "keys"), [("bytea", [r"'\x00ff'", r"'\x01'"]), ("text", ["'A1 '", "'N/A'"])]
)
def test_odd_keys_and_values_in_postgres(postgres, kind, keys):
    postgres.execute("DROP TABLE IF EXISTS odd")
    postgres.execute(
        f"CREATE TABLE odd (k {kind} PRIMARY KEY, name text, rate numeric(12,8), day date, "
        "tags text[], ok bool)"
    )
    postgres.execute(
        f"INSERT INTO odd VALUES ({keys[0]}, 'Ada', 0, '0044-03-15 BC', '{{a,b}}', true), "
        f"({keys[1]}, 'Bo', 1.5, '2025-03-12', '{{b}}', false)"
    )
    source = source_at(postgres.written_url, ["odd"])
    rows = source.current().table(None).rows(Query(), 5)
    assert [source.current().read_again(row).values for row in rows] == [row.values for row in rows]
    assert (rows[0].values["rate"], rows[0].values["day"]) == ("0.00000000", "0044-03-15 BC")
    assert names_of(source.current(), {"tags": {"has": "a"}, "ok": True}) == ["Ada"]
    postgres.execute("DROP TABLE odd")
