"""Writes plain messages about any table, from the patterns in wording.yml."""

import random
import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from pathlib import Path
from typing import Any

from rasa_kbmem.nlu.parser.profiles import Profile
from rasa_kbmem.parse import ASK, COUNT, SEARCH
from rasa_kbmem.schema.column import TEXTUAL, Type
from rasa_kbmem.schema.dates import time_text
from rasa_kbmem.schema.numbers import is_unit
from rasa_kbmem.schema.values import as_text
from rasa_kbmem.yaml_files import read_yaml
from rasa_kbmem_converters.pretraining.corpus import Message, Piece

WORDING: dict[str, Any] = read_yaml(Path(__file__).with_name("wording.yml"))
_CHOICE = re.compile(r"\(([^()]*)\)")
_SLOT = re.compile(r"(\[[^\]]*\]|\$(?:wish|[vwnm])\b|\$all|\$row)")
_DATE_FORMATS = ("%-d %B", "%B %-d", "%-d %b %Y", "%Y-%m-%d", "%B", "%B %Y", "%Y")


class Writer:
    def __init__(self, profiles: Sequence[Profile], strangers: Sequence[Profile], rng: random.Random) -> None:
        """`strangers` are columns of other tables, for wishes and values that this one cannot meet."""
        self._things, self._rng = profiles[0].header.split("_")[-1], rng
        self._name = next((p for p in profiles if p.names_rows and p.values), None)
        self._columns = [
            p for p in profiles[1:] if not p.names_rows and (p.values or p.column.type not in TEXTUAL)
        ]
        own = {word for profile in profiles for word in (*profile.kinds, *profile.words)}
        self._strangers = [p for p in strangers if not p.names_rows and not own & {*p.kinds, *p.words}]

    def message(self) -> Message:
        rng, draw = self._rng, self._rng.random()
        columns = rng.sample(self._columns, min(len(self._columns), rng.choice((1, 1, 2, 2, 3))))
        if draw < 0.14:
            facts = [[Piece(_said(each), "ask", each.column.name)] for each in columns if not _is_flag(each)]
            if not facts or (self._strangers and rng.random() < 0.2):
                facts.append([Piece(_said(rng.choice(self._strangers or columns)), "wish")])
            return Message(ASK, self._around(WORDING["facts"], facts, [" and ", " and the ", ", "]))
        if draw < 0.22:
            check = self._constraint(columns[0], ("eq", "lt", "gt", "gte", "yes"))
            return Message(ASK, self._around(WORDING["checks"], [check], [""]))
        parts = [self._constraint(each) for each in columns]
        if self._strangers and rng.random() < 0.1:
            parts.insert(rng.randint(0, len(parts)), self._wish(rng.choice(self._strangers)))
        numbers = [each for each in self._columns if each.column.type is Type.NUMBER and each not in columns]
        if draw < 0.27 and numbers:
            total = self._filled(WORDING["totals"], rng.choice(numbers), {})
            return Message(
                COUNT, [*total, *self._around(["( of| for| across) $things $all"], parts[:1], [""])]
            )
        act = rng.choices(list(WORDING["requests"]), (8, 1, 1))[0]
        if act == SEARCH and numbers and rng.random() < 0.3:
            ranking = self._filled(
                WORDING[rng.choice(("ranking",) * 3 + ("lifting",))], rng.choice(numbers), {}
            )
            parts = [*parts[: rng.randint(0, 2)], ranking]
        return Message(act, self._around(WORDING["requests"][act], parts, WORDING["conjunctions"]))

    def _constraint(self, profile: Profile, roles: Sequence[str] = ()) -> list[Piece]:
        kind, rng = profile.column.type, self._rng
        if kind is Type.YES_OR_NO:
            role = "yes" if roles else rng.choice(("yes", "no"))
            pattern = rng.choice(WORDING["flag"][role][:1] if roles else WORDING["flag"][role])
            return self._filled({role: [pattern.replace("$c", "[$c]")]}, profile, {})
        if kind in TEXTUAL or kind is Type.WEEKDAY:
            values = profile.values or ["Monday", "Tuesday", "Friday", "Saturday"]
            values = [rng.choice(value.split()) for value in values] if profile.is_prose else values
            patterns = {"eq": ["(in |a |)$v"]} if roles else WORDING["category"]
            patterns = {"eq": patterns["eq"]} if rng.random() < 0.4 else patterns
            return self._filled(
                patterns, profile, {f"${slot}": (v := rng.choice(values), v) for slot in "vw"}
            )
        low, high = (profile.low, profile.high) if profile.low <= profile.high else (1, 9)
        measures = sorted(rng.uniform(low, high) for _ in "nm")
        slots = {f"${slot}": self._quantity(profile, each) for slot, each in zip("nm", measures, strict=True)}
        patterns = WORDING["number" if kind is Type.NUMBER else "date"]
        return self._filled({r: p for r, p in patterns.items() if not roles or r in roles}, profile, slots)

    def _quantity(self, profile: Profile, measure: float) -> tuple[str, str]:
        """Its wording and its value."""
        if profile.column.type is Type.DATE:
            return date.fromordinal(max(700_000, int(measure))).strftime(self._rng.choice(_DATE_FORMATS)), ""
        if profile.column.type is Type.TIME:
            hour = int(measure // 60)
            return self._rng.choice(
                (time_text(measure // 30 * 30), f"{(hour - 1) % 12 + 1}{'ap'[hour > 11]}m")
            ), ""
        number = as_text(round(measure) if profile.is_year or 2 < measure < 99 else float(f"{measure:.2g}"))
        return f"{number} {profile.unit}" if profile.unit and self._rng.random() < 0.3 else number, number

    def _wish(self, stranger: Profile) -> list[Piece]:
        if stranger.column.type is Type.NUMBER:
            return [piece._replace(role=piece.role and "wish") for piece in self._constraint(stranger)]
        is_tags = stranger.column.type is Type.TAGS and stranger.values
        words = self._rng.choice(stranger.values) if is_tags else _said(stranger)
        return self._filled(WORDING["wishes"], stranger, {"$wish": (words, "")})

    def _filled(
        self, patterns: Mapping[str, Sequence[str]], profile: Profile, slots: Mapping[str, tuple[str, str]]
    ) -> list[Piece]:
        key = self._rng.choice(list(patterns))
        roles, pieces = iter(key.split()), []
        for part in self._parts(patterns[key]):
            text, value = slots.get(part, (part.strip("[]").replace("$c", _said(profile)), ""))
            role = next(roles).strip("-") if part in slots or part[0] == "[" else ""
            pieces.append(Piece(text, role, profile.column.name if role else "", value))
        return pieces

    def _around(
        self, patterns: Sequence[str], parts: Sequence[list[Piece]], joints: Sequence[str]
    ) -> list[Piece]:
        pieces = []
        for part in self._parts(patterns):
            if part == "$all":
                pieces += [p for each in parts for p in (Piece(self._rng.choice(joints)), *each)][1:]
            elif part == "$row" and self._name:
                name = self._rng.choice(self._name.values)
                pieces.append(Piece(name, "eq", self._name.column.name, name))
            else:
                pieces.append(Piece(part.replace("$row", "it").replace("$things", self._things)))
        return pieces

    def _parts(self, patterns: Sequence[str]) -> Iterator[str]:
        text = _CHOICE.sub(lambda found: self._rng.choice(found[1].split("|")), self._rng.choice(patterns))
        return filter(None, _SLOT.split(text))


def _is_flag(profile: Profile) -> bool:
    return profile.column.type is Type.YES_OR_NO


def _said(profile: Profile) -> str:
    """The header as a person would say it."""
    words = profile.header.split("_")
    return " ".join([word for word in words if word not in ("is", "has", "n") and not is_unit(word)] or words)
