"""From a file, in any accepted format, to a table of cells."""

from codecs import BOM_UTF8
from collections.abc import Sequence
from pathlib import Path

from forewarn.errors import InputError
from forewarn.settings.data import Data
from forewarn.tables.delimited import cut_short, read_delimited, too_many_cells
from forewarn.tables.downloads import refuse_web_page
from forewarn.tables.layout import UNNAMED, find_table
from forewarn.tables.limits import refuse_heavy
from forewarn.tables.table import Table, name_rows
from forewarn.tables.typed import read_labelled, read_parquet
from forewarn.tables.workbook import read_workbook

# Names mislead: Blackboard's .xls is text, and a workbook is sometimes renamed .csv.
WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
FORMATS = "CSV, TSV, XLSX, XLS, ODS, Parquet, SPSS (.sav) or Stata (.dta)"


def read_table(path: Path, data: Data, expected: Sequence[str] = ()) -> Table:
    """Read `path`. The `expected` headers help to find the sheet and the header row."""
    if not path.is_file():
        fault = "is a folder" if path.is_dir() else "does not exist"
        raise InputError(f"{path} {fault}. Name a file of students: {FORMATS}.")
    refuse_heavy(path.name, path.stat().st_size)
    try:
        table = _read(path, data, expected)
    except InputError, MemoryError, Warning:
        raise
    except OSError as error:
        reason = error.strerror or "it is damaged"
        raise InputError(f"{path.name} cannot be read: {reason}. Export it again.") from None
    except Exception as error:
        # Each format's library has errors of its own, whose text may quote a student's cell.
        raise InputError(
            f"{path.name} cannot be read ({type(error).__name__}). It may be damaged or protected "
            f"by a password. Save it again as {FORMATS}."
        ) from None
    if table.cells.empty:
        raise InputError(f"{path.name} has headers but no students. Export the table again.")
    return table


def _read(path: Path, data: Data, expected: Sequence[str]) -> Table:
    with path.open("rb") as file:
        signature = file.read(4)
    suffix = path.suffix.lower()
    if not signature:
        raise InputError(f"{path.name} is empty. Export the table again.")
    if signature == b"PAR1" or suffix == ".parquet":
        return read_parquet(path, data)
    if suffix in {".sav", ".zsav", ".dta"}:
        return read_labelled(path, data)
    if signature in WORKBOOK_SIGNATURES:
        cells, notes = find_table(path.name, read_workbook(path, data.sheet, expected), expected)
        return Table(path.name, cells, data, notes=notes)
    if signature.removeprefix(BOM_UTF8).lstrip().startswith(b"<") and suffix == ".xls":
        raise InputError(
            f"{path.name} is a web page or XML under a workbook's name. Open it in a spreadsheet, "
            "and save it as XLSX."
        )
    if suffix in {".json", ".jsonl", ".pdf", ".html", ".xml", ".gz"} or signature == b"%PDF":
        raise InputError(f"{path.name} is not in a format that can be read. Save it as {FORMATS}.")

    refuse_web_page(path, path.name)
    text = read_delimited(path, data.encoding)
    cells, notes = find_table(path.name, text.grid, expected)
    if cells.columns[-1].startswith(UNNAMED):
        # A separator inside a cell has pushed the rest of its row under the wrong headers.
        named = [place for place, name in enumerate(cells) if not name.startswith(UNNAMED)]
        overflow = cells.iloc[:, named[-1] + 1 :].dropna(how="all")
        raise too_many_cells(path.name, name_rows(overflow.index))
    if len(cells) and text.ends_early(cells):
        raise cut_short(path.name, name_rows(cells.index[-1:]))
    return Table(path.name, cells, data, text.separator, notes=notes)
