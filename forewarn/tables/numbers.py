"""Cells as numbers, however the file's language writes them."""

import numpy as np
import pandas as pd

from forewarn.errors import InputError
from forewarn.tables.cells import BLANKS, by_value
from forewarn.tables.table import Table, name_rows
from forewarn.text import fold


def _pattern(decimal: str, group: str) -> str:
    # Groups of two are India's lakhs.
    grouped = rf"[1-9]\d{{0,2}}(?:[{group}]\d{{2,3}})*[{group}]\d{{3}}"
    return rf"[-+]?(?:(?:\d+|{grouped})(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][-+]?\d+)?"


GROUPING = {".": ", '\N{RIGHT SINGLE QUOTATION MARK}", ",": ". '\N{RIGHT SINGLE QUOTATION MARK}"}
"""The thousands separators that go with each decimal mark."""

PATTERNS = {decimal: _pattern(decimal, group) for decimal, group in GROUPING.items()}
UNITS = r"^[$€£¥%] ?| ?[$€£¥%]$"


def _readings(values: pd.Series) -> pd.DataFrame:
    """Each value read with a decimal point and with a decimal comma; NaN where it cannot be."""
    bare = values.str.replace("\N{MINUS SIGN}", "-").str.replace(UNITS, "", regex=True)
    readings = {}
    for decimal, pattern in PATTERNS.items():
        digits = bare.where(bare.str.fullmatch(pattern))
        for group in GROUPING[decimal]:
            digits = digits.str.replace(group, "")
        readings[decimal] = digits.str.replace(",", ".").astype("float64[pyarrow]")
    return pd.DataFrame(readings).astype("float64")


def _marks(readings: pd.DataFrame) -> set[str]:
    """The decimal marks proved by values that can be read only one way."""
    one_way = readings[readings.notna().sum(axis=1) == 1]
    return {decimal for decimal in PATTERNS if one_way[decimal].notna().any()}


def _filled(table: Table, header: str) -> pd.Series:
    blanks = BLANKS | {"none", "missing"} | set(map(fold, table.data.missing))
    return by_value(table.cells[header], lambda text: text.mask(text.str.lower().isin(blanks)))


def sort_cells(table: Table, header: str) -> tuple[pd.Series, pd.Series]:
    """A column's numbers, not yet settled between 1.234 and 1,234, and its other filled cells."""
    if table.cells[header].dtype == np.float64:
        return table.cells[header].dropna(), pd.Series(dtype="str")
    filled = _filled(table, header).dropna()
    numbers = by_value(filled, lambda values: _either(_readings(values), "."))
    return numbers.dropna(), filled[numbers.isna()]


def _either(readings: pd.DataFrame, decimal: str) -> pd.Series:
    return readings[decimal].fillna(readings["," if decimal == "." else "."])


def as_numbers(table: Table, header: str) -> pd.Series:
    """A column as floats. '85%' is 85. Text and undecidable numbers are refused by row."""
    if table.cells[header].dtype == np.float64:
        return table.cells[header]
    column = _filled(table, header)
    place = f"{table.file}, column '{header}'"

    def rows_of(values: pd.Series) -> str:
        return name_rows(column.index[column.isin(values)])

    def convert(values: pd.Series) -> pd.Series:
        readings = _readings(values)
        text = readings.isna().all(axis=1)
        if text.any():
            raise InputError(
                f"{place} should hold numbers, but has text in {rows_of(values[text])}. Correct "
                "it, or name the words that stand for a blank (--missing WORD; data.missing in "
                "params.yaml), or leave the column out (--exclude; the role unusable)."
            )
        two_ways = (readings["."] - readings[","]).abs() > 0
        decimal = _decimal(table, values[two_ways], readings) if two_ways.any() else "."
        if decimal is None:
            raise InputError(
                f"{place}, {rows_of(values[two_ways])}: a number written like 1.234 or 1,234 may "
                "have decimals or thousands, and the rest of the file does not tell which. Give "
                "the decimal mark (--decimal . or --decimal ,; data.decimal in params.yaml)."
            )
        numbers = _either(readings, decimal)
        percent = values.str.contains("%", regex=False)
        shares = ~percent & numbers.between(0, 1, inclusive="neither")
        if percent.any() and shares.any():
            raise InputError(
                f"{place} mixes percentages with fractions below 1, in {rows_of(values[shares])}. "
                "Write them all one way."
            )
        return numbers

    return by_value(column, convert)


def _decimal(table: Table, undecided: pd.Series, readings: pd.DataFrame) -> str | None:
    """The decimal mark, from the setting, the column, the other columns or the separator."""
    if table.data.decimal:
        return table.data.decimal
    marks = _marks(readings)
    if not marks:
        for _, column in table.cells.select_dtypes("str").items():
            others = _readings(column.dropna().head(2000))
            if others.notna().any(axis=1).mean() > 0.9:
                marks |= _marks(others)
    if not marks and table.separator == "," and not undecided.str.contains(",").any():
        # Where commas part the cells, points are decimals, unless 987 stands beside 1.234.
        hundreds = readings["."].drop(undecided.index).abs().between(100, 999)
        return None if hundreds.any() else "."
    return marks.pop() if len(marks) == 1 else None
