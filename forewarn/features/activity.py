"""Activity as lists and charts show it, between checkpoints as well as on them."""

from collections.abc import Mapping

import pandas as pd
import polars as pl

from forewarn.features.engagement import silence
from forewarn.features.snapshot import active_on
from forewarn.lms.model import CLASS, KEY, Records

type Days = int | Mapping[tuple[str, str], int]
"""One day for every class, or a day for each (course, term). Classes not named are left out."""


def days_since_activity(records: Records, day: Days) -> pd.DataFrame:
    """The key and `days_since_activity` of each enrolment active on its class's day."""
    roll = _with_today(records.enrolments, day).filter(active_on(pl.col("today")))
    last = _events_until(records, day).group_by(KEY).agg(last_day=pl.col("day").max())
    silent = roll.select(*KEY, "joined", "today").join(last, on=KEY, how="left")
    days = silence(pl.col("today")).cast(pl.Int64)
    return _table(silent.select(*KEY, days_since_activity=days).sort(KEY))


def weekly_activity(records: Records, day: Days | None = None) -> pd.DataFrame:
    """The key, `week` and `actions`, up to `day` if given. A week with no actions has no row.

    Week 1 is days 0 to 6, and week 0 the seven days before the course began.
    """
    events = records.events if day is None else _events_until(records, day)
    weeks = events.group_by(*KEY, week=pl.col("day").cast(pl.Int64) // 7 + 1)
    totals = weeks.agg(actions=pl.col("count").cast(pl.Int64).sum()).filter(pl.col("actions") > 0)
    return _table(totals.join(records.enrolments, on=KEY, how="semi").sort(*KEY, "week"))


def _events_until(records: Records, day: Days) -> pl.LazyFrame:
    events = _with_today(records.events, day)
    return events.filter(pl.col("day") <= pl.col("today"), pl.col("count") > 0)


def _with_today(table: pl.LazyFrame, day: Days) -> pl.LazyFrame:
    if not isinstance(day, Mapping):
        return table.with_columns(today=pl.lit(day, pl.Int32))
    schema = pl.Schema(dict.fromkeys(CLASS, pl.String) | {"today": pl.Int32})
    days = pl.LazyFrame([(*key, today) for key, today in day.items()], schema, orient="row")
    return table.select(pl.exclude("today")).join(days, on=CLASS)


def _table(query: pl.LazyFrame) -> pd.DataFrame:
    return query.collect(engine="streaming").to_pandas().astype(dict.fromkeys(KEY, "str"))
