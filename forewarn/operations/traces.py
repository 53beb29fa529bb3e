"""Finds the files that hold one student."""

import gzip
import io
import re
import tempfile
import zipfile
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

import polars as pl

from forewarn.errors import InputError
from forewarn.lms.folders import read_export
from forewarn.lms.gradebook import Gradebook
from forewarn.lms.log import Log
from forewarn.lms.moodle_log import read_moodle_log
from forewarn.lms.roll import log_holds
from forewarn.settings.data import Data
from forewarn.tables.cells import as_text
from forewarn.tables.cohort import STUDENT
from forewarn.tables.read import read_table
from forewarn.text import fold, tidy

ID_HEADERS = (
    *(STUDENT, "student", "id_student", "id", "id number", "student id", "studentid"),
    *("sis user id", "sis login id", "username", "orgdefinedid"),
)
"""Where forewarn's own tables and the learning platforms' exports keep a student's id."""


def holds(
    file: Path, name: Path, student: str, id_headers: Collection[str], data: Data, *, exact: bool
) -> bool:
    """Whether `file`, whose format `name` gives, has the id.

    A short id such as 42 counts only in an id column. A longer one counts anywhere. Spreadsheets
    drop leading zeros, so unless it is `exact`, any number of them will do.
    """
    search = partial(_holds, file, name, id_headers=id_headers, data=data)
    bare = tidy(student).lstrip("0")
    return search(student, zeros="") or bool(not exact and bare.isdecimal() and search(bare, "0*"))


def _holds(
    file: Path, name: Path, student: str, zeros: str, id_headers: Collection[str], data: Data
) -> bool:
    wanted, headers = fold(student), {fold(header) for header in (*ID_HEADERS, *id_headers)}
    distinctive = len(wanted) >= (7 if wanted.isdecimal() else 5)
    spelling = zeros + pl.escape_regex(wanted)
    if name.suffix == ".parquet":
        table = pl.scan_parquet(file, glob=False)
        columns = [
            place
            for place, (column, kind) in enumerate(table.collect_schema().items())
            if fold(column) in headers or (distinctive and kind == pl.String)
        ]
        text = pl.nth(columns).cast(pl.String)
        same = text.str.to_lowercase().str.strip_chars().str.contains(rf"^{spelling}(?:\.0)?$")
        return (
            bool(columns)
            and table.select(pl.any_horizontal(same).any()).collect(engine="streaming").item()
        )
    content = file.read_bytes()
    mentioned = _mentions(content, tidy(student), zeros)
    if distinctive and mentioned:
        return True
    # In a workbook or a statistics file, a number need not be stored as its digits.
    if not mentioned and name.suffix.lower() in (".csv", ".tsv", ".txt", ".json", ".gz"):
        return False
    with _named(file, name) as readable, suppress(InputError):
        cells = read_table(readable, data.model_copy(update={"file": name.name}), list(id_headers))
        if read_moodle_log(cells):  # its numbers are times and Moodle's own ids
            return False
        if ids := [header for header in cells.cells if fold(header) in headers]:
            return any(
                as_text(cells, header)
                .str.lstrip("#'")
                .map(fold, na_action="ignore")
                .astype("str")
                .str.fullmatch(spelling)
                .any()
                for header in ids
            )
    return mentioned


def logs_holding(
    files: dict[Path, Path], holders: Iterable[tuple[Path, Path]], student: str, data: Data
) -> list[Path]:
    """The logs among `files` that know the student by what a gradebook of their class calls them.

    `files` gives each name's place on disk, and `holders` the same for files that have the id.
    """
    books = [
        (name.parent, export)
        for name, file in holders
        if isinstance(export := _export(file, name, data), Gradebook)
    ]
    found = []
    for name, file in files.items():
        # A log of several courses lies in the term's folder, above their gradebooks.
        theirs = [book for folder, book in books if name.parent in (folder, folder.parent)]
        log = _export(file, name, data) if theirs else None
        if isinstance(log, Log) and log_holds(log, theirs, student):
            found.append(name)
    return found


def _export(file: Path, name: Path, data: Data) -> Log | Gradebook | None:
    with _named(file, name) as readable, suppress(InputError):
        return read_export(readable, name, data)
    return None


def _mentions(content: bytes, student: str, zeros: str) -> bool:
    if content.startswith(b"\x1f\x8b"):
        content = gzip.decompress(content)
    elif zipfile.is_zipfile(io.BytesIO(content)):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            content = b" ".join(map(archive.read, archive.namelist()))
    # Without its NULs, UTF-16 text reads as Latin-1.
    text = content.replace(b"\0", b"").lower()
    spellings = {student.lower().encode(), student.lower().encode("latin-1", "replace")}
    return any(
        spelt in text
        and re.search(rb"(?<![a-z0-9])%s%s(?![a-z0-9])" % (zeros.encode(), re.escape(spelt)), text)
        for spelt in spellings
    )


@contextmanager
def _named(file: Path, name: Path) -> Iterator[Path]:
    """Readers go by a file's ending, which DVC's cache drops."""
    with tempfile.TemporaryDirectory() as folder:
        link = Path(folder) / name.name
        link.symlink_to(file.resolve())
        yield link
