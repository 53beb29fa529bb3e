"""Spreadsheets: XLSX, XLS and ODS."""

import datetime as dt
import re
from collections.abc import Sequence
from pathlib import Path
from zipfile import ZipFile, is_zipfile

import pandas as pd
from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from forewarn.errors import InputError
from forewarn.tables.layout import HEADER_ROWS
from forewarn.tables.limits import refuse_heavy, refuse_large
from forewarn.tables.percent_cells import percent_cells
from forewarn.tables.table import quote
from forewarn.text import fold, spelt

LIKE_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}\.\d{3}")


def read_workbook(path: Path, sheet: str | None, expected: Sequence[str]) -> pd.DataFrame:
    """One sheet's cells as text, indexed by row number."""
    is_ods = False
    if is_zipfile(path):
        with ZipFile(path) as archive:
            refuse_heavy(path.name, sum(part.file_size for part in archive.infolist()))
            is_ods = "content.xml" in archive.namelist()
    with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
        chosen = _choose_sheet(path.name, book, sheet, expected, merged=not is_ods)
        refuse_large(path.name, chosen.total_height, chosen.total_width)
        rows = chosen.to_python(skip_empty_area=False)
    for row, column in percent_cells(path, chosen.name):
        if row < len(rows) and column < len(rows[row]):
            share = rows[row][column]
            if isinstance(share, int | float):
                rows[row][column] = _spell(round(share * 100.0, 10)) + "%"
    # A term or course merged down the rows belongs to every student beside it.
    for (top, left), (bottom, right) in [] if is_ods else chosen.merged_cell_ranges:
        for row_cells in rows[top + 1 : bottom + 1]:
            if left == right < len(row_cells):
                row_cells[left] = rows[top][left]
    columns = (pd.array(list(map(_spell, cells)), dtype="str") for cells in zip(*rows, strict=True))
    return pd.DataFrame(dict(enumerate(columns)), index=range(1, len(rows) + 1))


def _choose_sheet(
    file: str, book: CalamineWorkbook, sheet: str | None, expected: Sequence[str], merged: bool
) -> CalamineSheet:
    """The named sheet, or the only visible one that has the most of the expected headers."""
    if sheet is not None:
        for name in book.sheet_names:
            if fold(name) == fold(sheet):
                return book.get_sheet_by_name(name, load_merged_cells=merged)
        raise InputError(
            f"{file} has no sheet '{sheet}' (--sheet; data.sheet in params.yaml). "
            f"It has {quote(book.sheet_names)}."
        )
    visible = [
        book.get_sheet_by_name(about.name, load_merged_cells=merged)
        for about in book.sheets_metadata
        if about.typ == SheetTypeEnum.WorkSheet and about.visible == SheetVisibleEnum.Visible
    ]
    wanted = set(map(fold, expected))

    def matches(candidate: CalamineSheet) -> int:
        top = candidate.to_python(nrows=HEADER_ROWS)
        return max((len(wanted & {fold(_spell(cell)) for cell in row}) for row in top), default=0)

    found = [(matches(candidate), candidate) for candidate in visible if candidate.height]
    if not found:
        raise InputError(f"{file} is empty. Export the table again.")
    most = max(count for count, _ in found)
    best = [candidate for count, candidate in found if count == most]
    # A summary or a key to the columns repeats the headers, but has too few rows to be the table.
    tallest = max(candidate.height for candidate in best)
    best = [candidate for candidate in best if candidate.height > min(5, tallest - 1)]
    if len(best) > 1:
        raise InputError(
            f"{file} has several sheets that may hold the students: "
            f"{quote(candidate.name for candidate in best)}. Name one (--sheet; data.sheet in "
            "params.yaml), or put all the students on one sheet."
        )
    return best[0]


def _spell(cell: object) -> str:
    if isinstance(cell, float):
        text = spelt(cell)
        # A stored 1.234 is no thousand, and a fourth decimal keeps that plain.
        return text + "0" if LIKE_THOUSANDS.fullmatch(text) else text
    if isinstance(cell, dt.datetime) and cell.time() == dt.time():
        return str(cell.date())
    return str(cell)
