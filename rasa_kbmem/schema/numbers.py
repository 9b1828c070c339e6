"""Numbers as tables write them: 1.234,50, €9, 12 kg, 4.5/5, 1 h 30 min."""

import re
import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

from rasa_kbmem.schema.english import ENGLISH

# For each spelling of a unit: the quantities that it can measure, and its size in each.
_SIZES: dict[str, dict[str, float]] = {}
for _quantity, _units in ENGLISH["units"].items():
    for _unit, (_size, *_spellings) in _units.items():
        for _spelling in (_unit, *_spellings):
            _SIZES.setdefault(_spelling, {})[_quantity] = float(_size)
_CURRENCIES = {word: code for code, words in ENGLISH["currencies"].items() for word in (code, *words)}

_GROUPED = r"\d{1,3}(?:(?:[,.]\d\d)*[., '’]\d{3})+(?:[.,]\d+)?"
# A leading zero or plus marks a code or a phone number, which has no size.
_DIGITS = rf"(?!0\d)(?:{_GROUPED}|\d{{1,15}}(?:[.,]\d+(?:[eE][+-]?\d\d?)?|[eE][+-]\d\d?)?|\.\d+)"
_SIGNS = "|".join(map(re.escape, sorted(_CURRENCIES, key=len, reverse=True)))
_AMOUNT = re.compile(rf"(-?)(?:({_SIGNS}) ?)?(-?)({_DIGITS}) ?(/ ?\d+|[^\d.,:+-]\D{{0,14}}?2?)?", re.I)
_TWO_PARTS = re.compile(r"(\d+) ?([a-z]+) ?(\d+) ?([a-z]+)", re.I)
_EITHER_MARK = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_CODE = re.compile(r"\d+[A-KM-UX-Z]")  # 5G and 12A, but not 60W


class Amount(NamedTuple):
    number: float
    unit: str = ""


def as_amount(text: str, decimal_mark: str = ".") -> Amount | None:
    """`decimal_mark` matters only to a number such as 1,250, which can be read both ways."""
    found = _AMOUNT.fullmatch(_plain(text))
    if not found:
        return _sum_of_parts(text)
    minus, currency, second_minus, digits, unit = found.groups("")
    if unit and _CODE.fullmatch(text):
        return None
    if not digits.isdigit():
        mark = _mark_in(digits) or decimal_mark
        digits = re.sub(rf"[^\d{mark}eE+-]", "", digits).replace(",", ".")
    unit = " ".join(filter(None, [_CURRENCIES.get(currency.lower()), unit.lower().strip(" .")]))
    return Amount(-float(digits) if minus or second_minus else float(digits), unit_named(unit))


def unit_named(word: str) -> str:
    """One name for all the spellings of a currency."""
    return word.lower() if word.lower() in _SIZES else _CURRENCIES.get(word.lower(), word.lower())


def is_unit(word: str) -> bool:
    return word in _SIZES or is_currency(word)


def is_currency(unit: str) -> bool:
    return unit.partition(" ")[0] in _CURRENCIES


def convert(amount: Amount, unit: str) -> float | None:
    """The amount's number in `unit`, or None if the one cannot be expressed in the other."""
    own = amount.unit
    if not own or not unit or own == unit or _CURRENCIES.get(own, own) == _CURRENCIES.get(unit, unit):
        return amount.number
    for quantity, size in _SIZES.get(own, {}).items():
        if quantity in _SIZES.get(unit, ()):
            return round(amount.number * size / _SIZES[unit][quantity], 9)
    return amount.number if own.rstrip("s") == unit.rstrip("s") else None


def written_like(number: float, unit: str, decimal_mark: str, examples: Iterable[str]) -> str:
    """A computed number, to two decimals, with the unit where a column's own cells have it."""
    digits = f"{number:.2f}".removesuffix(".00")
    digits = (digits if is_currency(unit) or "." not in digits else digits.rstrip("0")).replace(
        ".", decimal_mark or "."
    )
    for cell in examples:
        if (
            (amount := as_amount(cell))
            and amount.unit == unit
            and amount.number >= 0
            and not _sum_of_parts(cell)
        ):
            return re.sub(r"\d(?:[\d.,'’\s]*\d)?", digits, cell, count=1)
    return f"{digits} {unit.upper() if is_currency(unit) else unit}".strip()


def decimal_marks(cells: Iterable[str]) -> dict[str, str]:
    """The marks that the cells use, each with an example. '' stands for a cell that could have either."""
    marks: dict[str, str] = {}
    for cell in cells:
        if ("." in cell or "," in cell) and (found := _AMOUNT.fullmatch(_plain(cell))):
            marks.setdefault(_mark_in(found[4]), cell)
    return marks


def _plain(text: str) -> str:
    return text if text.isascii() else unicodedata.normalize("NFKC", text).replace("−", "-")


def _mark_in(digits: str) -> str:
    marks = re.findall("[.,]", digits)
    if not marks or _EITHER_MARK.fullmatch(digits):
        return ""
    # A mark that comes twice groups thousands, so the other one is the decimal mark.
    return marks[-1] if marks.count(marks[-1]) == 1 else ".,".replace(marks[-1], "")


def _sum_of_parts(text: str) -> Amount | None:
    found = _TWO_PARTS.fullmatch(text.lower())
    if not found or found[2] not in _SIZES:
        return None
    rest = convert(Amount(float(found[3]), found[4]), found[2])
    return None if rest is None else Amount(float(found[1]) + rest, found[2])
