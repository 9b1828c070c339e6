"""Reads the users' turns of Schema-Guided Dialogue (Rastogi et al. 2020), with a table for each service."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from rasa_kbmem.backends.knowledge_base import KnowledgeBase
from rasa_kbmem.backends.sources.json_file import table_of_records
from rasa_kbmem.nlu.parser.profiles import Profile, profiles_of
from rasa_kbmem.schema.column import ORDERED, Column, Type
from rasa_kbmem_converters.pretraining.corpus import LabelledTable, Message, Piece

# For the corpus's acts, the first that a turn has decides. Where several of ours are given, any is right.
_ACTS = {
    "REQUEST": "ask",
    "REQUEST_ALTS": "next",
    "NEGATE_INTENT": "refuse wait",
    "NEGATE": "refuse goodbye thank",
    "GOODBYE": "goodbye thank",
    "SELECT": "accept",
    "AFFIRM": "accept",
    "AFFIRM_INTENT": "accept",
    "THANK_YOU": "thank goodbye",
}
# The corpus labels 'at least 2 baths' as equal to 2.
_COMPARING = re.compile(r"at ?least|minimum|or (more|higher|better|above)|more than|(above|over|under) \d")
# Of the turns that have no value and ask for nothing, one in this many is kept.
_PLAIN = 4


def read_services(folder: Path) -> Iterator[LabelledTable]:
    for service in json.loads((folder / "schema.json").read_text(encoding="utf-8")):
        path = folder / f"{service['service_name']}.json"
        if path.exists():
            turns = [turn for each in json.loads(path.read_text(encoding="utf-8")) for turn in each["turns"]]
            bookings = {intent["name"] for intent in service["intents"] if intent["is_transactional"]}
            name = path.stem.partition("_")[0].lower()
            found, booked = (_profiles(name, turns, bookings, is_booking) for is_booking in (False, True))
            columns = {profile.column.name: profile.column for profile in found}
            unstored = [p.column for p in booked if p.column.name not in columns and p.column.type in ORDERED]
            columns |= {column.name: column for column in unstored}
            messages = [_message(turn, columns, bookings) for turn in turns if turn["speaker"] == "USER"]
            kept = [
                m
                for at, m in enumerate(messages)
                if m and (m.pieces[1:] or m.act == "next" or at % _PLAIN == 0)
            ]
            yield LabelledTable(
                name, [*found, *(Profile(column, column.name) for column in unstored)], {}, kept
            )


def _profiles(name: str, turns: list[Any], bookings: set[str], is_booking: bool) -> list[Profile]:
    frames = (turn["frames"][0] for turn in turns if "service_call" in turn["frames"][0])
    results = (
        f["service_results"] for f in frames if (f["service_call"]["method"] in bookings) == is_booking
    )
    rows = list({json.dumps(row): row for each in results for row in each}.values())
    profiles = profiles_of(KnowledgeBase([table_of_records(name, rows)])) if rows else []
    # Journeys have no name, and what inference takes for one is a place.
    return [replace(p, names_rows=p.names_rows and "name" in p.header) for p in profiles]


def _message(turn: Mapping[str, Any], columns: Mapping[str, Column], bookings: set[str]) -> Message | None:
    frame, text = turn["frames"][0], turn["utterance"]
    acts = {action["act"] for action in frame["actions"]}
    informed = {a["slot"]: a["canonical_values"][0] for a in frame["actions"] if a["act"] == "INFORM"}
    asked = [action["slot"] for action in frame["actions"] if action["act"] == "REQUEST"]
    if not {*informed, *asked} <= set(columns) or (informed and _COMPARING.search(text.lower())):
        return None
    is_booking = frame["state"]["active_intent"] in bookings
    if informed or "INFORM_INTENT" in acts:
        act = "accept" if acts & {"INFORM_INTENT", "AFFIRM_INTENT"} else "search accept pick"
        act = act if is_booking else "search list"
    else:
        act = next(ours for theirs, ours in _ACTS.items() if theirs in acts)
    pieces, end = [], 0
    for span in sorted(frame["slots"], key=lambda span: span["start"]):
        if span["start"] < end or span["slot"] not in informed:
            return None
        words = text[span["start"] : span["exclusive_end"]]
        pieces += [
            Piece(text[end : span["start"]]),
            Piece(words, "eq", span["slot"], informed.pop(span["slot"])),
        ]
        end = span["exclusive_end"]
    pieces.append(Piece(text[end:]))
    # The corpus does not say which words give these.
    for slot, value in informed.items():
        role = {"dontcare": "any", "True": "yes", "False": "no"}.get(value, "eq")
        pieces.append(Piece("", role, slot, value))
    pieces += [Piece("", "yes" if columns[slot].type is Type.YES_OR_NO else "ask", slot) for slot in asked]
    return Message(act, pieces)
