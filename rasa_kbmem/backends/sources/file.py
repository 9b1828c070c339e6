"""Chooses the reader for a file."""

from itertools import islice
from pathlib import Path

from rasa_kbmem.backends.database.catalog import raw_tables
from rasa_kbmem.backends.database.connection import Database
from rasa_kbmem.backends.raw_table import RawTable, Wanted, check_size, select_tables
from rasa_kbmem.backends.sources.delimited import read_delimited
from rasa_kbmem.backends.sources.facts import parse_fact, read_fact_records
from rasa_kbmem.backends.sources.json_file import read_json_tables, table_of_records
from rasa_kbmem.backends.sources.workbook import read_workbook
from rasa_kbmem.errors import KBMemError
from rasa_kbmem.files import open_text
from rasa_kbmem.limits import MAX_FILE_BYTES, MAX_JSON_BYTES, MAX_ROWS, MAX_WORKBOOK_BYTES

SQLITE_SUFFIXES = (".db", ".sqlite", ".sqlite3")
DELIMITED_SUFFIXES = (".csv", ".tsv", ".tab", ".txt")
_LIMITS = {".json": MAX_JSON_BYTES, ".xlsx": MAX_WORKBOOK_BYTES}


def check_exists(path: Path) -> None:
    if not path.is_file():
        raise KBMemError(
            f"The knowledge base {path} does not exist. Put the file there, or correct `knowledge_base:` "
            "in config.yml. A relative path starts at the folder that Rasa runs in."
        )


def read_file(path: Path, wanted: Wanted) -> list[RawTable]:
    check_exists(path)
    suffix = path.suffix.lower()
    if suffix in SQLITE_SUFFIXES:
        return raw_tables(Database(path), wanted)
    limit = _LIMITS.get(suffix, MAX_FILE_BYTES)
    if path.stat().st_size > limit:
        raise KBMemError(
            f"{path} is larger than {limit // 10**6} MB, the limit for such a file. "
            "Keep only the rows and columns that the bot needs."
        )
    if suffix == ".json":
        return read_json_tables(path, wanted)
    if suffix == ".xlsx":
        return read_workbook(path, wanted)
    if suffix not in DELIMITED_SUFFIXES:
        known = ", ".join([*DELIMITED_SUFFIXES, *_LIMITS, *SQLITE_SUFFIXES])
        raise KBMemError(f"{path} is not a kind of file that can be read. Save it as one of: {known}.")
    (name,) = select_tables(str(path), [path.stem], wanted, needs_choice=False)
    if suffix == ".txt" and _starts_with_fact(path):
        return [table_of_records(name, read_fact_records(path).values(), str(path))]
    _refuse_too_many_lines(path)
    return [read_delimited(path, name)]


def _starts_with_fact(path: Path) -> bool:
    with open_text(path) as file:
        return any(map(parse_fact, islice(file, 5)))


def _refuse_too_many_lines(path: Path) -> None:
    """Counting lines takes a moment, where parsing up to the limit would take many seconds."""
    if path.stat().st_size > 2 * MAX_ROWS:
        with open_text(path) as file:
            check_size(path.name, sum(1 for line in file if len(line) > 1) - 1)
