"""Values as text. A cell is kept as it was written, so that 007, 12.50 and €9 are spoken that way."""

import json
import re
from decimal import Decimal
from functools import lru_cache
from typing import Any

from rasa_kbmem.schema.english import ENGLISH
from rasa_kbmem.schema.numbers import as_amount, is_currency
from rasa_kbmem.schema.text import key_of

_TRUTH = dict.fromkeys(ENGLISH["yes"], "true") | dict.fromkeys(ENGLISH["no"], "false")
_TAG = re.compile(r'"([^"]*)"|([^,;|\n"]+)')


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
    if isinstance(value, Decimal):
        return f"{value:f}"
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
    """A bare number, a price or a percentage. Other units need a column to be read by."""
    amount = as_amount(text)
    return amount.number if amount and (amount.unit in ("", "%") or is_currency(amount.unit)) else None


def as_truth(text: str) -> str | None:
    """'true' or 'false' for the ways in which tables spell them."""
    return _TRUTH.get(text.lower())


def as_tags(text: str) -> list[str]:
    """The items of 'wifi; parking', of 'Hindi, English', or of a JSON or SQL array."""
    inner = text[1:-1] if text[:1] + text[-1:] in ("[]", "{}") else text
    return [tag for quoted, bare in _TAG.findall(inner) if (tag := (quoted or bare).strip(" '"))]


@lru_cache(maxsize=20_000)
def identity(text: str) -> str | float:
    """Equal for 'Mexican' and 'mexican', for '4' and '4.0', and for 'yes' and 'true'."""
    number = as_number(text)
    return number if number is not None else as_truth(text) or key_of(text)
