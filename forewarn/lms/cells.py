"""Columns in which numbers stand beside words, as marks and outcomes do."""

from dataclasses import replace

import pandas as pd

from forewarn.tables.cells import as_text, by_value
from forewarn.tables.numbers import as_numbers, sort_cells
from forewarn.tables.table import Table
from forewarn.text import spelt


def numbers_among(table: Table, header: str) -> pd.Series:
    """The column as floats, blank where it holds words."""
    _, words = sort_cells(table, header)
    if len(words):
        cells = table.cells.assign(**{header: table.cells[header].drop(words.index)})
        table = replace(table, cells=cells)
    return as_numbers(table, header)


def spell(numbers: pd.Series) -> pd.Series:
    return by_value(numbers, lambda values: values.map(spelt).astype("str"))


def as_plain_text(table: Table, header: str) -> pd.Series:
    """The column as text, with its numbers spelt one way whatever the file's language."""
    return spell(numbers_among(table, header)).fillna(as_text(table, header))
