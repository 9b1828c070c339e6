"""Fact files: one `subject R_column value` a line, with or without a line number in front."""

import re
from collections.abc import Iterable
from pathlib import Path

from rasa_kbmem.errors import KBMemError
from rasa_kbmem.files import open_text
from rasa_kbmem.schema.text import column_name

# The format has no title for its subjects.
SUBJECT = "name"
_FACT = re.compile(r"(?:\d+\s+)?([^\t]+?)\s+[Rr]_(\S+)(?:\s+([^\t]*))?")

Fact = tuple[str, str, str]


def parse_fact(line: str) -> Fact | None:
    found = _FACT.fullmatch(line.strip())
    if not found:
        return None
    column = column_name(found[2])
    return found[1], f"r_{column}" if column == SUBJECT else column, found[3] or ""


def records_of(facts: Iterable[Fact]) -> dict[str, dict[str, str]]:
    records: dict[str, dict[str, str]] = {}
    for subject, column, value in facts:
        record = records.setdefault(subject, {SUBJECT: subject})
        if value:
            record[column] = value
    return records


def read_fact_records(path: Path) -> dict[str, dict[str, str]]:
    facts = []
    with open_text(path) as file:
        for number, line in enumerate(file, 1):
            if fact := parse_fact(line):
                facts.append(fact)
            elif line.strip():
                raise KBMemError(
                    f"{path}, line {number}: {line.strip()[:80]!r} is not a fact. "
                    "Write it as '1 subject R_column value'."
                )
    if not facts:
        raise KBMemError(f"{path} is empty. It needs one '1 subject R_column value' a line.")
    return records_of(facts)
