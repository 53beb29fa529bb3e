"""What was known on one day. Features see only this, so that none can look ahead."""

from dataclasses import dataclass

import polars as pl

from forewarn.lms.model import CLASS, KEY, Records

STUDENTS_AT_ONCE = 40_000


@dataclass(frozen=True)
class Snapshot:
    """Some classes' active students and records. The numbers `row` and `class` stand for keys.

    - `roll`: the key, `row`, `class`, `classmates` (how many) and `joined`.
    - `events`: `row`, `class`, `day`, `kind`, `resource` and `count`.
    - `work`: a row for each student and item that is due or handed in, with `item`, `title`,
      `due` and `weight` (blank until due), `handed_in`, `day` (blank if undated) and `mark`.
      Excused work is left out. Of several attempts, the first day and the last mark count.
    """

    day: int
    roll: pl.DataFrame
    events: pl.LazyFrame
    work: pl.LazyFrame


def active_on(day: int | pl.Expr) -> pl.Expr:
    """Whether an enrolment has begun by `day` and not ended by it."""
    return (pl.col("joined") <= day).fill_null(True) & (pl.col("left") > day).fill_null(True)


def folded(title: pl.Expr) -> pl.Expr:
    """The form under which two years' spellings of a title are equal."""
    return (
        title.str.normalize("NFC").str.replace_all(r"\s+", " ").str.strip_chars().str.to_lowercase()
    )


def snapshots_on(records: Records, day: int, mark_delay: int) -> list[Snapshot]:
    """Batches of whole classes. No feature reaches across classes, so a batch bounds the memory."""
    roll = (
        records.enrolments.filter(active_on(day))
        .select(*KEY, "joined")
        .sort(*CLASS, "student")
        .with_row_index("row")
        .with_columns(
            pl.col("row").min().over(CLASS).alias("class"), classmates=pl.len().over(CLASS) - 1
        )
        .collect(engine="streaming")
    )
    batches = roll.group_by(pl.col("class") // STUDENTS_AT_ONCE, maintain_order=True)
    rolls = [batch for _, batch in batches] or [roll]
    return [_snapshot(records, batch, day, mark_delay) for batch in rolls]


def _snapshot(records: Records, roll: pl.DataFrame, day: int, mark_delay: int) -> Snapshot:
    rows = roll.lazy().select(*KEY, "row", "class")
    # The join would do this too, but a filter lets a Parquet scan skip other courses' rows.
    in_batch = pl.col("course").is_between(
        pl.lit(roll["course"].min(), pl.String), pl.lit(roll["course"].max(), pl.String)
    )
    events = (
        records.events.filter(in_batch, pl.col("day") <= day, pl.col("count") > 0)
        .join(rows, on=KEY)
        .select("row", "class", "day", "kind", "resource", pl.col("count").cast(pl.Int64))
    )
    return Snapshot(day, roll, events, _work(records, rows, day, mark_delay))


def _due_by(records: Records, day: int) -> pl.LazyFrame:
    """Later items stay hidden: deadlines get moved, and an export shows only the last version."""
    weight = pl.col("weight")
    weighted = (weight.is_not_null().all() & (weight.max() > 0)).over(CLASS)
    due = records.assessments.filter(pl.col("due") <= day)
    return due.select(*CLASS, "item", "due", weight=pl.when(weighted).then(weight).otherwise(1.0))


def _work(records: Records, rows: pl.LazyFrame, day: int, mark_delay: int) -> pl.LazyFrame:
    due = _due_by(records, day)
    when, excused = pl.coalesce("day", "due"), pl.col("excused").fill_null(False)
    marked = ~excused & (when + mark_delay <= day) & pl.col("mark").is_not_nan()
    attempts = (
        records.submissions.join(due, on=[*CLASS, "item"], how="left")
        .filter(when <= day)
        .join(rows, on=KEY)
        .with_columns(when=when, excused=excused, marked=marked.fill_null(False))
        .with_columns(last_marked=pl.when("marked").then("when").max().over("row", "item"))
    )
    counts = pl.col("marked") & (pl.col("when") == pl.col("last_marked"))
    submitted = attempts.group_by("row", "class", "item").agg(
        pl.col("day").min(), pl.col("excused").any(), mark=pl.when(counts).then("mark").max()
    )
    owed = rows.join(due, on=CLASS).select("row", "class", "item", "due", "weight")
    return (
        owed.join(submitted, on=["row", "class", "item"], how="full", coalesce=True)
        .with_columns(handed_in=pl.col("excused").is_not_null(), title=folded(pl.col("item")))
        .filter(~pl.col("excused").fill_null(False))
        .drop("excused")
    )
