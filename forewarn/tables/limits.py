"""How large a file may be. Every limit is checked before the work that it guards."""

from forewarn.errors import InputError

MOST_BYTES = 2_000_000_000
MOST_ROWS = 2_000_000
MOST_COLUMNS = 2_000
MOST_CELLS = 300_000_000


def refuse_heavy(file: str, size: int) -> None:
    if size > MOST_BYTES:
        raise InputError(
            f"{file} holds {size / 1e9:.1f} GB, and the limit is {MOST_BYTES / 1e9:.0f} GB. "
            "Keep fewer terms or columns, or save it as Parquet."
        )


def refuse_large(file: str, rows: int, columns: int) -> None:
    if rows > MOST_ROWS or columns > MOST_COLUMNS or rows * columns > MOST_CELLS:
        raise InputError(
            f"{file} has about {rows:,} rows and {columns:,} columns. The limits are "
            f"{MOST_ROWS:,} rows, {MOST_COLUMNS:,} columns and {MOST_CELLS:,} cells. "
            "Give one row per student and course, with fewer terms or columns."
        )
