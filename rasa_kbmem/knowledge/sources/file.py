"""Chooses the reader for a file."""

from collections.abc import Sequence
from itertools import islice
from pathlib import Path

from rasa_kbmem.errors import KBMemError
from rasa_kbmem.files import open_text
from rasa_kbmem.knowledge.limits import MAX_FILE_BYTES, MAX_JSON_BYTES, MAX_ROWS
from rasa_kbmem.knowledge.sources.database import Database, select_tables
from rasa_kbmem.knowledge.sources.delimited import read_delimited
from rasa_kbmem.knowledge.sources.facts import parse_fact, read_facts
from rasa_kbmem.knowledge.sources.json_file import read_json_tables
from rasa_kbmem.knowledge.table import Table, check_size

SQLITE_SUFFIXES = (".db", ".sqlite", ".sqlite3")
DELIMITED_SUFFIXES = (".csv", ".tsv", ".tab", ".txt")


def read_file(path: Path, wanted: Sequence[str] = ()) -> list[Table]:
    if not path.is_file():
        raise KBMemError(
            f"The knowledge base {path} does not exist. Put the file there, or correct `knowledge_base:` "
            "in config.yml. A relative path starts at the folder that Rasa runs in."
        )
    suffix = path.suffix.lower()
    limit = MAX_JSON_BYTES if suffix == ".json" else MAX_FILE_BYTES
    if path.stat().st_size > limit:
        raise KBMemError(
            f"{path} is larger than {limit // 10**6} MB, the limit for such a file. "
            "Keep only the rows and columns that the bot needs."
        )
    if suffix in SQLITE_SUFFIXES:
        return Database(path, wanted).read()
    if suffix == ".json":
        tables = read_json_tables(path)
    elif suffix == ".txt" and _starts_with_fact(path):
        tables = read_facts(path)
    elif suffix in DELIMITED_SUFFIXES:
        _refuse_too_many_lines(path)
        tables = read_delimited(path)
    else:
        known = ", ".join([*DELIMITED_SUFFIXES, ".json", *SQLITE_SUFFIXES])
        raise KBMemError(f"{path} is not a kind of file that can be read. Save it as one of: {known}.")
    by_name = {table.name: table for table in tables}
    return [by_name[name] for name in select_tables(str(path), list(by_name), wanted)]


def _starts_with_fact(path: Path) -> bool:
    with open_text(path) as file:
        return any(map(parse_fact, islice(file, 5)))


def _refuse_too_many_lines(path: Path) -> None:
    """Counting lines takes a moment, where parsing up to the limit would take many seconds."""
    if path.stat().st_size > 2 * MAX_ROWS:
        with open_text(path) as file:
            check_size(path.name, sum(1 for line in file if len(line) > 1) - 1)
