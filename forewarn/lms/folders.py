"""Which term and course each export belongs to: FOLDER/TERM/COURSE/any name."""

import re
from dataclasses import dataclass, field, replace
from pathlib import Path

import polars as pl

from forewarn.errors import InputError
from forewarn.lms import xapi
from forewarn.lms.gradebook import Gradebook, read_gradebook
from forewarn.lms.log import Log
from forewarn.lms.model import ONLY_COURSE
from forewarn.lms.moodle_log import read_moodle_log, stream_moodle_log
from forewarn.lms.streamed import is_large
from forewarn.lms.summary import ReadSummary
from forewarn.settings.data import Data
from forewarn.tables.downloads import refuse_web_page
from forewarn.tables.read import read_table

TABLES = {".csv", ".tsv", ".txt", ".xls", ".xlsx", ".ods", ".parquet"}
TOP = ""
"""Stands for the term of files that lie in no term's folder."""


@dataclass
class Exports:
    """One class's files, in the order of their names."""

    logs: list[Log] = field(default_factory=list)
    gradebooks: list[Gradebook] = field(default_factory=list)


type Classes = dict[tuple[str, str], Exports]
"""By term and course."""


def export_files(folder: Path) -> list[Path]:
    """The exports under `folder`, relative to it, oldest first."""
    files = [
        path.relative_to(folder)
        for path in folder.rglob("*")
        if path.is_file() and path.suffix.lower() in TABLES | xapi.SUFFIXES
    ]
    skipped = (".", "~$", "__macosx", "readme")
    files = [f for f in files if not any(part.lower().startswith(skipped) for part in f.parts)]
    if not files:
        raise InputError(f"{folder} holds no exports. Put the logs and gradebooks there.")
    return in_export_order(files)


def in_export_order(files: list[Path]) -> list[Path]:
    """Week 2 before week 10, and a file called final after both."""

    def place(file: Path) -> tuple[Path, bool, str]:
        padded = re.sub(r"\d+", lambda number: number[0].zfill(20), file.name)
        return file.parent, "final" in file.name.lower(), padded

    return sorted(sorted(files), key=place)


def read_folders(folder: Path, data: Data, summary: ReadSummary) -> Classes:
    """Every export, recognised by its headers."""
    classes: Classes = {}
    for file in export_files(folder):
        term, course = [*file.parts[:-1], TOP, TOP][:2]
        exports = classes.setdefault((term, course or ONLY_COURSE), Exports())
        refuse_web_page(folder / file, file.as_posix())
        export = read_export(folder / file, file, data)
        if isinstance(export, Log):
            exports.logs.append(export)
        else:
            exports.gradebooks.append(export)
    for term, course in list(classes):
        _share_out(classes, term, course, summary)
    return classes


def read_export(path: Path, file: Path, data: Data) -> Log | Gradebook:
    """The export at `path`, which messages call `file`."""
    if file.suffix.lower() in xapi.SUFFIXES:
        return xapi.read_xapi(path, file.as_posix())
    try:
        is_long = file.suffix.lower() == ".csv" and is_large(path)
        if is_long and (log := stream_moodle_log(path, file.name, data)):
            return replace(log, place=log.place.replace(file.name, file.as_posix(), 1))
        table = replace(read_table(path, data), file=file.as_posix())
    except InputError as error:
        # Every class may have a file of this name.
        raise InputError(str(error).replace(file.name, file.as_posix(), 1)) from None
    return read_moodle_log(table) or read_gradebook(table)


def _share_out(classes: Classes, term: str, course: str, summary: ReadSummary) -> None:
    """Part the logs that cover several courses, as a site-wide report does."""
    exports = classes[term, course]
    named = {name for log in exports.logs for name in log.rows["course"].drop_nulls().unique()}
    folders = {other for within, other in classes if within == term} - {ONLY_COURSE}
    if course == ONLY_COURSE and not exports.gradebooks and named and (folders or len(named) > 1):
        wanted = sorted(folders or named)
        for log in classes.pop((term, course)).logs:
            summary.other_course_rows += len(log.rows) - int(log.rows["course"].is_in(wanted).sum())
            for name in wanted:
                if len(rows := log.rows.filter(pl.col("course") == name)):
                    classes.setdefault((term, name), Exports()).logs.append(replace(log, rows=rows))
        return
    for log in exports.logs:
        if (count := log.rows["course"].drop_nulls().n_unique()) > 1:
            raise InputError(
                f"{log.place}: the log covers {count} courses, but lies with one course's files. "
                "Put it in the term's folder, and each gradebook in a folder named as the log "
                "names its course."
            )
