"""Writes a spreadsheet's numbers as their cells show them, where that tells what they are: €9, 15%, 007."""

import re
from collections.abc import Callable
from contextlib import closing
from functools import cache
from itertools import islice
from pathlib import Path

from rasa_kbmem.schema.values import as_text

# Reading formats is slow, so a sheet is read for them only if one of its first rows has such a format.
_ROWS_LOOKED_AT = 200
# What is shown before the digits, their pattern, and what is shown after them.
_PARTS = re.compile(r'((?:"[^"]*"|[^#0?"])*)([#0?][#0?,]*(?:\.[#0?]+)?)((?:"[^"]*"|[^#0?"])*)')
# Spacers, colours, and the locale of a currency.
_UNSEEN = re.compile(r'[_*].|\[(?!\$)[^\]]*\]|\[\$|(?<=[^\s"])-[\w-]+\]|[\]\\]')


def shown_numbers(path: Path, title: str) -> list[dict[int, str]]:
    """For each row of the sheet, those of its numbers, by column. Both count from 0."""
    import openpyxl

    with closing(openpyxl.load_workbook(path, read_only=True, data_only=True)) as book:
        book[title].reset_dimensions()  # some programs write wrong ones
        rows = (
            {
                at: write(cell.value)
                for at, cell in enumerate(row)
                if type(cell.value) in (int, float) and (write := _writer(cell.number_format))
            }
            for row in book[title].iter_rows()
        )
        first = list(islice(rows, _ROWS_LOOKED_AT))
        return [*first, *rows] if any(first) else []


@cache
def _writer(pattern: str) -> Callable[[float], str] | None:
    """A format's rounding is not applied, so that comparisons stay exact."""
    parts = _PARTS.fullmatch(_UNSEEN.sub("", pattern.partition(";")[0]))
    if parts is None or parts[2].endswith(","):  # a last comma counts in thousands
        return None
    before, after = parts[1].replace('"', "").lstrip(), parts[3].replace('"', "").rstrip()
    whole, _, decimals = parts[2].partition(".")
    width = len(whole) if set(whole) == {"0"} and not decimals else 1
    scale = 100 if "%" in re.sub('"[^"]*"', "", parts[3]) else 1

    def write(number: float) -> str:
        size = float(f"{abs(number) * scale:.15g}")
        digits = f"{size:.{len(decimals)}f}" if round(size, len(decimals)) == size else as_text(size)
        return f"{'-' * (number < 0)}{before}{digits.zfill(width)}{after}"

    return write if before or after or width > 1 else None
