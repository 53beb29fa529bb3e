"""A file's cells under their headers, before any column has a role."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import pandas as pd

from forewarn.errors import InputError, did_you_mean
from forewarn.settings.data import Data
from forewarn.text import fold


@dataclass
class Table:
    """`cells` holds tidy text, or floats where the format stores a column as numbers.

    Its index is the row number that the user sees on opening the file, for use in messages.
    """

    file: str
    cells: pd.DataFrame
    data: Data
    separator: str | None = None
    labels: dict[str, dict[str, str]] = field(default_factory=dict)
    """For SPSS and Stata, each labelled column's label by code."""
    descriptions: dict[str, str] = field(default_factory=dict)
    """For SPSS and Stata, what each variable's label says."""
    notes: list[str] = field(default_factory=list)

    def find(self, name: str) -> str | None:
        """The header that is `name`, whatever its case and spacing."""
        if name in self.cells:
            return name
        wanted = fold(name)
        return next((header for header in self.cells if fold(header) == wanted), None)

    def require(self, name: str, flag: str) -> str:
        header = self.find(name)
        if header is None:
            self.refuse_unsplit([name])
            advice = did_you_mean(name, self.cells) or " Give a header from the file's top row."
            raise InputError(f"{self.file} has no column '{name}' ({flag}).{advice}")
        return header

    def refuse_unsplit(self, needed: list[str]) -> None:
        if self.cells.shape[1] == 1 and not any(map(self.find, needed)):
            raise InputError(
                f"{self.file} has only one column, and lacks {quote(needed)}. Save it with "
                "commas, semicolons or tabs between the cells."
            )


def name_rows(numbers: Iterable[int]) -> str:
    """'row 7', or 'rows 7, 9, 12 and 40 more'."""
    listed = [str(number) for number in numbers]
    return f"row {listed[0]}" if len(listed) == 1 else f"rows {_some(listed, 5)}"


def quote(names: Iterable[str], most: int = 12) -> str:
    return _some([f"'{name}'" for name in names], most)


def _some(items: list[str], most: int) -> str:
    if len(items) > most:
        items = [*items[:most], f"{len(items) - most:,} more"]
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))
