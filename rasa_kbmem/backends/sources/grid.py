"""Finds the header and the rows in a sheet of cells, as people and spreadsheets lay them out."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import islice

from rasa_kbmem.backends.raw_table import RawTable
from rasa_kbmem.errors import KBMemError
from rasa_kbmem.schema.english import ENGLISH
from rasa_kbmem.schema.numbers import as_amount
from rasa_kbmem.schema.text import column_name
from rasa_kbmem.schema.values import as_number

SAMPLE_LINES = 200
_TOTALS = frozenset(ENGLISH["totals"])

# Each line's number and cells.
Lines = Iterator[tuple[int, list[str]]]


def table_in(name: str, source: str, lines: Callable[[], Lines], separator: str = ",") -> RawTable:
    number, header = _find_header(source, lines())
    return RawTable(
        name,
        source,
        header,
        lambda: _body(source, lines(), number, header, separator),
        may_have_commas=separator == ";",
    )


def _find_header(source: str, lines: Lines) -> tuple[int, list[str]]:
    """The first line that names about every column that is in use. Titles above it fill fewer cells."""
    stripped = ((number, list(map(str.strip, cells))) for number, cells in lines)
    first = list(islice((line for line in stripped if any(line[1])), SAMPLE_LINES))
    if not first:
        raise KBMemError(f"{source} is empty. It needs a header line, then one line for each row.")
    if "\0" in "".join(first[0][1]):
        raise KBMemError(f"{source} is not UTF-8 text. Save it again with the encoding UTF-8.")
    filled = [sum(map(bool, cells)) for _, cells in first]
    usual = Counter(sorted(filled, reverse=True)).most_common(1)[0][0]
    least = usual if usual < 4 else usual - 1
    number, header = next(line for line, cells in zip(first, filled, strict=True) if cells >= least)
    is_row = any(as_number(title) is not None and not re.fullmatch(r"\d{4}", title) for title in header)
    if is_row or not any(map(column_name, header)):
        raise KBMemError(
            f"{source}, line {number}: this looks like a row. Add a header that names the columns."
        )
    return number, header


def _body(
    source: str, lines: Lines, header_line: int, header: list[str], separator: str
) -> Iterator[list[str]]:
    width = len(header)
    # An unnamed first column is a row counter, as data frames write it.
    unnamed = [at for at, title in enumerate(header) if at and not column_name(title)]
    unusual_starts = {"", header[0].lower(), *_TOTALS}
    for number, cells in lines:
        if number <= header_line:
            continue
        if len(cells) == width and not unnamed and cells[0].strip().lower() not in unusual_starts:
            yield cells
            continue
        cells = list(map(str.strip, cells))
        if cells == header or not any(cells) or not (cells[0] or any(map(str.isalnum, "".join(cells)))):
            continue  # the header again, or a line of units or dashes
        place = f"{source}, line {number}"
        if any(cells[width:]) or any(cells[at] for at in unnamed if at < len(cells)):
            raise KBMemError(
                f"{place}: a cell has no column name on line {header_line}. "
                f"Name its column, or put quotes around a value that contains {separator!r}."
            )
        if len(cells) < width - len(unnamed):
            raise KBMemError(
                f"{place}: {len(cells)} cells, but the header has {width}. Give the row a {separator!r} "
                "for each empty cell, close its quotes, or delete the line if it is a note."
            )
        if cells[0].lower() in _TOTALS and "" in cells and all(map(as_amount, filter(None, cells[1:]))):
            raise KBMemError(f"{place}: '{cells[0]}' sums up other rows. Delete the line.")
        yield (cells + [""] * width)[:width]
