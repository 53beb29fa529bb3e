"""Cells as numbers, however the file's language writes them."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from forewarn.errors import InputError
from forewarn.tables.cells import BLANKS, PLAIN, by_value
from forewarn.tables.table import Table, name_rows
from forewarn.text import fold


def _pattern(decimal: str, group: str) -> str:
    # Groups of two are India's lakhs.
    grouped = rf"[1-9]\d{{0,2}}(?:[{group}]\d{{2,3}})*[{group}]\d{{3}}"
    return rf"[-+]?(?:(?:\d+|{grouped})(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][-+]?\d+)?"


GROUPING = {".": ", '", ",": ". '"}
"""The thousands separators that go with each decimal mark."""

PATTERNS = {decimal: _pattern(decimal, group) for decimal, group in GROUPING.items()}
PLAIN_NUMBER = r"^-?(?:\d+|0\.\d+|\d+\.(?:\d\d?|\d{4,}))$"
OTHER_ROLE = "give the column another role (--exclude; category or unusable in params.yaml)"
SIGNS = r"^[$€£¥%] ?| ?[$€£¥%]$"
NO_MONEY = r"^(?:[$€£¥] ?-|- ?[$€£¥])$"
"""How accounting formats show zero."""
UNIT = r"( [A-Za-z]{1,8}\.?| ?/ ?\d{1,3})$"


def _bare(values: pd.Series) -> pd.Series:
    """Without signs, and without a unit such as 'min' or '/ 20' if the column has only one."""
    bare = values if values.str.isascii().all() else values.str.translate(PLAIN)
    bare = bare.str.replace("\N{MINUS SIGN}", "-").str.replace(NO_MONEY, "0", regex=True)
    bare = bare.str.replace(SIGNS, "", regex=True)
    with_unit = bare[bare.str.fullmatch(r"-?[\d., ]+(?: [A-Za-z]+\.?|/ ?\d+)")]
    if with_unit.str.extract(UNIT)[0].nunique() == 1 and len(with_unit) > len(bare) / 2:
        return bare.str.replace(UNIT, "", regex=True)
    return bare


def _readings(values: pd.Series) -> pd.DataFrame:
    """Each value read with a decimal point and with a decimal comma; NaN where it cannot be."""
    bare = _bare(values)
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


def _plain(table: Table, header: str) -> pd.Series | None:
    """The column as floats if no cell needs thought, as in most columns of a large file."""
    column = table.cells[header]
    if column.dtype == np.float64:
        return column
    text = pa.array(column)
    if not pc.all(pc.match_substring_regex(text, PLAIN_NUMBER)).as_py():
        return None
    return pd.Series(np.array(pc.cast(text, pa.float64())), index=column.index)


def _missing_codes(table: Table) -> list[float]:
    """The numbers, such as -99, that the user lists as blanks."""
    return [float(word) for word in table.data.missing if re.match(PLAIN_NUMBER, word)]


def _filled(table: Table, header: str) -> pd.Series:
    blanks = BLANKS | {"none", "missing"} | set(map(fold, table.data.missing))
    return by_value(table.cells[header], lambda text: text.mask(text.str.lower().isin(blanks)))


def sort_cells(table: Table, header: str) -> tuple[pd.Series, pd.Series]:
    """A column's numbers, not yet settled between 1.234 and 1,234, and its other filled cells."""
    if (plain := _plain(table, header)) is not None:
        return plain.dropna(), pd.Series(dtype="str")
    filled = _filled(table, header).dropna()
    numbers = by_value(filled, lambda values: _either(_readings(values), "."))
    return numbers.dropna(), filled[numbers.isna()]


def _either(readings: pd.DataFrame, decimal: str) -> pd.Series:
    return readings[decimal].fillna(readings["," if decimal == "." else "."])


def as_numbers(table: Table, header: str, otherwise: str = OTHER_ROLE) -> pd.Series:
    """A column as floats. '85%' is 85. Text and undecidable numbers are refused by row."""
    if (plain := _plain(table, header)) is not None:
        return plain.mask(plain.isin(_missing_codes(table)))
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
                f"params.yaml), or {otherwise}."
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
        numbers = numbers.mask(numbers.isin(_missing_codes(table)))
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
