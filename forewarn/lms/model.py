"""The one model that every reader maps onto. Days count from a course's start, which is day 0."""

from dataclasses import dataclass

import polars as pl

CLASS = ["course", "term"]
KEY = ["student", *CLASS]
ITEM = [*CLASS, "item"]
KEYS = {
    "courses": CLASS,
    "enrolments": KEY,
    "assessments": ITEM,
    "submissions": [*KEY, "item"],
    "outcomes": KEY,
}
"""What tells one row of each table from another. Events may repeat."""
ONLY_COURSE = "course"
"""The name of a course that no folder or column names."""
IN_DOUBT = "@in doubt"
"""Where present, marks the enrolments of students who may be in the log under another name."""

_CLASS = dict.fromkeys(CLASS, pl.String)
_KEY = dict.fromkeys(KEY, pl.String)

SCHEMAS = {
    "courses": pl.Schema(_CLASS | {"start": pl.Date, "days": pl.Int32}),
    "enrolments": pl.Schema(_KEY | {"joined": pl.Int32, "left": pl.Int32}),
    "events": pl.Schema(
        _KEY | {"day": pl.Int32, "kind": pl.String, "resource": pl.String, "count": pl.Int32}
    ),
    "assessments": pl.Schema(
        _CLASS | {"item": pl.String, "kind": pl.String, "due": pl.Int32, "weight": pl.Float64}
    ),
    "submissions": pl.Schema(
        _KEY | {"item": pl.String, "day": pl.Int32, "mark": pl.Float64, "excused": pl.Boolean}
    ),
    "outcomes": pl.Schema(_KEY | {"outcome": pl.String}),
}


@dataclass(frozen=True)
class Records:
    """A platform's records, free of names, addresses and free text. See `SCHEMAS`.

    - `courses`: one row for each run of a course. `days` is its length, if known.
    - `enrolments`: `joined` and `left` are days, if known. Further columns describe the student.
    - `events`: `count` actions of one `kind`, such as "forum", on one day. Rows may repeat.
      `resource` tells one page or file from another, where the platform does.
    - `assessments`: `item` is a title, which is the same from year to year. `due` is the day it is
      due or, in a gradebook without dates, the day by which the user says it is known.
    - `submissions`: `mark` is out of 100, and blank while unmarked. A blank `day` stands for the
      item's `due`; with neither, the row is never visible. `excused` work is not missed.
    - `outcomes`: as text, whether a word or a number.
    """

    courses: pl.LazyFrame
    enrolments: pl.LazyFrame
    events: pl.LazyFrame
    assessments: pl.LazyFrame
    submissions: pl.LazyFrame
    outcomes: pl.LazyFrame

    def tables(self) -> dict[str, pl.LazyFrame]:
        return {name: getattr(self, name) for name in SCHEMAS}


def conform(name: str, rows: pl.LazyFrame) -> pl.LazyFrame:
    """`rows` in the columns and types of the table `name`. A column that they lack is blank."""
    present, schema = rows.collect_schema(), SCHEMAS[name]
    columns = [
        (pl.col(column) if column in present else pl.lit(None)).cast(kind).alias(column)
        for column, kind in schema.items()
    ]
    further = [column for column in present if name == "enrolments" and column not in schema]
    return rows.with_columns(columns).select(*schema, *further)


def gather(parts: dict[str, list[pl.LazyFrame]]) -> Records:
    """Records from any number of parts of each table."""
    return Records(
        **{
            name: pl.concat(
                [pl.LazyFrame(schema=schema), *(conform(name, p) for p in parts.get(name, []))],
                how="diagonal",
            )
            for name, schema in SCHEMAS.items()
        }
    )
