"""Any CSV, Parquet or SQL source, through the column mapping in params.yaml."""

from pathlib import Path

import polars as pl

from forewarn.errors import InputError
from forewarn.lms.coverage import refuse_gaps
from forewarn.lms.dates import ROW, day_text, first_rows, read_dates
from forewarn.lms.gradebook import setting_for
from forewarn.lms.model import CLASS, ITEM, KEY, KEYS, ONLY_COURSE, Records, gather
from forewarn.lms.sources import scan_source, source_files
from forewarn.lms.summary import ReadSummary
from forewarn.settings.data import Data
from forewarn.settings.lms import FIELDS, Lms
from forewarn.text import YES

DAYS = ("day", "due", "joined", "left")
NUMBERS = ("count", "mark", "weight", "out_of")
DAY_NUMBER = r"^-?\d{1,4}$"
START, FILE = "@start", "@file"


def scan_mapped(folder: Path, name: str, data: Data, lms: Lms) -> list[tuple[Path, pl.LazyFrame]]:
    """Each file of one table, as text."""
    source = lms.mapping[name]
    return [
        (path, scan_source(path, name, source, data)) for path in source_files(folder, name, source)
    ]


def roll_of(lms: Lms) -> str:
    return "enrolments" if "enrolments" in lms.mapping else "outcomes"


def read_mapped(folder: Path, data: Data, lms: Lms, summary: ReadSummary) -> Records:
    files = {
        name: [(path, _keyed(rows, lms)) for path, rows in scan_mapped(folder, name, data, lms)]
        for name in lms.mapping
    }
    roll = pl.concat(rows for _, rows in files[roll_of(lms)])
    classes = roll.select(CLASS).drop_nulls().unique().sort(CLASS).collect()
    periods = [lms.dates(term, course) for course, term in classes.iter_rows()]
    courses = classes.with_columns(
        start=pl.Series([period.start for period in periods], dtype=pl.Date),
        days=pl.Series([period.days for period in periods], dtype=pl.Int32),
    ).lazy()

    tables = {}
    for name, parts in files.items():
        typed = [_typed(rows, path.name, name, courses, lms) for path, rows in parts]
        if name == "events" and len(typed) > 1:
            _refuse_missing_files(typed, courses, lms)
        tables[name] = _events(typed, summary) if name == "events" else _latest(typed, name)
    tables.setdefault("enrolments", tables[roll_of(lms)].select(KEY))
    if "outcomes" in tables:
        tables["outcomes"] = tables["outcomes"].drop_nulls("outcome")
    if "submissions" in tables:
        tables.setdefault("assessments", tables["submissions"].select(ITEM).unique().sort(ITEM))
    if "assessments" in tables:
        tables["assessments"] = _items(tables["assessments"], lms)
    if "submissions" in tables:
        tables["submissions"] = _marks(tables["submissions"], tables["assessments"])
    return gather({"courses": [courses]} | {name: [rows] for name, rows in tables.items()})


def _keyed(rows: pl.LazyFrame, lms: Lms) -> pl.LazyFrame:
    terms = {term for term, _ in lms.starts()}
    if "term" not in rows.collect_schema() and len(terms) != 1:
        raise InputError(
            f"The mapping has no term column, so lms.terms must hold one term, not {len(terms)}. "
            "Map term in each table."
        )
    return _with_defaults(rows, course=ONLY_COURSE, term=min(terms, default=None))


def _with_defaults(rows: pl.LazyFrame, **defaults: object) -> pl.LazyFrame:
    present = rows.collect_schema()
    return rows.with_columns(**{k: pl.lit(v) for k, v in defaults.items() if k not in present})


def _typed(
    rows: pl.LazyFrame, file: str, name: str, courses: pl.LazyFrame, lms: Lms
) -> pl.LazyFrame:
    """One file with its numbers as numbers and its dates as days of the course."""
    headers = lms.mapping[name].columns
    needed = [field for field in (*FIELDS[name][0], *CLASS) if field != "outcome"]
    numbers = {f: pl.col(f).cast(pl.Float64, strict=False) for f in NUMBERS if f in headers}
    faults = {field: ("is blank", pl.col(field).is_null()) for field in needed if field in headers}
    for field, number in numbers.items():
        unusable = number.is_null() | ~(number.abs() < 2**31)
        faults[field] = "is not a number", pl.col(field).is_not_null() & unusable
    first = rows.select(**{f: pl.when(bad).then(ROW).min() for f, (_, bad) in faults.items()})
    for field, row in first.collect(engine="streaming").row(0, named=True).items():
        if row is not None:
            raise InputError(
                f"{file}, column '{headers[field]}', row {row}: the cell {faults[field][0]}. "
                "Correct it, or leave such rows out of the export."
            )

    starts = lms.starts()
    only_start = starts[0][1].start if len(starts) == 1 else None
    days = {}
    for field in (field for field in DAYS if field in headers):
        text = day_text(field)
        is_number = text.str.contains(DAY_NUMBER)
        texts = first_rows(rows, pl.when(~is_number).then(text))
        dates = read_dates(texts, f"{file}, column '{headers[field]}'", lms.date_order, only_start)
        dated = text.replace_strict(dates, default=None).cast(pl.Date) - pl.col(START)
        days[field] = pl.coalesce(
            pl.when(is_number).then(text.cast(pl.Int32, strict=False)), dated.dt.total_days()
        )
    # Overlapping exports are compared by the full time, of which the day is only a part.
    moment = {"moment": pl.col("day")} if name == "events" else {}
    return (
        rows.join(courses.select(*CLASS, pl.col("start").alias(START)), on=CLASS, how="left")
        .with_columns(**numbers, **days, **moment)
        .drop(START)
    )


def _refuse_missing_files(files: list[pl.LazyFrame], courses: pl.LazyFrame, lms: Lms) -> None:
    day = pl.col("day")
    spans = pl.concat(rows.group_by(CLASS).agg(first=day.min(), last=day.max()) for rows in files)
    known = spans.join(courses, on=CLASS, how="semi").sort(CLASS).collect(engine="streaming")
    for (course, term), rows in known.partition_by(CLASS, as_dict=True).items():
        place = f"Term '{term}', course '{course}'"
        refuse_gaps(rows.select("first", "last").rows(), place, lms.dates(term, course), lms)


def _events(files: list[pl.LazyFrame], summary: ReadSummary) -> pl.LazyFrame:
    """An action counts as often as the file that has it most often."""
    files = [
        _with_defaults(rows, kind="activity", count=1)
        .with_columns(pl.col("kind").fill_null("other"), pl.col("count").fill_null(1))
        .drop(ROW)
        for rows in files
    ]
    if len(files) == 1:
        return files[0]
    same = [name for name in files[0].collect_schema() if name != "count"]
    merged = (
        pl.concat(rows.group_by(same).agg(pl.col("count").sum(), pl.len()) for rows in files)
        .group_by(same)
        .agg(pl.col("count").max(), overlap=pl.col("len").sum() - pl.col("len").max())
    )
    summary.overlap_rows += (
        merged.select(pl.col("overlap").sum()).collect(engine="streaming").item()
    )
    return merged


def _latest(files: list[pl.LazyFrame], name: str) -> pl.LazyFrame:
    """Each key's rows in the last file that has it."""
    rows = pl.concat(rows.with_columns(pl.lit(n).alias(FILE)) for n, rows in enumerate(files))
    return rows.filter(pl.col(FILE) == pl.col(FILE).max().over(KEYS[name])).drop(FILE, ROW)


def _items(assessments: pl.LazyFrame, lms: Lms) -> pl.LazyFrame:
    items = _with_defaults(assessments, kind="coursework", due=None, out_of=None).collect()
    known = pl.Series([setting_for(item, lms.known) for item in items["item"]], dtype=pl.Int32)
    out_of = pl.Series([setting_for(item, lms.out_of) for item in items["item"]], dtype=pl.Float64)
    return items.with_columns(
        pl.col("kind").fill_null("coursework"),
        due=pl.coalesce("due", known),
        out_of=pl.coalesce(out_of, "out_of"),
    ).lazy()


def _marks(submissions: pl.LazyFrame, items: pl.LazyFrame) -> pl.LazyFrame:
    """First attempts only, so that a later one cannot change what was known before it."""
    out_of = pl.when(pl.col("out_of") > 0).then("out_of").otherwise(100)
    return (
        _with_defaults(submissions, day=None, mark=None, excused="no")
        .cast({"day": pl.Int32, "mark": pl.Float64})
        .sort("day", "mark", "excused", nulls_last=True)
        .unique(KEYS["submissions"], keep="first", maintain_order=True)
        .join(items.select(*ITEM, "out_of").unique(ITEM), on=ITEM, how="left")
        .with_columns(
            mark=100 * pl.col("mark") / out_of,
            excused=pl.col("excused").str.to_lowercase().is_in(sorted(YES)).fill_null(False),
        )
    )
