"""Regular expressions for a tag and for words, in the syntax that PostgreSQL, MySQL and Python share."""

import re
import unicodedata
from collections import defaultdict
from functools import cache

from rasa_kbmem.schema.text import key_of


def tag_pattern(tag: str) -> str:
    return rf"""(?i)(^|[,;|\n"\[{{])[ ']*{_spellings(tag)}[ '.!)]*($|[,;|\n"\]}}])"""


def words_pattern(words: str) -> str:
    """A word also counts in the plural."""
    return rf"(?i)(^|\W|_){_spellings(words)}s?($|\W|_)"


def _spellings(text: str) -> str:
    """Any text that has the same key."""
    return r"""[^\w,;|\n"]*_?""".join("".join(map(_letter, token)) for token in key_of(text).split())


def _letter(letter: str) -> str:
    """A database may know the letter case only of ASCII."""
    forms = {letter, *(each for each in letter.upper() if not letter.isascii()), *_accented().get(letter, ())}
    return f"[{''.join(sorted(forms))}]" if len(forms) > 1 else re.escape(letter)


@cache
def _accented() -> dict[str, list[str]]:
    forms: dict[str, list[str]] = defaultdict(list)
    for letter in map(chr, range(0xC0, 0x180)):
        forms[key_of(letter)] += [letter] if unicodedata.category(letter)[0] == "L" else []
    return dict(forms)
