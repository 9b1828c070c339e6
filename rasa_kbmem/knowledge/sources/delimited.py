"""CSV and TSV, as people and spreadsheets save them."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from rasa_kbmem.errors import KBMemError
from rasa_kbmem.files import open_text
from rasa_kbmem.knowledge.table import Table
from rasa_kbmem.knowledge.text import column_name
from rasa_kbmem.knowledge.values import as_number

_SEPARATORS = "\t;|,"
_SAMPLE_LINES = 200
_GROUPED = re.compile(r"[$€£¥]? ?-?(\d+|\d{1,3}(?:[., '’\u00a0\u202f]\d{3})+)([.,]\d+)? ?[$€£¥%]?")
_EITHER_WAY = re.compile(r"\D*[1-9]\d{0,2}[.,]\d{3}\D*")
_GROUP_MARK = re.compile(r"(?<=\d)[ '’\u00a0\u202f](?=\d{3})")
_SUMS = frozenset({"total", "total:", "totals", "grand total", "subtotal", "sum"})

Line = tuple[int, list[str]]


def read_delimited(path: Path) -> list[Table]:
    with open_text(path) as file:
        sample = [line for line in islice(file, _SAMPLE_LINES) if not line.lower().startswith("sep=")]
    separator = max(_SEPARATORS, key=lambda mark: (_fit(sample, mark, True), _fit(sample, mark, False)))
    header_line, header = _find_header(path, list(islice(_lines(path, separator), _SAMPLE_LINES)))

    def body() -> Iterator[Line]:
        return _body(path, separator, header_line, header)

    named = [at for at, title in enumerate(header) if column_name(title)]
    commas = _decimal_comma_columns(path, separator, header, body())

    def rows() -> Iterator[list[str]]:
        for _, cells in body():
            for at in commas:
                cells[at] = _GROUP_MARK.sub("", cells[at]).replace(".", "").replace(",", ".")
            yield cells if len(named) == len(cells) else [cells[at] for at in named]

    return [Table(path.stem, [header[at] for at in named], rows())]


def _fit(sample: list[str], separator: str, strict: bool) -> tuple[int, int]:
    """How many rows this separator cuts into the same number of cells, and that number."""
    rows: list[list[str]] = []
    with suppress(csv.Error):
        rows.extend(filter(None, csv.reader(sample, delimiter=separator, strict=strict)))
    widths = Counter(len(cells) for cells in rows if len(cells) > 1)
    width, count = max(widths.items(), key=lambda item: item[::-1], default=(0, 0))
    return (count, width) if 2 * widths.total() >= len(rows) else (0, 0)


def _lines(path: Path, separator: str) -> Iterator[Line]:
    with open_text(path) as file:
        reader = csv.reader(file, delimiter=separator, skipinitialspace=True)
        try:
            for raw in reader:
                cells = list(map(str.strip, raw))
                if any(cells):
                    yield reader.line_num, cells
        except csv.Error as error:
            raise KBMemError(
                f"{path}, line {reader.line_num}: {error}. Look for an unclosed quote."
            ) from None


def _find_header(path: Path, lines: list[Line]) -> Line:
    """The first line that names about every column that is in use. Titles above it fill fewer cells."""
    filled = [sum(map(bool, cells)) for _, cells in lines]
    if not lines:
        raise KBMemError(f"{path} is empty. It needs a header line, then one line for each row.")
    if "\0" in "".join(lines[0][1]):
        raise KBMemError(f"{path} is not UTF-8 text. Save it again with the encoding UTF-8.")
    usual = Counter(sorted(filled, reverse=True)).most_common(1)[0][0]
    least = usual if usual < 4 else usual - 1
    number, header = next(line for line, cells in zip(lines, filled, strict=True) if cells >= least)
    numbers = sum(as_number(title) is not None for title in header)
    if numbers and any(
        as_number(title) is not None and not re.fullmatch(r"\d{4}", title) for title in header
    ):
        raise KBMemError(
            f"{path}, line {number}: this looks like a row. Add a header that names the columns."
        )
    return number, header


def _body(path: Path, separator: str, header_line: int, header: list[str]) -> Iterator[Line]:
    width = len(header)
    # An unnamed first column is a row counter, as data frames write it.
    unnamed = [at for at, title in enumerate(header) if at and not column_name(title)]
    for number, cells in _lines(path, separator):
        if number <= header_line or cells == header:
            continue
        if not cells[0] and not any(map(str.isalnum, "".join(cells))):
            continue  # a line of units or dashes
        if len(cells) != width or unnamed:
            if any(cells[width:]) or any(cells[at] for at in unnamed if at < len(cells)):
                raise KBMemError(
                    f"{path}, line {number}: a cell has no column name on line {header_line}. "
                    f"Name its column, or put quotes around a value that contains {separator!r}."
                )
            if len(cells) < width - len(unnamed):
                raise KBMemError(
                    f"{path}, line {number}: {len(cells)} cells, but the header has {width}. Give the row "
                    f"a {separator!r} for each empty cell, close its quotes, or delete the line "
                    "if it is a note."
                )
            cells = (cells + [""] * width)[:width]
        if (
            cells[0].lower() in _SUMS
            and all(not cell or _GROUPED.fullmatch(cell) for cell in cells[1:])
            and "" in cells
        ):
            raise KBMemError(f"{path}, line {number}: '{cells[0]}' sums up other rows. Delete the line.")
        yield number, cells


def _decimal_comma_columns(path: Path, separator: str, header: list[str], body: Iterator[Line]) -> list[int]:
    """The columns of numbers that are written as 4,5 or 1.234,50."""
    candidates = set(range(len(header)))
    marks: dict[int, str] = {}
    doubts: dict[int, tuple[int, str]] = {}
    for number, cells in body:
        for at in tuple(candidates):
            cell = cells[at]
            if cell.isdigit() or len(cell) < 2:
                continue
            if not _GROUPED.fullmatch(cell):
                if any(map(str.isdigit, cell)) or len(cell) > len("unknown"):
                    candidates.remove(at)
            elif _EITHER_WAY.fullmatch(cell):
                doubts.setdefault(at, (number, cell))
            elif found := re.findall("[.,]", cell):
                # A mark that comes twice groups thousands, so the other one is the decimal mark.
                decimal = found[-1] if found.count(found[-1]) == 1 else ".,".replace(found[-1], "")
                if marks.setdefault(at, decimal) != decimal:
                    raise KBMemError(
                        f"{path}, line {number}: '{header[at]}' mixes decimal points and commas at {cell}. "
                        "Write all of its numbers one way."
                    )
    in_file = {mark for at, mark in marks.items() if at in candidates}
    for at in sorted(candidates.intersection(doubts).difference(marks)):
        if len(in_file) == 1:
            marks[at] = next(iter(in_file))
        elif separator == ";" or in_file:
            number, cell = doubts[at]
            raise KBMemError(
                f"{path}, line {number}: {cell} in '{header[at]}' could be a decimal or a number of "
                "thousands. Write the column without thousands marks, or with another number of decimals."
            )
    return [at for at, mark in marks.items() if mark == "," and at in candidates]
