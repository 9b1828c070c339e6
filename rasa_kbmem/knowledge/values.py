"""Cell values. Every value is kept as text, so that 007 and 12.50 are spoken as they were written."""

import json
import re
import unicodedata
from functools import lru_cache
from typing import Any

from rasa_kbmem.knowledge.text import key_of

_UNIT = r"[$€£¥%]"
# A leading zero or plus marks a code or a phone number, which has no size.
_NUMBER = re.compile(
    rf"(-?){_UNIT}? ?(-?(?:0|[1-9]\d{{0,14}})(?:\.\d+(?:[eE][+-]?\d\d?)?|[eE][+-]\d\d?)?|-?\.\d+) ?{_UNIT}?"
)
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}(?!\d))")
_TRUTH = {"true": "true", "yes": "true", "false": "false", "no": "false"}


def as_text(value: Any) -> str:
    """A value from JSON, YAML or a database as a cell. A missing value is the empty string."""
    if isinstance(value, str):
        return value.strip()
    if value is None or value != value or isinstance(value, bytes | memoryview):
        return ""
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, list):
        return ", ".join(filter(None, map(as_text, value)))
    return json.dumps(value, ensure_ascii=False, default=str) if isinstance(value, dict) else str(value)


def as_plain(text: str) -> str | int | float:
    """A cell as a slot's value: a number where that prints the same, and text otherwise."""
    number = as_number(text)
    if number is not None:
        for plain in (int(number), number):
            if str(plain) == text:
                return plain
    return text


@lru_cache(maxsize=20_000)
def as_number(text: str) -> float | None:
    text = text if text.isascii() else unicodedata.normalize("NFKC", text).replace("−", "-")
    found = _NUMBER.fullmatch(_THOUSANDS.sub("", text) if "," in text else text)
    return float(found[2]) * (-1 if found[1] else 1) if found else None


def as_truth(text: str) -> str | None:
    """'true' or 'false' for the ways in which tables spell them."""
    return _TRUTH.get(text.lower())


@lru_cache(maxsize=20_000)
def identity(text: str) -> str | float:
    """Equal for 'Mexican' and 'mexican', for '4' and '4.0', and for 'yes' and 'true'."""
    number = as_number(text)
    return number if number is not None else as_truth(text) or key_of(text)
