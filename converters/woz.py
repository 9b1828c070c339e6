"""Reads WOZ 2.0, in any of its languages."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from itertools import zip_longest
from pathlib import Path
from typing import Any

from rasa_kbmem.errors import KBMemError
from rasa_kbmem.files import read_json
from rasa_kbmem.schema.text import column_name
from rasa_kbmem.yaml_files import collector_paused
from rasa_kbmem_converters.states import Corpus, Labelled, Turn, write_states

_TABLE = "restaurant"
_IS_STATE = {"inform": True, "request": False}
_ENGLISH_ANY = "dontcare"


def convert_woz(
    kb: Sequence[Path],
    train: Sequence[Path],
    dev: Sequence[Path],
    test: Sequence[Path],
    out: Path,
    language: str,
) -> None:
    if len(kb) != 1:
        raise KBMemError("woz needs its ontology, as in --kb ontology.json.")
    values, read = _ontology(kb[0]), cache(read_woz)
    with collector_paused():
        turns = [turn for path in (*train, *dev, *test) for each in read(path) for turn in each.turns]
        any_label = _any_label((label for turn in turns for label in turn.state.items()), values)
        labelled = {
            column for path in train for each in read(path) for turn in each.turns for _, column in turn.state
        }
        if unknown := sorted(labelled - values.keys()):
            raise KBMemError(
                f"{kb[0]} has no '{unknown[0]}', which the labels have. Give the same language's."
            )
        # The corpus has no restaurants, so the table only lists each column's values.
        rows = [dict(zip(values, cells, strict=True)) for cells in zip_longest(*values.values())]
        columns = {column: {"type": "category"} for column in values}
        write_states(Corpus({_TABLE: rows}, any_label, language, columns), read, train, dev, test, out)


def read_woz(path: Path) -> list[Labelled]:
    items, dialogues = read_json(path), []
    for number, item in enumerate(items if isinstance(items, list) else [{}], 1):
        try:
            turns = [
                Turn(t["system_transcript"] + "", t["transcript"] + "", _state(t)) for t in item["dialogue"]
            ]
        except (KeyError, TypeError, ValueError, AttributeError):
            raise KBMemError(
                f"{path}, item {number} needs `dialogue`: a list of turns, each with `system_transcript`, "
                "`transcript` and `belief_state`, whose acts are inform or request."
            ) from None
        dialogues += [Labelled(f"{path.stem} {item.get('dialogue_idx', number)}", turns)] if turns else []
    return dialogues


def _state(turn: Mapping[str, Any]) -> dict[tuple[str, str], str]:
    """What the user asks to be told is no part of it."""
    kept = (each for each in turn["belief_state"] if _IS_STATE[column_name(each["act"])])
    informs = (pair for each in kept for pair in each["slots"])
    return {(_TABLE, column_name(slot)): value.strip() for slot, value in informs}


def _ontology(path: Path) -> dict[str, list[str]]:
    content = read_json(path)
    slots = content.get("informable") if isinstance(content, dict) else None
    if not (isinstance(slots, dict) and all(isinstance(each, list) for each in slots.values())):
        raise KBMemError(f"{path} needs `informable`, with a list of values for each slot.")
    return {column_name(slot): values for slot, values in slots.items() if slot != "request"}


def _any_label(labels: Iterable[tuple[tuple[str, str], str]], values: Mapping[str, Sequence[str]]) -> str:
    """The label that the ontology lacks and most columns have. One in a single column is a slip."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for (_, column), label in labels:
        if label not in values.get(column, ()):
            counts[label][column] += 1
    shared = [label for label, each in counts.items() if len(each) > 1]
    return max(shared, key=lambda label: (len(counts[label]), counts[label].total()), default=_ENGLISH_ANY)
