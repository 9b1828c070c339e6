"""Finds the numbers in an English message, with their units: '£1.2k', 'half an hour', 'the 5th'."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from rasa_kbmem.nlu.english import QUANTITIES, alternatives
from rasa_kbmem.nlu.language import language
from rasa_kbmem.schema.english import ENGLISH
from rasa_kbmem.schema.numbers import Amount, as_amount, convert, unit_named

_CARDINALS: dict[str, float] = {**language("en").cardinals, **QUANTITIES["numbers"]}
_CARDINALS.pop("one hundred")  # 'hundred' is a scale
_ORDINALS = {word: number for word, number in language("en").ordinals.items() if word.isalpha()}
_SCALES, _SHARES = QUANTITIES["scales"], QUANTITIES["shares"]
_CURRENCIES = [
    word for code, words in ENGLISH["currencies"].items() for word in (code, *words) if word != "try"
]
_UNITS = [
    word
    for units in ENGLISH["units"].values()
    for unit, (_, *more) in units.items()
    for word in (unit, *more)
]
_UNIT = alternatives([*_UNITS, *_CURRENCIES, *QUANTITIES["units"]])
NUMBER_WORD = alternatives(_CARDINALS).replace(r"\ ", "[ -]")
_SCALE = rf"(?:{alternatives(_SCALES)})(?![a-z])"
_AMOUNT = re.compile(
    rf"""(?:(?P<sign>(?<!\S)-(?=\d)|\bminus\ ))?(?:(?<![a-z])(?P<currency>{alternatives(_CURRENCIES)})\ ?)?
    (?:(?<![\d.])(?P<digits>\d{{1,3}}(?:,\d{{3}})+(?:\.\d+)?|\d{{1,15}}(?:\.\d+|,\d\d?(?!\d))?|(?<!\w)\.\d+)(?!\d)
       (?P<ending>(?:st|nd|rd|th)\b)?
     | \b(?P<word>{NUMBER_WORD})\b
     | \b(?P<share>{alternatives(_SHARES)})(?=\ (?:{_SCALE}|(?:{_UNIT})\b)))
    (?P<half>\ and\ a\ half)?
    (?P<scales>(?:[ -]?(?!m(?![a-z])){_SCALE})*)(?:(?<=hundred)(?:\ and)?\ (?P<rest>{NUMBER_WORD})\b)?
    (?:(?![ -][£$€]\d)\+?[ -]?(?P<unit>{_UNIT})(?![a-z']))?(?P<late_half>\ and\ a\ half)?
    | \b(?P<ordinal>{alternatives(_ORDINALS)})\b | \b(?P<fixed>{alternatives(QUANTITIES["amounts"])})\b""",
    re.VERBOSE,
)
_RANGE_WORDS = frozenset(QUANTITIES["range_words"])


class Number(NamedTuple):
    start: int  # in characters
    end: int
    number: float
    unit: str = ""
    # The thousand of '2k'. It is part of `number` already.
    scale: float = 1
    is_ordinal: bool = False


def numbers_in(text: str) -> list[Number]:
    """`text` is in lower case."""
    numbers = list(_joined(text, list(map(_number, _AMOUNT.finditer(text)))))
    for at, (one, other) in enumerate(pairwise(numbers)):
        if text[one.end : other.start].strip() in _RANGE_WORDS:
            scale = other.scale if one.scale == 1 and one.number * other.scale <= other.number else 1
            numbers[at] = one._replace(
                number=one.number * scale, unit=one.unit or other.unit, scale=one.scale * scale
            )
    return numbers


def as_count(words: str) -> float:
    """The number of digits, or of a match of NUMBER_WORD. 'A' is one."""
    return float(words) if words.isdecimal() else _CARDINALS.get(words.replace("-", " "), 1)


def _number(found: re.Match[str]) -> Number:
    if found["ordinal"]:
        return Number(*found.span(), _ORDINALS[found["ordinal"]], is_ordinal=True)
    if found["fixed"]:
        return Number(*found.span(), *_amount(QUANTITIES["amounts"][found["fixed"]]))
    if found["digits"]:
        number = _amount(found["digits"].lstrip("0") if found["digits"].isdigit() else found["digits"]).number
    else:
        number = _SHARES[found["share"]] if found["share"] else as_count(found["word"])
    scale = 1
    for word in re.findall("[a-z]+", found["scales"]):
        scale *= _SCALES[word]
    number = (number + 0.5 * bool(found["half"] or found["late_half"])) * scale
    number += as_count(found["rest"]) if found["rest"] else 0
    size, unit = 1.0, found["unit"] or ""
    if unit in QUANTITIES["units"]:
        size, unit = _amount(QUANTITIES["units"][unit])
    if found["currency"]:
        scale = _SCALES[unit] if unit == "m" else scale
        size, unit = scale if unit == "m" else 1, found["currency"]
    number *= -size if found["sign"] else size
    return Number(*found.span(), round(number, 9), unit_named(unit), scale, bool(found["ending"]))


def _amount(text: str) -> Amount:
    return as_amount(text) or Amount(0.0)


def _joined(text: str, numbers: list[Number]) -> Iterator[Number]:
    """With '1 hour 30 minutes' and 'two thousand five hundred' as one number each."""
    while numbers:
        one = numbers.pop(0)
        if numbers and text[one.end : numbers[0].start] in ("", " "):
            other = numbers[0]
            rest = convert(Amount(other.number, other.unit), one.unit)
            is_smaller_unit = one.unit and other.unit and rest is not None and rest < min(1, other.number)
            if is_smaller_unit or (not one.unit and one.scale > other.number and other.scale > 1):
                one = one._replace(
                    end=other.end, number=one.number + (rest or 0), unit=one.unit or other.unit
                )
                numbers.pop(0)
        yield one
