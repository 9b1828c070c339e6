"""Reads MultiWOZ 2.1 as DST-STAR gives it: a turn on each line, with a column for each slot."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from rasa_kbmem.errors import KBMemError
from rasa_kbmem.files import open_text, read_json
from rasa_kbmem.schema.text import column_name
from rasa_kbmem.yaml_files import collector_paused
from rasa_kbmem_converters.states import Corpus, Labelled, Turn, write_states

_FIELDS = ("dialogue_id", "turn_index", "system_response", "user_utterance")
_NO_LABEL, _ANY_LABEL = "none", "do not care"
_BOUNDS = {"leaveat": "gte", "arriveby": "lte"}
# The labels say whether a place to stay is a hotel proper.
_HOTEL_TYPES = {"hotel": "true", "guesthouse": "false"}


def convert_multiwoz(
    kb: Sequence[Path], train: Sequence[Path], dev: Sequence[Path], test: Sequence[Path], out: Path
) -> None:
    if not kb:
        raise KBMemError("multiwoz needs its databases, as in --kb *_db.json.")
    tables = {column_name(path.stem).removesuffix("_db"): _rows(path) for path in kb}
    for row in tables.get("hotel", ()):
        row["type"] = _HOTEL_TYPES.get(row.get("type", ""), row.get("type"))
    with collector_paused():
        slots = {slot for path in train for slot in _header(path)[1].values()}
        # A taxi has no database. There is one, and it goes anywhere.
        tables |= {table: [{"service": table}] for table, _ in sorted(slots) if table not in tables}
        columns = {
            f"{table}.{column}": {"type": "category", "stored": False}
            for table, column in sorted(slots)
            if not any(column in row for row in tables[table])
        }
        write_states(Corpus(tables, _ANY_LABEL, "en", columns, _BOUNDS), read_multiwoz, train, dev, test, out)


def read_multiwoz(path: Path) -> list[Labelled]:
    places, slots = _header(path)
    dialogues: dict[str, list[Turn]] = {}
    with open_text(path) as file:
        lines = ((number, line) for number, line in enumerate(file, 1) if line.strip(' \t\n"'))
        next(lines)
        for number, line in lines:
            cells = _cells(line)
            if len(cells) <= max(*places, *slots) or any(cells[max(*places, *slots) + 1 :]):
                raise KBMemError(
                    f"{path}, line {number}: its cells do not match the header's. Part them by tabs."
                )
            name, turn, prompt, message = (cells[at] for at in places)
            if not re.fullmatch(r"\d+(\.0)?", turn):
                raise KBMemError(f"{path}, line {number}: it has no Turn Index, so it is no turn. Delete it.")
            state = {
                slot: cells[at].lower()
                for at, slot in slots.items()
                if cells[at].lower() not in (_NO_LABEL, "")
            }
            dialogues.setdefault(name, []).append(Turn(prompt, message, state))
    return [Labelled(name, turns) for name, turns in dialogues.items()]


def _header(path: Path) -> tuple[list[int], dict[int, tuple[str, str]]]:
    """The places of the fields, and for the place of each slot, its table and column."""
    with open_text(path) as file:
        titles = _cells(next(filter(str.strip, file), ""))
    names = list(map(column_name, titles))
    slots = {
        at: (column_name(table), column_name(column))
        for at, (table, _, column) in enumerate(title.partition("-") for title in titles)
        if column
    }
    if not slots or not set(_FIELDS) <= set(names):
        raise KBMemError(
            f"{path} needs a header line, parted by tabs, with Dialogue ID, Turn Index, System Response, "
            "User Utterance and slots such as hotel-area."
        )
    return list(map(names.index, _FIELDS)), slots


def _cells(line: str) -> list[str]:
    """The corpus has stray quotes, so only those around a whole cell count."""
    cells = (cell.strip() for cell in line.split("\t"))
    return [cell[1:-1].replace('""', '"') if cell[:1] == cell[1:][-1:] == '"' else cell for cell in cells]


def _rows(path: Path) -> list[dict[str, Any]]:
    """Without the coordinates, which no user asks by."""
    rows = read_json(path)
    if not (isinstance(rows, list) and rows and all(isinstance(row, dict) for row in rows)):
        raise KBMemError(f"{path} must be a list of rows, each an object of columns.")
    return [{column_name(name): cell for name, cell in row.items() if name != "location"} for row in rows]
