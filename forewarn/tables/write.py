"""Tables as CSV or XLSX, in which text stays text when a spreadsheet opens them."""

import io
from datetime import datetime
from pathlib import Path

import pandas as pd

from forewarn.errors import InputError

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def file_format(path: Path) -> str:
    if path.suffix.lower() not in (".csv", ".xlsx"):
        raise InputError(
            f"{path}: forewarn writes .csv and .xlsx. Give the file one of these endings."
        )
    return path.suffix.lower()


def to_bytes(table: pd.DataFrame, path: Path) -> bytes:
    """`table` in the format that `path` ends with."""
    return _xlsx(table) if file_format(path) == ".xlsx" else _csv(table)


def _csv(table: pd.DataFrame) -> bytes:
    """CSV has no types, so an apostrophe goes before text that would be read as a formula."""

    def defused(cells: pd.Series) -> pd.Series:
        if pd.api.types.is_numeric_dtype(cells):
            return cells
        text = cells.astype("str")
        return text.mask(text.str.startswith(FORMULA_STARTS), "'" + text)

    safe = pd.DataFrame({name: defused(cells) for name, cells in table.items()})
    headers = defused(table.columns.to_series()).tolist()
    return safe.to_csv(index=False, header=headers, lineterminator="\n").encode()


def _xlsx(table: pd.DataFrame) -> bytes:
    from xlsxwriter import Workbook

    content = io.BytesIO()
    with Workbook(content, {"in_memory": True}) as book:
        book.set_properties({"created": datetime(2000, 1, 1)})  # or the bytes change each second
        sheet, bold = book.add_worksheet("Students"), book.add_format({"bold": True})
        for column, (name, cells) in enumerate(table.items()):
            sheet.write_string(0, column, str(name), bold)
            # The general `write` would make formulas and links of some text.
            write = sheet.write_string
            if pd.api.types.is_numeric_dtype(cells):
                write = sheet.write_boolean if cells.dtype == bool else sheet.write_number
            for row, cell in cells.reset_index(drop=True).dropna().items():
                write(row + 1, column, cell)
            longest = max(len(str(cell)) for cell in [name, *cells.head(200)])
            shown = book.add_format({"num_format": "0.00"}) if name == "risk" else None
            sheet.set_column(column, column, min(longest + 3, 75), shown)
        sheet.freeze_panes(1, 1)
        sheet.autofilter(0, 0, len(table), table.shape[1] - 1)
    return content.getvalue()
