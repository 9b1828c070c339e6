"""Spreadsheets: one table for each sheet."""

import re
from datetime import datetime, time
from functools import partial
from pathlib import Path
from typing import Any

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook

from rasa_kbmem.backends.raw_table import RawTable, Wanted, select_tables
from rasa_kbmem.backends.sources.grid import Lines, table_in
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
    return [
        table_in(name, f"{path}, sheet '{filled[title].name}'", partial(_lines, filled[title]))
        for name, title in select_tables(str(path), titles, wanted, needs_choice=True).items()
    ]


def _lines(sheet: CalamineSheet) -> Lines:
    first = sheet.start[0] + 1 if sheet.start else 1
    return ((number, list(map(_cell, cells))) for number, cells in enumerate(sheet.to_python(), first))


def _cell(value: Any) -> str:
    if isinstance(value, time | datetime):
        return str(value.replace(microsecond=0)).removesuffix(":00")
    # Spreadsheets show 15 digits, which hides that 0.1 + 0.2 is not 0.3.
    return as_text(float(f"{value:.15g}") if isinstance(value, float) else value)
