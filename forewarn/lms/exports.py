"""From a folder of logs and gradebooks to records."""

from collections import defaultdict
from dataclasses import replace

import pandas as pd
import polars as pl

from forewarn.errors import InputError
from forewarn.lms.folders import TOP, Classes, Exports
from forewarn.lms.gradebook import Gradebook, setting_for
from forewarn.lms.log import merge_logs
from forewarn.lms.model import IN_DOUBT, Records, gather
from forewarn.lms.roll import join_log
from forewarn.lms.summary import ReadSummary
from forewarn.settings.data import Columns
from forewarn.settings.lms import Lms, Period
from forewarn.text import student_key

FEWEST_CUT = 3
"""Fewer students than this may leave from the very end of a roll by chance."""


def read_exports(classes: Classes, columns: Columns, lms: Lms, summary: ReadSummary) -> Records:
    parts = defaultdict(list)
    for (folder, course), exports in classes.items():
        term = folder or _top_term(classes, lms)
        place = f"Term '{term}', course '{course}'"
        tables = _read_class(exports, place, lms.dates(term, course), columns, lms, summary)
        for name, rows in tables.items():
            parts[name].append(rows.lazy().with_columns(course=pl.lit(course), term=pl.lit(term)))
    return gather(parts)


def _top_term(classes: Classes, lms: Lms) -> str:
    """The earliest term that has no folder, so that later terms can join a flat folder."""
    folders = {term for term, _ in classes} - {TOP}
    for term, _ in lms.starts():
        if term not in folders:
            return term
    raise InputError(
        "Some exports lie in no term's folder, and lms.terms in params.yaml has no term left for "
        "them. Move them into their term's folder."
    )


def _read_class(
    exports: Exports, place: str, period: Period, columns: Columns, lms: Lms, summary: ReadSummary
) -> dict[str, pl.DataFrame]:
    books = _one_spelling(exports.gradebooks)
    if all(book.downloaded for book in books):
        books = sorted(books, key=lambda book: str(book.downloaded))
    log = merge_logs(exports.logs, place, period, lms, summary)
    roll = join_log(log, books, lms.ignore, place, summary)
    summary.classes_without_roll += not books

    if books:
        _refuse_stale(books[-1], roll.events, place, period, lms)
    left = _leavers(books, period, roll.events)
    _refuse_cut_roll(books, set(left))
    about = _latest(books, columns.having("number", "category", "protected"))
    enrolments = about.reindex(roll.students).assign(left=pd.Series(left, dtype="float64"))
    if roll.in_doubt:
        enrolments[IN_DOUBT] = enrolments.index.isin(roll.in_doubt)
    # A gradebook's total runs all term, and is an outcome only at the end.
    final = [book for book in books if not _is_early(book, period)]
    summary.early_gradebooks += bool(books) and not final
    target = columns.one("outcome")
    outcomes = _latest(final if target else [], [target or ""]).set_axis(["outcome"], axis=1)
    outcomes = outcomes.reindex([student for student in roll.students if student not in left])
    assessments, submissions = _work(books, columns, lms, summary)
    return {
        "courses": pl.DataFrame({"start": [period.start], "days": [period.days]}),
        "enrolments": _by_student(enrolments),
        "events": roll.events,
        "assessments": assessments,
        "submissions": submissions.filter(pl.col("student").is_in(roll.students)),
        "outcomes": _by_student(outcomes.dropna()),
    }


def _one_spelling(books: list[Gradebook]) -> list[Gradebook]:
    """A spreadsheet drops the ids' leading zeros, in those gradebooks that pass through it."""
    if any(book.students.map(student_key).duplicated().any() for book in books):
        return books
    ids = sorted(
        {student for book in books for student in book.students}, key=lambda s: (len(s), s)
    )
    longest = {student_key(student): student for student in ids}
    return [replace(book, students=book.students.map(student_key).map(longest)) for book in books]


def _by_student(rows: pd.DataFrame) -> pl.DataFrame:
    return pl.from_pandas(rows.rename_axis("student").reset_index())


def _is_early(book: Gradebook, period: Period) -> bool:
    return bool(book.downloaded and period.end and book.downloaded < period.end)


def _refuse_stale(
    book: Gradebook, events: pl.DataFrame, place: str, period: Period, lms: Lms
) -> None:
    """An old gradebook beside a new log would show the whole class as having done no work."""
    last = events.select(pl.col("day").max()).item()
    if book.downloaded is None or last is None:
        return
    day = (book.downloaded - period.start).days
    awaited = [item for item, due in lms.known.items() if day < due <= last]
    if awaited and last - day > lms.stale_days:
        raise InputError(
            f"{place}: the latest gradebook is from day {day}, but the log runs to day {last}, by "
            f"when '{awaited[0]}' is marked (lms.known). Add a newer gradebook."
        )


def _latest(books: list[Gradebook], names: list[str]) -> pd.DataFrame:
    """Each student's values in the last gradebook that lists them and has the column."""
    latest: dict[str, dict[str, str]] = {name: {} for name in names}
    for book in books:
        for name in names:
            if column := book.find(name):
                latest[name] |= dict(zip(book.students, book.values(column), strict=True))
    return pd.DataFrame(latest, dtype="str")


def _leavers(books: list[Gradebook], period: Period, events: pl.DataFrame) -> dict[str, int]:
    """The day by which each student had gone from the class's later gradebooks."""
    left: dict[str, int] = {}
    last_day = events.select(pl.col("day").max().fill_null(0)).item()
    for place, book in enumerate(books):
        listed = set(book.students)
        day = (book.downloaded - period.start).days if book.downloaded else last_day
        for earlier in (set(other.students) for other in books[:place]):
            # A gradebook with mostly other students is another section's, not a later one.
            if len(earlier & listed) > len(earlier) / 2:
                left = dict.fromkeys(earlier - listed, day) | left
        left = {student: day for student, day in left.items() if student not in listed}
    return left


def _refuse_cut_roll(books: list[Gradebook], left: set[str]) -> None:
    """A gradebook cut off between two rows looks whole, and its last students would seem gone.

    Only the latest can mislead, since the next one either lists them again or bears it out.
    """
    if len(books) < 2:
        return
    earlier, latest = books[-2:]
    lost = ~earlier.students.isin(latest.students)
    gone, kept = set(earlier.students[lost]), list(earlier.students[~lost])
    stops_there = lost.is_monotonic_increasing and kept[-1:] == list(latest.students)[-1:]
    if len(gone) >= FEWEST_CUT and gone <= left and stops_there:
        raise InputError(
            f"{latest.table.file} lacks exactly the last {len(gone):,} students of "
            f"{earlier.table.file}, as an interrupted export does. Export it again, and keep both: "
            "if the new one lacks them too, they count as having left."
        )


def _work(
    books: list[Gradebook], columns: Columns, lms: Lms, summary: ReadSummary
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The items, and each student's marks in the last gradebook that lists both."""
    kinds: dict[str, str] = {}
    marks: dict[tuple[str, str], tuple[float, bool]] = {}
    for book in books:
        others = [book.find(name) for name in columns.root]
        for column in book.columns:
            title = column.title
            if column.total and title not in summary.totals:
                summary.totals.append(title)
            if column.total or column in others:
                continue
            out_of = setting_for(title, lms.out_of) or column.out_of
            rows = book.marks(column, out_of)
            # An item that nobody has a mark for is not marked yet, rather than missed by all.
            if rows.empty:
                continue
            known = setting_for(title, lms.known) is not None
            if known and not out_of and title not in summary.without_maximum:
                summary.without_maximum.append(title)
            kinds[title] = column.kind
            for student in book.students:
                marks.pop((student, title), None)
            marks |= {(s, title): (mark, off) for s, mark, off in rows.itertuples(index=False)}
    assessments = pl.DataFrame(
        [(title, kind, setting_for(title, lms.known)) for title, kind in kinds.items()],
        schema={"item": pl.String, "kind": pl.String, "due": pl.Int32},
        orient="row",
    )
    submissions = pl.DataFrame(
        [(*key, *value) for key, value in marks.items()],
        schema={"student": pl.String, "item": pl.String, "mark": pl.Float64, "excused": pl.Boolean},
        orient="row",
    )
    return assessments, submissions.fill_nan(None)
