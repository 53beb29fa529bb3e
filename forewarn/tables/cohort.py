"""From a file and its settings to past and current students."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
from pydantic import BaseModel

from forewarn.errors import InputError, did_you_mean
from forewarn.settings.data import Columns, Data, Outcome, Role, TableSettings
from forewarn.tables.cells import as_categories, as_text, is_among, one_spelling
from forewarn.tables.numbers import as_numbers
from forewarn.tables.read import read_table
from forewarn.tables.table import Table, name_rows, quote
from forewarn.tables.terms import order_terms
from forewarn.text import fold

STUDENT = "@student"
BAND = "@band"

KEPT: tuple[Role, ...] = ("id", "course", "term", "outcome", "number", "category", "protected")
MOST_TERMS = 200
LARGEST = 1e30
"""Models compute in 32 bits, where larger numbers overflow."""
NEW_COURSE = (
    "A new course can be ranked by rules alone (init --rules FILE; outcome.history in params.yaml)."
)


class CohortSummary(BaseModel):
    """Counts only. Every row read is past, current, left or dropped."""

    rows: int
    past: int
    current: int
    left: int
    dropped: int
    closed_terms: list[str]
    ordered: bool
    open_terms: list[str]
    notes: list[str] = []
    """On the rows of the file that were skipped, by their numbers."""


@dataclass(frozen=True)
class Cohort:
    past: pd.DataFrame
    current: pd.DataFrame
    summary: CohortSummary


def key_columns(columns: Columns) -> list[str]:
    return [STUDENT, *columns.having("course"), *columns.having("term")]


def load_cohort(path: Path, settings: TableSettings) -> Cohort:
    """Read the study's file, and part the students with a known outcome from the current ones."""
    table = read_table(path, settings.data, list(settings.columns.root))
    _refuse_missing(
        table,
        settings.columns.having(*KEPT),
        "Export the file with them, or correct the columns in params.yaml.",
    )
    listed = set(map(fold, settings.columns.root))
    if unlisted := [header for header in table.cells if fold(header) not in listed]:
        raise InputError(
            f"{table.file} has columns that params.yaml does not list: {quote(unlisted)}. Give "
            "each a role under columns; the role unusable leaves a column out."
        )
    return make_cohort(table, settings)


def load_students(path: Path, data: Data, columns: Columns) -> tuple[pd.DataFrame, list[str]]:
    """Students to be scored, in the file's order, and notes on the rows that were skipped.

    Only the predictors must be there.
    """
    table = read_table(path, data, columns.having(*KEPT))
    _refuse_missing(table, columns.predictors, "The model needs them, though cells may be blank.")
    present = Columns(
        {
            name: role
            for name, role in columns.root.items()
            if role != "outcome" and table.find(name)
        }
    )
    students = _students(table, present)
    for name in present.having("category", "course", "term", "protected"):
        students[name] = one_spelling(students[name])
    _refuse_repeats(table, students, present)
    for name in present.having("number"):
        if len(rows := students.index[students[name].abs() > LARGEST]):
            raise InputError(
                f"{table.file}, column '{name}', {name_rows(rows)}: the number is infinite or too "
                "large. Correct it, or leave it blank."
            )
    for name in columns.having("outcome"):
        if header := table.find(name):
            students[name] = as_text(table, header)
    return students.reset_index(drop=True), table.notes


def make_cohort(table: Table, settings: TableSettings) -> Cohort:
    columns, outcome = settings.columns, settings.outcome
    target, term = columns.one("outcome"), columns.one("term")
    students = _students(table, columns)
    outcomes, dropped = _outcomes(table, target, outcome)
    if target:
        students[target] = outcomes
    blank = outcomes.isna() & ~dropped

    if term:
        is_open = _in_open_terms(table, students[term], blank, settings)
    else:
        is_open = blank & (outcome.blank is None)
    if outcome.blank == "drop":
        dropped |= blank & ~is_open
    # An at-risk value in an open term is a student who has already gone.
    left = is_open & ~dropped & is_among(outcomes.astype("str"), outcome.at_risk)
    is_past, is_current = ~is_open & ~dropped, is_open & ~dropped & ~left
    if outcome.history and not is_past.any():
        raise InputError(
            f"{table.file} has no past students: no row of a closed term has a value in "
            f"'{target}'. Add earlier students whose outcome is known. {NEW_COURSE}"
        )

    for name in students.select_dtypes("str").columns.difference([STUDENT, *columns.having("id")]):
        students[name] = one_spelling(students[name], deciding=is_past)
    _refuse_repeats(table, students[~dropped], columns)
    past = students[is_past]
    if columns.one("id"):
        past = past.sort_values(key_columns(columns))
    closed = sorted(past[term].unique()) if term else []
    in_order = order_terms(closed, settings.terms.order)
    summary = CohortSummary(
        rows=len(students),
        past=len(past),
        current=is_current.sum(),
        left=left.sum(),
        dropped=dropped.sum(),
        closed_terms=in_order or closed,
        ordered=bool(in_order),
        open_terms=sorted(students.loc[is_open, term].unique()) if term else [],
        notes=table.notes,
    )
    return Cohort(past.reset_index(drop=True), students[is_current].reset_index(drop=True), summary)


def _outcomes(table: Table, target: str | None, outcome: Outcome) -> tuple[pd.Series, pd.Series]:
    """Each row's outcome, and whether it is one that the study drops."""
    if target is None:
        return pd.Series(np.nan, table.cells.index), pd.Series(False, table.cells.index)
    header = table.require(target, "the outcome")
    dropped = is_among(as_categories(table, header, outcome.drop), outcome.drop)
    if not outcome.cuts:
        return as_categories(table, header, outcome.at_risk + outcome.drop), dropped
    kept = replace(table, cells=table.cells[~dropped]) if dropped.any() else table
    scores = as_numbers(kept, header, "leave those students out (outcome.drop)")
    return scores.reindex(table.cells.index), dropped


def _refuse_missing(table: Table, names: list[str], remedy: str) -> None:
    table.refuse_unsplit(names)
    headers = set(map(fold, table.cells))
    if missing := [name for name in names if fold(name) not in headers]:
        listed = set(map(fold, names))
        spare = [header for header in table.cells if fold(header) not in listed]
        raise InputError(
            f"{table.file} lacks these columns: {quote(missing)}. {remedy}"
            + did_you_mean(missing[0], spare)
        )


def _students(table: Table, columns: Columns) -> pd.DataFrame:
    """The kept columns in their types, all but the outcome, which is left blank."""
    numbered = pd.Series(np.arange(1, len(table.cells) + 1), index=table.cells.index)
    students = {STUDENT: numbered.astype("str")}
    for name in columns.having(*KEPT):
        header, role = table.require(name, "params.yaml"), columns.root[name]
        if role == "id":
            students[STUDENT] = students[name] = _ids(table, header)
        elif role == "outcome":
            students[name] = numbered * np.nan
        else:
            students[name] = (as_numbers if role == "number" else as_categories)(table, header)
    return pd.DataFrame(students)


def _ids(table: Table, header: str) -> pd.Series:
    ids = as_text(table, header, keep=["na", "nan", "nat"])
    place = f"{table.file}, column '{header}'"
    if ids.isna().any():
        raise InputError(
            f"{place} has no id in {name_rows(ids.index[ids.isna()])}. Fill in the ids, remove "
            "rows that are not students, or do without ids (--exclude; the role unusable)."
        )
    refuse_rounded_ids(place, ids)
    return ids


def refuse_rounded_ids(place: str, ids: pd.Series) -> None:
    rounded = ids.str.fullmatch(r"\d(?:[.,]\d+)?[eE]\+\d+")
    if rounded.any():
        raise InputError(
            f"{place}, {name_rows(ids.index[rounded])}: a spreadsheet has rounded the ids to a "
            "form like 1.2E+11. Export the file again with the ids as text."
        )


def _refuse_repeats(table: Table, students: pd.DataFrame, columns: Columns) -> None:
    key = key_columns(columns)
    repeats = students[students.duplicated(key, keep=False)]
    if len(repeats):
        group = repeats.groupby(key, dropna=False, sort=False).ngroup()
        within = f" within one {' and '.join(map(repr, key[1:]))}" if key[1:] else ""
        raise InputError(
            f"{table.file}, column '{columns.one('id')}': ids are repeated{within}, "
            f"{group.nunique():,} in all, the first in {name_rows(group.index[group == 0])}. Keep "
            "one row per student, course and term, or name the columns that tell the rows apart "
            "(--id, --course, --term; the roles id, course and term in params.yaml)."
        )


def _in_open_terms(
    table: Table, terms: pd.Series, blank: pd.Series, settings: TableSettings
) -> pd.Series:
    place = f"{table.file}, column '{terms.name}'"
    if terms.isna().any():
        raise InputError(
            f"{place} has no term in {name_rows(terms.index[terms.isna()])}. Fill them in, or do "
            "without terms (--exclude; the role unusable)."
        )
    terms = one_spelling(terms)
    names = sorted(terms.unique())
    if len(names) > min(MOST_TERMS, max(len(terms) / 3, 3)):
        raise InputError(
            f"{place} has {len(names):,} different values, too many to be terms. Name another "
            "column (--term; the role term in params.yaml)."
        )
    for name in settings.terms.open:
        if not is_among(terms, [name]).any():
            raise InputError(
                f"{place} has no term '{name}' (--open-term; terms.open in params.yaml). "
                f"It has {quote(names)}."
            )
    is_open = is_among(terms, settings.terms.open) | blank.groupby(terms).transform("all")
    unexplained = blank & ~is_open
    if unexplained.any() and settings.outcome.blank is None:
        counts = unexplained.groupby(terms).agg(["sum", "size"]).query("sum > 0")
        where = ", ".join(f"{n} of {size} in '{term}'" for term, n, size in counts.itertuples())
        raise InputError(
            f"{table.file}, column '{settings.columns.outcome}' is blank for some students of a "
            f"term: {where} ({name_rows(blank.index[unexplained])}). If the term is still "
            "running, say so (--open-term TERM; terms.open in params.yaml). If it is over, say "
            "what a blank means (--blank-outcome at_risk or drop; outcome.blank)."
        )
    return is_open
