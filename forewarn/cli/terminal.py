"""Output for a person at a terminal. Users' text is never read as markup."""

import filecmp
from collections.abc import Iterable, Sequence
from pathlib import Path

from rich.console import Console
from rich.table import Table

from forewarn.errors import InputError
from forewarn.study import paths


def show_table(headers: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    table = Table(*headers, box=None, pad_edge=False)
    for row in rows:
        table.add_row(*row)
    for column in table.columns:
        column.overflow = "fold"
    console = Console(markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        console.width = 200
    for line in console.render_lines(table, pad=False):
        print("".join(part.text for part in line).rstrip())


def refuse_overwriting(out: Path, study: Path, *inputs: Path) -> None:
    """An output may replace an earlier output, but never an input or one of the study's files."""
    if any(out.resolve() == path.resolve() for path in inputs):
        raise InputError(f"--out {out} is the file being read. Name another.")
    raw = (file for file in (study / paths.RAW).rglob("*") if file.is_file())
    if out.is_file() and any(filecmp.cmp(out, file, shallow=False) for file in raw):
        raise InputError(f"--out {out} is the file that the study was made from. Name another.")
    if any(out.resolve().is_relative_to((study / path).resolve()) for path in paths.STAGES_OWN):
        raise InputError(f"--out {out} is among the study's own files. Name another place.")


def save(out: Path, content: bytes) -> None:
    out.parent.mkdir(parents=True, exist_ok=True)
    out.write_bytes(content)
