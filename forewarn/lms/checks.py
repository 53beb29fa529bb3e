"""Checks on the six tables and their joins, run by Great Expectations. Results hold counts only."""

from collections.abc import Iterator
from dataclasses import replace

import great_expectations.expectations as gxe
import polars as pl

from forewarn.lms.model import CLASS, ITEM, KEY, KEYS, Records
from forewarn.lms.summary import ReadSummary
from forewarn.tables.check_report import Check, Severity
from forewarn.tables.checks import Plan, run_plans

FARTHEST_DAY = 730
LONGEST_BREAK = 21
MOODLE_ID = (
    "Give the gradebook a column 'Moodle id' with their numbers, which are in the addresses of "
    "their profiles."
)

type Tables = dict[str, pl.DataFrame]


def check_records(records: Records, summary: ReadSummary) -> list[Check]:
    """Raises if a check that stops the run has failed."""
    tables = {name: rows.collect() for name, rows in records.tables().items() if name in KEYS}
    # One row for each student keeps the checks quick, however long the log is.
    tables["events"] = (
        records.events.group_by(KEY)
        .agg(
            first_day=pl.col("day").min(),
            last_day=pl.col("day").max(),
            least_count=pl.col("count").min(),
            blank_cells=pl.sum_horizontal(pl.col("day", "kind", "count").null_count()),
        )
        .collect(engine="streaming")
    )
    plans = [*_key_plans(tables), *_value_plans(tables), *_join_plans(tables)]
    return run_plans("The exports", [*plans, *_reading_plans(summary)])


def _between(
    name: str,
    rows: pl.DataFrame,
    limits: dict[str, tuple[float | None, float | None]],
    remedy: str,
    severity: Severity = "stop",
) -> Plan:
    expectations: list[gxe.Expectation] = [
        gxe.ExpectColumnValuesToBeBetween(column=column, min_value=low, max_value=high)
        for column, (low, high) in limits.items()
    ]
    numbers = rows.select(*limits).cast(pl.Float64).to_pandas()
    return Plan(name, numbers, expectations if len(rows) else [], remedy, severity)


def _none(name: str, count: int, remedy: str) -> Plan:
    plan = _between(name, pl.DataFrame({"count": [count]}), {"count": (0, 0)}, remedy, "warn")
    return replace(plan, by_row=False)


def _key_plans(tables: Tables) -> Iterator[Plan]:
    for name, key in KEYS.items():
        filled = [*key, "start"] if name == "courses" else key
        # Great Expectations compares one column of numbers far faster than several of text.
        rows = tables[name].select(
            *(pl.when(pl.col(column).is_not_null()).then(1).alias(column) for column in filled),
            pl.struct(key).hash().alias("key"),
        )
        expectations: list[gxe.Expectation] = [
            *(gxe.ExpectColumnValuesToNotBeNull(column=column) for column in filled),
            gxe.ExpectColumnValuesToBeUnique(column="key"),
        ]
        yield Plan(
            f"{name.capitalize()}: one row for each key ({', '.join(key)})",
            rows.to_pandas(),
            expectations if len(rows) else [],
            "Fill in the blanks, and remove the repeated rows.",
        )


def _value_plans(tables: Tables) -> Iterator[Plan]:
    near = (-FARTHEST_DAY, FARTHEST_DAY)
    dates = "See that each term's start is right (lms.terms in params.yaml)."
    yield _between(
        "Courses: each lasts at least a day", tables["courses"], {"days": (1, None)}, dates
    )
    yield _between(
        "Enrolments: nobody leaves before joining",
        tables["enrolments"].with_columns(days_enrolled=pl.col("left") - pl.col("joined")),
        {"days_enrolled": (0, None)},
        "See that the two dates are not swapped.",
        "warn",
    )
    yield _between(
        "Events: each has a day, a kind and a count that is not negative",
        tables["events"],
        {"blank_cells": (0, 0), "least_count": (0, None)},
        "Correct those rows of the log.",
    )
    yield _between(
        "Events: each student's are within two years of the start",
        tables["events"],
        {"first_day": near, "last_day": near},
        dates,
        "warn",
    )
    yield _between(
        "Assessments: due within two years of the start, and no weight is negative",
        tables["assessments"],
        {"due": near, "weight": (0, None)},
        dates,
        "warn",
    )
    yield _between(
        "Submissions: marks are from 0 to 100",
        tables["submissions"],
        {"mark": (0, 100)},
        "Unless this is extra credit, give each item's maximum (lms.out_of in params.yaml).",
        "warn",
    )


def _join_plans(tables: Tables) -> Iterator[Plan]:
    joins: list[tuple[str, str, list[str], Severity]] = [
        ("enrolments", "courses", CLASS, "stop"),
        ("events", "enrolments", KEY, "stop"),
        ("submissions", "assessments", ITEM, "stop"),
        # A school's other tables often go further back than its list of enrolments.
        ("assessments", "courses", CLASS, "warn"),
        ("submissions", "enrolments", KEY, "warn"),
        ("outcomes", "enrolments", KEY, "warn"),
    ]
    for name, other, key, severity in joins:
        column = f"found among {other}"
        known = tables[other].select(*key, pl.lit(1).alias(column)).unique()
        rows = tables[name].select(key).join(known, on=key, how="left").select(column)
        yield Plan(
            f"{name.capitalize()} join to {other}",
            rows.to_pandas(),
            [gxe.ExpectColumnValuesToNotBeNull(column=column)] if len(rows) else [],
            f"See that both tables spell {' and '.join(key)} alike, and cover the same terms.",
            severity,
        )


def _reading_plans(summary: ReadSummary) -> Iterator[Plan]:
    students = sum(one.students for one in summary.classes)
    shares = {
        "share of the roll without events": summary.not_in_log / max(students, 1),
        "share of the log not on the roll": summary.not_on_roll
        / max(summary.not_on_roll + students - summary.not_in_log, 1),
    }
    yield _between(
        "The log and the roll mostly have the same students",
        pl.DataFrame([shares]),
        dict.fromkeys(shares, (0, 0.25)),
        f"{summary.not_in_log:,} on the roll have no events, and {summary.not_on_roll:,} in the "
        "log are not on the roll. See that both spell ids or names alike.",
        "warn",
    )
    yield _none(
        "Every student can be told apart in the log",
        summary.namesakes,
        f"{summary.namesakes:,} students share a name and are left out. {MOODLE_ID}",
    )
    yield _none(
        "No silent student may be in the log under another name",
        summary.in_doubt,
        f"Students without events who share part of a name with someone in the log who is not on "
        f"the roll: {summary.in_doubt:,}. Their risk may be too high, and the list says so in "
        f"their first reason. {MOODLE_ID}",
    )
    yield _none(
        "Every class has a roll",
        summary.classes_without_roll,
        "Without a gradebook, a student who never logged in cannot be listed. Add one.",
    )
    yield _between(
        f"No class is silent for over {LONGEST_BREAK} days",
        pl.DataFrame({"longest silence": [one.longest_silence for one in summary.classes]}),
        {"longest silence": (0, LONGEST_BREAK)},
        "See whether a weekly export is missing.",
        "warn",
    )
