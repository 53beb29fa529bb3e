"""Cells as text: spacing, blanks and the spelling of categories."""

import re
from collections.abc import Callable, Iterable

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from forewarn.tables.table import Table
from forewarn.text import fold, spelt, tidy

BLANKS = frozenset(
    {"-", "--", "---", "\N{EN DASH}", "\N{EM DASH}", "?", ".", "\\n", "null", "(null)", "(blank)"}
    | {"na", "n/a", "n.a.", "n.a", "<na>", "nan", "nat"}
    | {"#n/a", "#nv", "#n/d", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!"}
    | {"#error!", "#spill!", "#calc!", "#wert!", "#bezug!", "#zahl!", "#valeur!", "#nombre!"}
    | {"#nom?", "#valor!", "#¡valor!", "#¡div/0!", "#¡ref!", "#n/b", "#waarde!", "#deel/0!"}
)
"""What people and programs write for a blank. 'None' is not here: it is often a real answer."""

PLAIN = {0x2018: "'", 0x2019: "'"} | {0xFF01 + step: chr(0x21 + step) for step in range(94)}
"""Curly apostrophes and full-width letters and digits, as a keyboard types them."""


def by_value(column: pd.Series, convert: Callable[[pd.Series], pd.Series]) -> pd.Series:
    """Apply `convert` to each distinct value once. Blanks stay blank."""
    codes, distinct = pd.factorize(column)
    converted = convert(pd.Series(distinct))
    return pd.Series(converted.array.take(codes, allow_fill=True), index=column.index)


def tidy_cells(column: pd.Series) -> pd.Series:
    """`tidy` for a whole column, with empty cells blank."""
    column = column.astype("str")
    suspect = column.str.contains(r"[^!-~]|^[=']")
    if suspect.any():
        column = column.mask(suspect, by_value(column[suspect], _tidy_values))
    empty = column == ""
    return column.mask(empty) if empty.any() else column


def _tidy_values(values: pd.Series) -> pd.Series:
    invisible = r"[\x{200b}\x{200e}\x{200f}\x{feff}\x1a]"
    text = pc.utf8_normalize(pc.replace_substring_regex(pa.array(values), invisible, ""), "NFC")
    text = pc.utf8_trim(pc.replace_substring_regex(text, r"[\s\pZ]+", " "), " ")
    # ="007" and '007 are how exports stop a spreadsheet from dropping leading zeros.
    text = pc.replace_substring_regex(text, r"""^(?:="(.*)"|'([\d.,-]+))$""", r"\1\2")
    return pd.Series(text, dtype="str")


def as_text(table: Table, header: str, keep: Iterable[str] = ()) -> pd.Series:
    """A column as text, with 7.0 written 7, and blank markers blank unless they are in `keep`."""
    column = table.cells[header]
    if column.dtype == np.float64:
        return by_value(column, lambda numbers: numbers.map(spelt).astype("str"))
    blanks = (BLANKS | set(map(fold, table.data.missing))) - set(map(fold, keep))

    def convert(values: pd.Series) -> pd.Series:
        # Three zeros may be a thousands group, so they stay.
        whole = values.str.replace(r"^(-?\d+)[.,](?:0{1,2}|0{4,})$", r"\1", regex=True)
        return whole.mask(values.str.lower().isin(blanks))

    return by_value(column, convert)


def as_categories(table: Table, header: str, keep: Iterable[str] = ()) -> pd.Series:
    """A column as text in which the codes 02, 2 and 2.0 are one category."""
    return by_value(as_text(table, header, keep), lambda values: values.map(_code).astype("str"))


def category_key(value: str) -> str:
    """The form under which two spellings of a category are equal, in a file or a setting.

    >>> [category_key(value) for value in ("Female.", "02", "B+")]
    ['female', '2', 'b+']
    """
    return re.sub(r"(?<=[^\W\d])[.,;]$", "", fold(_code(tidy(value))))


def _code(value: str) -> str:
    value = value.translate(PLAIN)
    whole, _, decimals = value.partition(".")
    if whole.isdecimal() and not decimals.strip("0"):
        return whole.lstrip("0") or "0"
    return value.removesuffix(" 00:00:00").removesuffix("T00:00:00")


def is_among(column: pd.Series, values: Iterable[str]) -> pd.Series:
    """Whether each cell is one of the values that a setting lists."""
    keys = set(map(category_key, values))
    held = column.dropna().unique()
    return column.isin([value for value in held if category_key(str(value)) in keys])


def commonest_first(column: pd.Series) -> pd.Series:
    """Each value's count. Ties go by the alphabet, and not by the order of the rows."""
    return column.value_counts().sort_index().sort_values(ascending=False, kind="stable")


def one_spelling(column: pd.Series, deciding: pd.Series | None = None) -> pd.Series:
    """Give each category its commonest spelling, in the `deciding` rows if it occurs there."""
    spellings: dict[str, str] = {}
    for rows in (column,) if deciding is None else (column[deciding], column):
        for value in commonest_first(rows).index:
            spellings.setdefault(category_key(value), value)
    return by_value(
        column,
        lambda values: values.map(lambda value: spellings[category_key(value)]).astype("str"),
    )
