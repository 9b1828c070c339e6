"""Reads the labelled messages in tables/. README.md gives their format.

`python -m rasa_kbmem_converters.pretraining.corpus FILE...` checks files, and prints each column's type.
"""

import csv
import re
import sys
import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from rasa_kbmem.backends.knowledge_base import KnowledgeBase
from rasa_kbmem.backends.sources.json_file import table_of_records
from rasa_kbmem.errors import KBMemError, suggest
from rasa_kbmem.nlu.parser.profiles import Profile, profiles_of
from rasa_kbmem.parse import ACTS, COLUMN_ROLES, RANKING_ROLES
from rasa_kbmem.schema.column import ORDERED, Type
from rasa_kbmem.schema.text import column_name

TABLES = Path(__file__).with_name("tables")
# One table in this many is kept out of training, to set thresholds on.
_HELD_OUT = 14
_SIGNS = {
    "=": "eq",
    "!=": "ne",
    "<": "lt",
    "<=": "lte",
    ">": "gt",
    ">=": "gte",
    "~": "near",
    "+=": "also",
    "?": "ask",
}
_ON_ORDERED = ("lt", "lte", "gt", "gte", "near", *RANKING_ROLES, "sum", "mean")
_ALONE = ("wish", "afresh", "place", "size")
_SPAN = re.compile(r"\[([^\[\]]+)\]\{([^{}]+)\}")


class Piece(NamedTuple):
    """A run of a message's text, with its label if it has one. A label may lack its words."""

    text: str
    role: str = ""
    column: str = ""
    value: str = ""


class Message(NamedTuple):
    act: str
    pieces: Sequence[Piece]

    @property
    def text(self) -> str:
        return "".join(piece.text for piece in self.pieces)


@dataclass(frozen=True)
class LabelledTable:
    name: str
    profiles: Sequence[Profile]
    # Other headers that each column might have had.
    headers: Mapping[str, Sequence[str]]
    messages: Sequence[Message]


def split_tables() -> tuple[list[LabelledTable], list[LabelledTable]]:
    """Those for training, and those that are held out. A new file moves no other."""
    tables = [read_table(path) for path in sorted(TABLES.glob("*.txt"))]
    held_out = [table for table in tables if zlib.crc32(table.name.encode()) % _HELD_OUT == 0]
    return [table for table in tables if table not in held_out], held_out


def read_table(path: Path) -> LabelledTable:
    parts = path.read_text(encoding="utf-8").split("\n---\n")
    if len(parts) != 3:
        raise KBMemError(f"{path}: it must have three parts, with a line of --- between them.")
    records = list(csv.DictReader(parts[0].splitlines(), strict=True))
    if bad := [at for at, record in enumerate(records, 2) if None in record or None in record.values()]:
        raise KBMemError(f"{path}, line {bad[0]}: the row has another number of cells than the header.")
    kb = KnowledgeBase([table_of_records(path.stem, records)])
    lines = (line.partition(":") for line in parts[1].splitlines() if line)
    headers = {name: [column_name(each) for each in others.split(",")] for name, _, others in lines}
    problems = [f"{path}: '{name}' is no column." for name in headers if name not in kb.schema.columns]
    messages = []
    for number, line in enumerate(parts[2].splitlines(), parts[0].count("\n") + parts[1].count("\n") + 5):
        try:
            messages += [_message(line, kb)] if line else []
        except KBMemError as problem:
            problems.append(f"{path}, line {number}: {problem}")
    if problems:
        raise KBMemError("\n".join(problems))
    return LabelledTable(path.stem, profiles_of(kb), headers, messages)


def _message(line: str, kb: KnowledgeBase) -> Message:
    act, _, text = line.partition(" | ")
    if act not in ACTS:
        raise KBMemError(f"'{act[:20]}' is no act. {suggest(act, ACTS)}")
    message = Message(act, [piece for piece in _pieces(text, kb) if piece.text])
    if re.search(r"[\[\]{}]", message.text):
        raise KBMemError("a label is not written as [words]{label}.")
    return message


def _pieces(text: str, kb: KnowledgeBase) -> Iterator[Piece]:
    end = 0
    for found in _SPAN.finditer(text):
        yield Piece(text[end : found.start()])
        yield _labelled(found[1], found[2], kb)
        end = found.end()
    yield Piece(text[end:])


def _labelled(words: str, label: str, kb: KnowledgeBase) -> Piece:
    name, role, value, *_ = (*label.split(" ", 2), "", "")
    if name in _ALONE:
        if name in kb.schema.columns and role and not role.isdigit() and role not in ("last", "previous"):
            name = f"{name} "
        else:
            return Piece(words, role) if role in ("last", "previous") else Piece(words, name, "", role)
    name, role, columns = name.strip(), _SIGNS.get(role, role), kb.schema.columns
    if role not in COLUMN_ROLES or name not in (*columns, "*"):
        raise KBMemError(f"{{{label}}} is no label. {suggest(name, columns)}")
    if name != "*":
        kind = columns[name].type
        is_value = role in ("eq", "ne", "also")
        if (
            (role in _ON_ORDERED and kind not in ORDERED)
            or (role in ("yes", "no") and kind not in (Type.YES_OR_NO, Type.NUMBER))
            or (is_value and kind is Type.YES_OR_NO)
        ):
            raise KBMemError(f"{{{label}}} does not suit '{name}', which is of the type {kind.value}.")
        if is_value and kind not in ORDERED and not _occurs(kb, name, value):
            raise KBMemError(f"no row has '{value}' in '{name}'.")
    return Piece(words, role, name, value)


def _occurs(kb: KnowledgeBase, column: str, value: str) -> bool:
    (table,) = kb.tables.values()
    return bool(value) and any(value.lower() in cell.lower() for cell in table.distinct(column))


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        try:
            table = read_table(Path(argument))
            types = (f"{each.header}: {each.column.type.value}" for each in table.profiles[1:])
            print(f"{argument}: {len(table.messages)} messages. {', '.join(types)}")
        except KBMemError as error:
            print(error)
