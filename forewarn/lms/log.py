"""An activity log, whichever platform wrote it, before it is joined to the roll."""

from dataclasses import dataclass
from hashlib import sha256

import polars as pl

from forewarn.lms.coverage import refuse_gaps
from forewarn.lms.dates import ROW, day_text, first_rows, minute, possible_orders, read_dates
from forewarn.lms.summary import ReadSummary
from forewarn.settings.lms import DateOrder, Lms, Period

LOG_SCHEMA = pl.Schema(
    {ROW: pl.Int64}
    | dict.fromkeys(["time", "account", "name", "course", "kind", "resource", "what"], pl.String)
    | {"staff": pl.Boolean}
)


@dataclass(frozen=True)
class Log:
    """`rows` follow `LOG_SCHEMA`. A row with neither `account` nor `name` is the system's.

    `what` tells one action from another of the same person and minute. `staff` marks an action
    that only staff can take. `name` and `what` go no further than the join to the roll.
    """

    place: str
    rows: pl.DataFrame
    days: dict[str, int]
    """Each date in the export as written, with its first row, whichever course it concerns."""
    moodle_ids: bool = False
    """Whether accounts are Moodle's own numbers, which may equal another student's id."""
    voided: frozenset[str] = frozenset()
    """The `what` of actions that this log takes back, in whichever export they are."""
    mentioned: frozenset[str] = frozenset()
    """The names of people to whom something was done, such as being graded."""


def days_in(rows: pl.DataFrame) -> dict[str, int]:
    return first_rows(rows.lazy(), day_text("time"))


def _shared_order(logs: list[Log]) -> DateOrder | None:
    """The order of day and month, if some log proves it and none disagrees."""
    orders = possible_orders(text for log in logs for text in log.days)
    return orders.pop() if len(orders) == 1 else None


def merge_logs(
    logs: list[Log], place: str, period: Period, lms: Lms, summary: ReadSummary
) -> pl.DataFrame:
    """One class's logs as one, with the course's `day` in place of the time.

    An action counts as often as the export that has it most often. So overlapping exports add
    nothing, and true repeats within one export stay.
    """
    order, parts, spans = lms.date_order or _shared_order(logs), [], []
    same = ["day", "minute", "who", "what"]
    for log in logs or [Log("", pl.DataFrame(schema=LOG_SCHEMA), {})]:
        dates = read_dates(log.days, log.place, order, period.start)
        days = {text: (found - period.start).days for text, found in dates.items()}
        if days:
            spans.append((min(days.values()), max(days.values())))
        rows = log.rows.with_columns(
            day=day_text("time").replace_strict(days, default=None).cast(pl.Int32),
            minute=minute("time"),
            who=pl.coalesce("account", "name"),
            moodle_id=log.moodle_ids,
        )
        parts.append(rows.with_columns(repeat=pl.int_range(pl.len()).over(same)))
    refuse_gaps(spans, place, period, lms)
    rows = pl.concat(parts).remove(
        pl.col("what").is_in([one for log in logs for one in log.voided])
    )
    merged = rows.unique([*same, "repeat"], keep="last", maintain_order=True)
    summary.overlap_rows += len(rows) - len(merged)
    return merged.select("account", "name", "moodle_id", "staff", "day", "kind", "resource")


def disguise(titles: pl.Series) -> pl.Series:
    """A short code for each title, since a title or an address may hold someone's name."""
    codes = {
        title: sha256(title.encode()).hexdigest()[:12] for title in titles.drop_nulls().unique()
    }
    return titles.replace(codes)
