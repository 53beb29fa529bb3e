"""Text files too large to hold in memory, which get the refusals that small ones do."""

from pathlib import Path

import polars as pl

from forewarn.lms.dates import ROW
from forewarn.tables.delimited import cut_short, find_separator, row_widths, too_many_cells
from forewarn.tables.table import name_rows

SAMPLE_BYTES = 100_000
SPARE = [f"@spare {place}" for place in range(4)]
"""Columns past the last header, to catch what a stray separator pushes there."""


def scan_text(path: Path, blanks: list[str]) -> pl.LazyFrame:
    """The cells as text, with each row's number. The header must be on the first line."""
    refuse_cut(path)
    separator = find_separator(_ends(path)[0])
    headers = pl.scan_csv(
        path, separator=separator, infer_schema=False, glob=False
    ).collect_schema()
    # Polars sees no fault in a column that a query leaves out, so the surplus is asked for.
    rows = pl.scan_csv(
        path,
        separator=separator,
        has_header=False,
        skip_rows=1,
        schema=dict.fromkeys([*headers, *SPARE], pl.String),
        missing_columns="insert",
        extra_columns="ignore",
        truncate_ragged_lines=True,
        null_values=["", *blanks],
        glob=False,
        row_index_name=ROW,
        row_index_offset=2,
    )
    surplus = rows.filter(pl.any_horizontal(pl.col(SPARE).is_not_null())).select(ROW)
    if len(found := surplus.collect(engine="streaming")):
        raise too_many_cells(path.name, name_rows(found[ROW]))
    return rows.drop(SPARE)


def refuse_cut(path: Path) -> None:
    """Refuse a last line that has no line end, and fewer cells than any of the first lines."""
    opening, ending = _ends(path)
    if not (last := ending.rpartition("\n")[2]):
        return
    separator = find_separator(opening)
    least = min(filter(None, row_widths(opening.rpartition("\n")[0], separator)), default=0)
    # A cell may hold line breaks, so the last row may begin some lines earlier.
    lines = ending.split("\n")
    while last.count('"') % 2 and len(lines) > 1:
        last = "\n".join([lines.pop(-2), last])
    if last.count('"') % 2 or sum(row_widths(last, separator)[-1:]) < least:
        raise cut_short(path.name, "its last row")


def _ends(path: Path) -> tuple[str, str]:
    with path.open("rb") as file:
        opening = file.read(SAMPLE_BYTES)
        file.seek(max(path.stat().st_size - SAMPLE_BYTES, 0))
        return opening.decode(errors="replace"), file.read().decode(errors="replace")
