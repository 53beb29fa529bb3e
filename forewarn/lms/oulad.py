"""The Open University Learning Analytics Dataset (Kuzilek, Hlosta and Zdrahal, 2017)."""

from pathlib import Path

import polars as pl

from forewarn.errors import InputError
from forewarn.lms.model import CLASS, KEY, SCHEMAS, Records
from forewarn.tables.downloads import refuse_cut
from forewarn.tables.table import quote

NAMES = {"id_student": "student", "code_module": "course", "code_presentation": "term"}
OUTCOME = "final_result"
AT_RISK = ["Fail", "Withdrawn"]
PROTECTED = ["gender", "region", "imd_band", "age_band", "disability"]
PLAIN_NAMES = {
    "code_module": "Module",
    "code_presentation": "Presentation",
    "imd_band": "Deprivation of home area",
    "num_of_prev_attempts": "Earlier attempts at the module",
}
START_MONTHS = {"B": 2, "J": 10}

_CLASS = ["code_module", "code_presentation"]
FILES = {
    "courses": [*_CLASS, "module_presentation_length"],
    "studentInfo": [*NAMES, OUTCOME],
    "studentRegistration": [*NAMES, "date_registration", "date_unregistration"],
    "assessments": [*_CLASS, "id_assessment", "assessment_type", "date", "weight"],
    "studentAssessment": ["id_assessment", "id_student", "date_submitted", "score"],
    "vle": [*_CLASS, "id_site", "activity_type"],
    "studentVle": [*NAMES, "id_site", "date", "sum_click"],
}
DECIMALS = {"weight", "score"}
DATES = {"date", "date_submitted", "date_registration", "date_unregistration"}
NUMBERS = {"module_presentation_length", "sum_click", *DATES, *DECIMALS}


def oulad_files(folder: Path) -> dict[str, Path]:
    """The seven files, each as Parquet or else as CSV."""
    found = {
        name: path
        for suffix in (".csv", ".parquet")
        for name in FILES
        if (path := folder / f"{name}{suffix}").is_file()
    }
    if missing := [f"{name}.csv" for name in FILES if name not in found]:
        raise InputError(f"{folder} lacks {quote(missing)}. Unpack all of OULAD's files there.")
    return found


def read_oulad(folder: Path) -> Records:
    """All seven files, lazily."""
    files = {name: _scan(path, FILES[name]) for name, path in oulad_files(folder).items()}
    info, items = files["studentInfo"], _items(files["assessments"])
    start = pl.date(
        pl.col("term").str.head(4).cast(pl.Int32),
        pl.col("term").str.tail(1).replace_strict(START_MONTHS, default=None),
        1,
    )
    registrations = files["studentRegistration"].select(
        *KEY, joined="date_registration", left="date_unregistration"
    )
    enrolments = info.drop(OUTCOME).join(registrations, on=KEY, how="left", maintain_order="left")
    kinds = files["vle"].select(*CLASS, "id_site", kind="activity_type").unique([*CLASS, "id_site"])
    tables = {
        "courses": files["courses"].with_columns(start=start, days="module_presentation_length"),
        "events": files["studentVle"]
        .join(kinds, on=[*CLASS, "id_site"], how="left")
        .with_columns(
            pl.col("kind").fill_null("other"), day="date", resource="id_site", count="sum_click"
        ),
        "assessments": items,
        "submissions": files["studentAssessment"]
        .join(items, on="id_assessment", how="left", maintain_order="left")
        .with_columns(day="date_submitted", mark="score", excused=False),
        "outcomes": info.with_columns(outcome=OUTCOME).drop_nulls("outcome"),
    }
    first = SCHEMAS["enrolments"]
    return Records(
        enrolments=enrolments.select(*first, pl.exclude(*first)).cast(first),
        **{name: rows.select(*SCHEMAS[name]).cast(SCHEMAS[name]) for name, rows in tables.items()},
    )


def find_fault(folder: Path) -> str | None:
    """Where a file cannot be read, or has text in place of a number."""
    for name, path in oulad_files(folder).items():
        try:
            rows = _scan(path, FILES[name]).with_row_index("row", offset=2)
            for column in (column for column in FILES[name] if column in NUMBERS):
                number = pl.col(column).cast(
                    pl.Float64 if column in DECIMALS else pl.Int32, strict=False
                )
                faulty = rows.filter(pl.col(column).is_not_null() & number.is_null())
                if row := faulty.select(pl.col("row").min()).collect(engine="streaming").item():
                    return f"{path.name}, column '{column}', row {row}: correct this to a number."
            rows.null_count().collect(engine="streaming")
        except pl.exceptions.PolarsError:
            return f"{path.name} is damaged, or is not CSV in UTF-8. Download it again."
    return None


def _scan(path: Path, needed: list[str]) -> pl.LazyFrame:
    if path.suffix == ".parquet":
        rows = pl.scan_parquet(path)
    else:
        refuse_cut(path)
        rows = pl.scan_csv(path, infer_schema=False, null_values=["", "?"], glob=False)
    if missing := [name for name in needed if name not in rows.collect_schema()]:
        raise InputError(f"{path.name} lacks these columns: {quote(missing)}. Download it again.")
    keys = [name for name in needed if name.startswith(("id_", "code_"))]
    return rows.cast(dict.fromkeys(keys, pl.String)).rename(NAMES, strict=False)


def _items(assessments: pl.LazyFrame) -> pl.LazyFrame:
    """Ids change every year, so each item is titled by its kind and its place: 'TMA 1'."""
    place = pl.int_range(1, pl.len() + 1).over(*CLASS, "kind")
    return (
        assessments.with_columns(kind="assessment_type", due=pl.col("date").cast(pl.Int32))
        .sort("due", "id_assessment", nulls_last=True)
        .with_columns(item=pl.format("{} {}", "kind", place))
    )
