"""Spreadsheets: one table for each sheet."""

import re
from collections.abc import Mapping, Sequence
from datetime import datetime, time
from functools import partial
from pathlib import Path
from typing import Any

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook

from rasa_kbmem.backends.raw_table import RawTable, Wanted, select_tables
from rasa_kbmem.backends.sources.grid import Lines, table_in
from rasa_kbmem.backends.sources.number_formats import shown_numbers
from rasa_kbmem.errors import KBMemError
from rasa_kbmem.schema.values import as_text


def read_workbook(path: Path, wanted: Wanted) -> list[RawTable]:
    try:
        with CalamineWorkbook.from_path(path) as book:
            sheets = {title: book.get_sheet_by_name(title) for title in book.sheet_names}
    except CalamineError as error:
        raise KBMemError(
            f"{path} cannot be read as a spreadsheet: {error}. Save it again as .xlsx."
        ) from None
    # A first sheet that nobody has named is called after the file, as a CSV's table is.
    filled = {
        path.stem if re.fullmatch(r"sheet ?1?", title, re.I) and path.stem not in sheets else title: sheet
        for title, sheet in sheets.items()
        if sheet.start
    }
    # A sheet of notes has a single column.
    titles = [title for title, sheet in filled.items() if wanted or sheet.width > 1] or list(filled)
    tables = []
    for name, title in select_tables(str(path), titles, wanted, needs_choice=True).items():
        sheet = filled[title]
        lines = partial(_lines, sheet, shown_numbers(path, sheet.name))
        tables.append(table_in(name, f"{path}, sheet '{sheet.name}'", lines))
    return tables


def _lines(sheet: CalamineSheet, shown: Sequence[Mapping[int, str]]) -> Lines:
    top, left = sheet.start or (0, 0)
    for number, cells in enumerate(sheet.to_python(), top):
        numbers = shown[number] if number < len(shown) else {}
        yield number + 1, [numbers.get(at) or _cell(value) for at, value in enumerate(cells, left)]


def _cell(value: Any) -> str:
    if isinstance(value, time | datetime):
        return str(value.replace(microsecond=0)).removesuffix(":00")
    # Spreadsheets show 15 digits, which hides that 0.1 + 0.2 is not 0.3.
    return as_text(float(f"{value:.15g}") if isinstance(value, float) else value)
