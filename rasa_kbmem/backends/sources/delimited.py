"""CSV and TSV."""

import csv
from collections import Counter
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path

from rasa_kbmem.backends.raw_table import RawTable
from rasa_kbmem.backends.sources.grid import SAMPLE_LINES, Lines, table_in
from rasa_kbmem.errors import KBMemError
from rasa_kbmem.files import open_text

_SEPARATORS = "\t;|,"


def read_delimited(path: Path, name: str) -> RawTable:
    with open_text(path) as file:
        sample = [line for line in islice(file, SAMPLE_LINES) if not line.lower().startswith("sep=")]
    separator = max(_SEPARATORS, key=lambda mark: (_fit(sample, mark, True), _fit(sample, mark, False)))
    return table_in(name, str(path), partial(_lines, path, separator), separator)


def _fit(sample: list[str], separator: str, strict: bool) -> tuple[int, int]:
    """How many rows this separator cuts into the same number of cells, and that number."""
    rows: list[list[str]] = []
    with suppress(csv.Error):
        rows.extend(filter(None, csv.reader(sample, delimiter=separator, strict=strict)))
    widths = Counter(len(cells) for cells in rows if len(cells) > 1)
    width, count = max(widths.items(), key=lambda item: item[::-1], default=(0, 0))
    return (count, width) if 2 * widths.total() >= len(rows) else (0, 0)


def _lines(path: Path, separator: str) -> Lines:
    with open_text(path) as file:
        reader = csv.reader(file, delimiter=separator, skipinitialspace=True)
        line, are_quotes_checked = 0, False
        try:
            for cells in reader:
                if reader.line_num > line + 1 and not are_quotes_checked:
                    _check_quotes(path, separator)
                    are_quotes_checked = True
                yield line + 1, cells
                line = reader.line_num
        except csv.Error as error:
            raise KBMemError(
                f"{path}, line {line + 1}: {error}. Look for a stray character or an unclosed quote."
            ) from None


def _check_quotes(path: Path, separator: str) -> None:
    """Careless quotes within one line do no harm. One that stays open swallows the rows after it."""
    with open_text(path) as file:
        reader = csv.reader(file, delimiter=separator, skipinitialspace=True, strict=True)
        while True:
            line = reader.line_num + 1
            try:
                next(reader)
            except StopIteration:
                return
            except csv.Error:
                if reader.line_num > line:
                    raise KBMemError(
                        f"{path}, line {line}: a quote is opened and not closed. Close it, or delete it."
                    ) from None
