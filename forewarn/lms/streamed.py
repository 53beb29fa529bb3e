"""Text files too large to hold in memory, which get the refusals that small ones do."""

from pathlib import Path

import polars as pl

from forewarn.lms.dates import ROW
from forewarn.tables.delimited import find_separator, too_many_cells
from forewarn.tables.downloads import ends_of, refuse_cut
from forewarn.tables.table import name_rows

STREAM_FROM = 20_000_000
SPARE = [f"@spare {place}" for place in range(4)]
"""Columns past the last header, to catch what a stray separator pushes there."""


def is_large(path: Path) -> bool:
    return path.stat().st_size > STREAM_FROM


def scan_text(path: Path, blanks: list[str]) -> pl.LazyFrame:
    """The cells as text, with each row's number. The header must be on the first line."""
    refuse_cut(path)
    separator = find_separator(ends_of(path)[0])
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
