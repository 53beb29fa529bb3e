"""A first look at exports, before any date is known, for what `init` must ask."""

from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd
import polars as pl

from forewarn.errors import InputError, did_you_mean
from forewarn.lms import oulad
from forewarn.lms.choices import LmsChoices
from forewarn.lms.dates import day_text, first_rows
from forewarn.lms.folders import TOP, export_files, read_folders
from forewarn.lms.gradebook import OUTCOMES, Gradebook
from forewarn.lms.mapped import DAYS, roll_of, scan_mapped
from forewarn.lms.model import SCHEMAS
from forewarn.lms.sources import source_files
from forewarn.lms.summary import ReadSummary
from forewarn.settings.data import Data
from forewarn.settings.lms import FIELDS, Lms
from forewarn.tables.table import quote


@dataclass(frozen=True)
class Survey:
    terms: list[str]
    files: list[Path]
    outcomes: pd.Series
    """Named for the outcome's column. It has no name where no column is plainly the outcome."""
    about: pd.DataFrame
    """The columns that describe students."""
    dates: list[list[str]] = field(default_factory=list)
    """The different dates of each set of files that can settle its own order of day and month."""
    titles: list[str] = field(default_factory=list)
    no_outcome: str | None = None
    """Why the exports can hold no outcome at all."""


def survey_oulad(folder: Path) -> Survey:
    records = oulad.read_oulad(folder)
    return Survey(
        terms=[],
        files=[path.relative_to(folder) for path in oulad.oulad_files(folder).values()],
        outcomes=records.outcomes.collect()["outcome"].to_pandas().rename(oulad.OUTCOME),
        about=records.enrolments.drop(*SCHEMAS["enrolments"]).collect().to_pandas(),
    )


def survey_mapped(folder: Path, data: Data, lms: Lms) -> Survey:
    tables = {
        name: [rows for _, rows in scan_mapped(folder, name, data, lms)] for name in lms.mapping
    }
    roll = pl.concat(tables[roll_of(lms)]).collect()
    needed, optional = FIELDS["enrolments"]
    about = [name for name in lms.mapping[roll_of(lms)].columns if name not in needed + optional]
    outcomes = pd.Series()
    if "outcomes" in tables:
        outcomes = pl.concat(tables["outcomes"]).collect()["outcome"].to_pandas()
    return Survey(
        terms=roll["term"].drop_nulls().unique().sort().to_list() if "term" in roll else [TOP],
        files=sorted(
            {
                path.relative_to(folder)
                for name, source in lms.mapping.items()
                for path in source_files(folder, name, source)
                if path.is_relative_to(folder)
            }
        ),
        outcomes=outcomes,
        about=roll.select(about if "enrolments" in lms.mapping else []).to_pandas(),
        dates=[
            list(first_rows(rows, day_text(day)))
            for name, parts in tables.items()
            for rows in parts
            for day in DAYS
            if day in lms.mapping[name].columns
        ],
        no_outcome=None
        if "outcomes" in tables
        else "--mapping has no outcomes. Map them, with student and outcome.",
    )


def survey_exports(folder: Path, data: Data, choices: LmsChoices) -> Survey:
    classes = read_folders(folder, data, ReadSummary())
    books = [book for exports in classes.values() for book in exports.gradebooks]
    titles = list(dict.fromkeys(column.title for book in books for column in book.columns))
    if choices.target:
        outcomes = _column(books, choices.target, "--target", titles)
    else:
        found = (_values(books, title) for title in OUTCOMES)
        outcomes = next((values for values in found if values.notna().any()), pd.Series())
    about = {name: _column(books, name, "--protected", titles) for name in choices.protected}
    return Survey(
        terms=sorted({term for term, _ in classes}),
        files=export_files(folder),
        outcomes=outcomes,
        about=pd.DataFrame(about),
        dates=[[day for log in one.logs for day in log.days] for one in classes.values()],
        titles=titles,
        no_outcome=None
        if books
        else f"{folder} has activity but no gradebook, so there is no outcome to learn from. Add a "
        "past term's gradebook, or a sheet with each student's id and final grade.",
    )


def _values(books: list[Gradebook], name: str) -> pd.Series:
    parts = [book.values(column) for book in books if (column := book.find(name))]
    return pd.concat(parts, ignore_index=True).rename(name) if parts else pd.Series()


def _column(books: list[Gradebook], name: str, flag: str, titles: list[str]) -> pd.Series:
    values = _values(books, name)
    if values.empty:
        advice = did_you_mean(name, titles) or f" Their marks are under {quote(titles)}."
        raise InputError(f"No gradebook has a column '{name}' ({flag}).{advice}")
    return values
