"""Refuses a log that does not cover its course, since the whole class would look absent."""

from datetime import timedelta

import polars as pl

from forewarn.errors import InputError
from forewarn.settings.lms import Lms, Period

SETTING = "If the class really was idle, raise lms.stale_days in params.yaml."
OVERLAP = 2
"""The days of a missing export that its neighbours may hold."""


def refuse_gaps(spans: list[tuple[int, int]], place: str, period: Period, lms: Lms) -> None:
    """`spans` are each export's first and last day. Silence within one is real, as in a holiday."""
    covered = None
    for first, last in sorted(spans):
        if covered is not None:
            missing = range(max(covered + 1, 0), min(first, period.days or first))
            if len(missing) >= max(lms.stale_days - OVERLAP, OVERLAP):
                since, until = (period.start + timedelta(day) for day in (missing[0], missing[-1]))
                raise InputError(
                    f"{place}: no export covers {since} to {until}, so the whole class would look "
                    f"absent. Add one that does, or a log of the whole term. If the term was over, "
                    f"give its end (--end; lms.terms). {SETTING}"
                )
        covered = last if covered is None else max(covered, last)


def refuse_short_logs(classes: pl.DataFrame, lms: Lms) -> None:
    """`classes` has the `first` and `last` day of each log, and the day that it must `reach`."""
    if classes["last"].is_null().all():
        return
    for row in classes.sort("start", "course").iter_rows(named=True):
        place = f"Term '{row['term']}', course '{row['course']}'"
        first, last, reach = row["first"], row["last"], row["reach"]
        if last is None:
            if reach is None or reach > lms.stale_days:
                raise InputError(
                    f"{place} has no log, though others do. Add its log, or remove the class."
                )
        elif first >= lms.stale_days:
            raise InputError(
                f"{place}: the log begins on day {first}, well after the start on {row['start']}. "
                f"Add the earlier exports, or correct the start (--start; lms.terms). {SETTING}"
            )
        elif reach is not None and last < reach - lms.stale_days:
            remedy = (
                "Add a newer export, run as of an earlier date (--as-of), or give the end of a "
                "term that is over (lms.terms)."
                if row["open"]
                else "Add the rest of the log, or correct the term's dates (lms.terms)."
            )
            raise InputError(
                f"{place}: the log ends on {row['last_date']} (day {last}), but is needed up to "
                f"day {reach}, so the whole class would look absent. {remedy} {SETTING}"
            )
