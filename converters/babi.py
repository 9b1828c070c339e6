"""Reads dialog bAbI: numbered lines of `user<TAB>bot`, or of facts."""

import re
from pathlib import Path

from rasa_kbmem.backends.sources.facts import parse_fact
from rasa_kbmem.errors import KBMemError
from rasa_kbmem.files import open_text
from rasa_kbmem_converters.corpus import NO_RESULT, SILENCE, Answer, Listing, Said, Transcript

_NUMBERED = re.compile(r"(\d+) +(.*)")
_FACT_WITH_TAB = re.compile(r"\S+ [Rr]_\S+\t\S.*")


def read_babi(path: Path) -> list[Transcript]:
    transcripts: list[Transcript] = []
    with open_text(path) as file:
        for number, raw in enumerate(file, 1):
            if not raw.strip():
                continue
            place, found = f"{path}, line {number}", _NUMBERED.fullmatch(raw.strip())
            if found and (int(found[1]) == 1 or not transcripts):
                transcripts.append(Transcript(f"{path.stem} line {number}"))
            if not found or not _add_line(transcripts[-1], found[2], place):
                raise KBMemError(
                    f"{place}: {raw.strip()[:80]!r} is neither a turn nor a fact. Write a turn as "
                    "'3 what the user says<TAB>what the bot says', and a fact as '4 subject R_column value'."
                )
    if not transcripts:
        raise KBMemError(f"{path} has no dialogues. It needs lines such as '1 hello<TAB>hi there'.")
    return transcripts


def _add_line(transcript: Transcript, line: str, place: str) -> bool:
    parts = [part.strip() for part in line.split("\t")]
    if (len(parts) == 1 or _FACT_WITH_TAB.fullmatch(line)) and (fact := parse_fact(line)):
        transcript.add_fact(fact)
    elif line == NO_RESULT:
        transcript.lines.append(Listing())
    elif len(parts) == 2:
        said, *others = (text.strip() for text in parts[1].split("|"))
        transcript.lines += [Said(parts[0] or SILENCE), Answer(said, place, tuple(others))]
    else:
        return False
    return True
