"""Finding the table in a grid of cells: its header, and the rows that are not students."""

import re
from collections import Counter
from collections.abc import Sequence

import pandas as pd

from forewarn.errors import InputError
from forewarn.tables.cells import tidy_cells
from forewarn.tables.summary_rows import without_summaries
from forewarn.tables.table import name_rows, quote
from forewarn.text import fold

HEADER_ROWS = 50
"""The header is among this many filled rows at the top."""

UNNAMED = "unnamed column "


def find_table(
    file: str, grid: pd.DataFrame, expected: Sequence[str]
) -> tuple[pd.DataFrame, list[str]]:
    """The students' rows under their headers, and a note on the filled rows that were skipped."""
    grid = pd.DataFrame({place: tidy_cells(column) for place, column in grid.items()})
    grid = grid.dropna(how="all").dropna(axis=1, how="all")
    if grid.empty:
        raise InputError(f"{file} is empty. Export the table again.")
    top = _header_row(grid.head(HEADER_ROWS), expected)
    header, body = grid.loc[top], grid.loc[top + 1 :]
    body = body.drop(_repeated_headers(body, header))
    body = without_summaries(body, header.first_valid_index())

    body = body.loc[:, header.notna() | body.notna().any()]
    names = [f"{UNNAMED}{place + 1}" if pd.isna(header[place]) else header[place] for place in body]
    refuse_repeated_headers(file, names)
    skipped = grid.index.difference(body.index).drop(top)
    notes = [f"Skipped {name_rows(skipped)} of {file}: titles, totals or repeated headers."]
    return body.set_axis(names, axis=1), notes if len(skipped) else []


def refuse_repeated_headers(file: str, headers: list[str]) -> None:
    counts = Counter(map(fold, headers))
    places = [place for place, header in enumerate(headers, 1) if counts[fold(header)] > 1]
    if places:
        # Where the header row is missing, these would be a student's values.
        repeated = {fold(headers[place - 1]) for place in places}
        plain = all(re.search(r"[^\W\d]", header) for header in headers) and len(repeated) == 1
        which = f"the header {quote(repeated)}" if plain else "a header"
        raise InputError(
            f"{file} repeats {which}, in columns {', '.join(map(str, places[:12]))}. "
            "The table needs a top row that gives each column a name of its own."
        )


def _header_row(top: pd.DataFrame, expected: Sequence[str]) -> int:
    """The first wide row, or the first to hold the most of the expected headers."""
    wanted = set(map(fold, expected))
    rows = {
        number: [fold(cell) for cell in cells if isinstance(cell, str)]
        for number, cells in zip(top.index, top.to_numpy(), strict=True)
    }
    widest = max(map(len, rows.values()))
    wide = [number for number, cells in rows.items() if len(cells) > widest / 2]
    return int(max(wide, key=lambda number: len(wanted.intersection(rows[number]))))


def _repeated_headers(body: pd.DataFrame, header: pd.Series) -> pd.Index:
    for place, name in header.dropna().items():
        body = body[body[place].str.lower() == name.lower()]
        if body.empty:
            break
    return body.index
