"""From any platform's exports to records of the students on the roll."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import polars as pl

from forewarn.errors import InputError
from forewarn.lms.exports import read_exports
from forewarn.lms.folders import read_folders
from forewarn.lms.mapped import read_mapped
from forewarn.lms.model import CLASS, KEY, Records
from forewarn.lms.oulad import find_fault, read_oulad
from forewarn.lms.summary import ClassSummary, ReadSummary
from forewarn.settings.data import TableSettings
from forewarn.settings.lms import Lms
from forewarn.text import fold


def read_records(folder: Path, settings: TableSettings, lms: Lms) -> tuple[Records, ReadSummary]:
    """The records under `folder`. Large logs stay on disk, so the files must stay in place."""
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder. Name the folder that holds the exports.")
    summary = ReadSummary()
    with naming_faults(folder, lms):
        if lms.system == "oulad":
            records = _redated(read_oulad(folder), lms)
        elif lms.system == "mapped":
            records = read_mapped(folder, settings.data, lms, summary)
        else:
            classes = read_folders(folder, settings.data, summary)
            records = read_exports(classes, settings.columns, lms, summary)
        return _on_the_roll(records, lms, summary), summary


@contextmanager
def naming_faults(folder: Path, lms: Lms) -> Iterator[None]:
    """Replace Polars' errors, which quote the cell at fault."""
    try:
        yield
    except pl.exceptions.PolarsError:
        if lms.system not in ("oulad", "mapped"):
            raise
        fault = find_fault(folder) if lms.system == "oulad" else None
        raise InputError(
            fault
            or f"A file in {folder} is damaged, or is not UTF-8. Export it again as CSV or Parquet."
        ) from None


def _redated(records: Records, lms: Lms) -> Records:
    """OULAD gives only each term's month, so a start in the settings comes first."""
    courses = records.courses.collect()
    starts = [
        period.start if (period := lms.period(term, course)) else start
        for course, term, start, _ in courses.iter_rows()
    ]
    return replace(records, courses=courses.with_columns(start=pl.Series(starts)).lazy())


def _on_the_roll(records: Records, lms: Lms, summary: ReadSummary) -> Records:
    """Keep the rows of enrolled students, and count the others."""
    small = {name: rows.collect() for name, rows in records.tables().items() if name != "events"}
    ignored = pl.col("student").str.to_lowercase().is_in(list(map(fold, lms.ignore)))
    summary.ignored_rows += len(small["enrolments"].filter(ignored))
    small["enrolments"] = small["enrolments"].filter(~ignored.fill_null(False))
    roll = small["enrolments"].select(KEY)

    active = records.events.group_by(KEY).agg(pl.len(), pl.col("count").cast(pl.Int64).sum())
    in_log = active.collect(engine="streaming")
    summary.ignored_rows += int(in_log.filter(ignored)["len"].sum())
    strangers = in_log.filter(~ignored).join(roll, on=KEY, how="anti")
    summary.not_on_roll += len(strangers)
    summary.not_in_log = len(roll.join(in_log, on=KEY, how="anti")) if len(in_log) else 0
    events = records.events
    if len(in_log.join(roll, on=KEY, how="anti")):
        events = events.join(roll.lazy(), on=KEY, how="semi")
    for name in ("submissions", "outcomes"):
        small[name] = small[name].filter(~ignored.fill_null(False))

    summary.classes = _classes(small["courses"], roll.join(in_log, on=KEY, how="left"), events)
    return Records(events=events, **{name: rows.lazy() for name, rows in small.items()})


def _classes(courses: pl.DataFrame, roll: pl.DataFrame, events: pl.LazyFrame) -> list[ClassSummary]:
    days = events.select(*CLASS, "day").unique().collect(engine="streaming")
    day = pl.col("day")
    during = day.filter(day.is_between(0, pl.col("days").fill_null(365)))
    spans = (
        days.join(courses, on=CLASS)
        .group_by(CLASS)
        .agg(
            first_day=day.min(), last_day=day.max(), longest_silence=during.sort().diff().max() - 1
        )
    )
    classes = (
        roll.group_by(CLASS)
        .agg(students=pl.len(), actions=pl.col("count").sum())
        .join(spans, on=CLASS, how="left")
        .with_columns(pl.col("longest_silence").fill_null(0))
        .drop_nulls(CLASS)
    )
    return [ClassSummary(**row) for row in classes.sort("term", "course").to_dicts()]
