"""Checkpoints: the days of a course on which students' features are taken."""

from dataclasses import replace
from datetime import date

import pandas as pd
import polars as pl

from forewarn.errors import InputError
from forewarn.features.build import features_at
from forewarn.features.plan import FeaturePlan
from forewarn.lms.model import CLASS, KEY, Records
from forewarn.settings.data import Columns
from forewarn.settings.lms import Lms
from forewarn.tables.cohort import key_columns
from forewarn.tables.schema import Schema

WEEK = 7


def checkpoints_reached(current: Records, today: date | None, main: int) -> pl.DataFrame:
    """Each open class's `day`, and its latest `checkpoint`: a whole week, or the main one.

    A class has none in its first week, or after its end. Without a date, all are at the main one.
    Past students have all of a checkpoint's day, so a class whose export was made before that day
    was over stands at the last day that it holds whole.
    """
    day, over, whole = pl.lit(main), pl.lit(False), pl.lit(main)
    if today:
        calendar = (pl.lit(today) - pl.col("start")).dt.total_days()
        # The days after an export would otherwise pass for days of silence.
        day, over = pl.min_horizontal(calendar, pl.col("last") + 1), calendar > pl.col("days")
        whole = pl.col("last") - pl.col("ends_early").cast(pl.Int32)
    weeks = pl.when(pl.col("day") >= WEEK).then(pl.col("day") // WEEK * WEEK)
    latest = pl.max_horizontal(weeks, pl.when(pl.col("day") >= main).then(main))
    has_one = latest.is_not_null() & ~over.fill_null(False)
    checkpoint = pl.when(has_one).then(pl.min_horizontal(latest, whole))
    classes = _with_last_day(current).with_columns(day=day)
    return classes.select(*CLASS, "day", checkpoint=checkpoint).sort(CLASS).collect()


def logged_until(records: Records, day: int) -> Records:
    """The classes whose log reaches `day`, or that have none. The others would look silent."""
    classes = _with_last_day(records).filter((pl.col("last") >= day).fill_null(True))
    kept = classes.select(CLASS).collect().lazy()
    return replace(records, enrolments=records.enrolments.join(kept, on=CLASS, how="semi"))


def _with_last_day(records: Records) -> pl.LazyFrame:
    """The courses, with their log's `last` day and whether it `ends_early` on that day.

    Records have no clock, so it does if that day has under half the actions of a week before.
    """
    day, count = pl.col("day"), pl.col("count")
    daily = records.events.group_by(*CLASS, "day").agg(count.cast(pl.Int64).sum())
    latest, before = (count.filter(day == day.max() - back).sum() for back in (0, WEEK))
    classes = daily.group_by(CLASS).agg(last=day.max(), ends_early=2 * latest < before)
    last = classes.collect(engine="streaming")
    return records.courses.join(last.lazy(), on=CLASS, how="left")


def days_to_plot(main: int, lms: Lms) -> list[int]:
    """The whole weeks nearest to half, twice and three times `main`, while courses still run."""
    shortest = min((period.days for _, period in lms.starts() if period.days), default=15 * WEEK)
    weeks = {round(main * factor / WEEK) * WEEK for factor in (0.5, 2, 3)}
    return sorted(day for day in weeks - {main} if WEEK <= day <= shortest - WEEK)


def in_classes(students: pd.DataFrame, classes: pl.DataFrame, columns: Columns) -> pd.DataFrame:
    names = [*columns.having("course"), *columns.having("term")]
    return students.merge(classes.select(CLASS).to_pandas().set_axis(names, axis=1))


def of_students(records: Records, students: pd.DataFrame, columns: Columns) -> Records:
    """The records of some `students` alone."""
    keys = pl.from_pandas(students[key_columns(columns)].set_axis(KEY, axis=1)).lazy()
    tables = records.tables()
    for name, rows in tables.items():
        on = KEY if "student" in rows.collect_schema() else CLASS
        tables[name] = rows.join(keys.select(on).unique(), on=on, how="semi")
    return Records(**tables)


def schema_for(plan: FeaturePlan, columns: Columns) -> Schema:
    """The study's columns and the plan's features. The role `unusable` leaves a feature out."""
    for name in plan.names:
        if columns.root.get(name, "unusable") != "unusable":
            raise InputError(
                f"params.yaml: '{name}' is the name of a built feature, so its only role is "
                "unusable. Rename the column of that name in the exports."
            )
    names = {name: plain for name, plain in plan.names.items() if name not in columns.root}
    return Schema(columns=Columns(columns.root | dict.fromkeys(names, "number")), names=names)


def with_features(
    students: pd.DataFrame, records: Records, plan: FeaturePlan, columns: Columns
) -> pd.DataFrame:
    """Those of `students` who were enrolled on the plan's day, with what was known of them then."""
    key = key_columns(columns)
    features = features_at(records, plan).rename(columns=dict(zip(KEY, key, strict=True)))
    return students.merge(features, on=key, validate="one_to_one")
