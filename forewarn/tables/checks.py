"""Checks on the students' table, run by Great Expectations. Results hold counts, never values."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import great_expectations as gx
import great_expectations.expectations as gxe
import numpy as np
import pandas as pd
from great_expectations.data_context.types.base import ProgressBarsConfig

from forewarn.errors import InputError
from forewarn.settings.data import Checks, TableSettings
from forewarn.tables.bands import SMALLEST_BAND, assign_bands, shortage
from forewarn.tables.check_report import Check, CheckReport, Severity
from forewarn.tables.cohort import KEPT, LARGEST, STUDENT, key_columns
from forewarn.tables.expectations import parse_expectation


@dataclass(frozen=True)
class Plan:
    """One line of the report, which passes if all its expectations hold on `rows`."""

    name: str
    rows: pd.DataFrame
    expectations: list[gxe.Expectation]
    remedy: str
    severity: Severity = "stop"
    by_row: bool = True
    """False where `rows` only carries a count, which the remedy already gives."""


def run_checks(
    past: pd.DataFrame, current: pd.DataFrame, settings: TableSettings, checks: Checks
) -> CheckReport:
    """Run the built-in checks and the user's own. Raises if one that stops the run has failed."""
    everyone = pd.concat([past, current], ignore_index=True)
    own = list(_own_plans(everyone, checks))
    # The later checks take the columns and their types for granted.
    shape = run_plans(settings.data.file, list(_shape_plans(everyone, settings)))
    plans = list(_content_plans(everyone, settings))
    if settings.outcome.history:
        plans += [_band_plan(past, settings), *_current_plans(past, current, settings)]
    return CheckReport(checks=shape + run_plans(settings.data.file, plans + own))


def run_plans(source: str, plans: list[Plan]) -> list[Check]:
    """Each plan's result. Raises, naming `source`, if one that stops the run has failed."""
    context = gx.get_context(mode="ephemeral")
    context.variables.progress_bars = ProgressBarsConfig(globally=False)
    asset = context.data_sources.add_pandas("study").add_dataframe_asset("students")
    batches = asset.add_batch_definition_whole_dataframe("all")

    def run(plan: Plan) -> Check:
        suite = gx.ExpectationSuite(name="checks", expectations=plan.expectations)
        results = batches.get_batch({"dataframe": plan.rows}).validate(
            suite, result_format={"result_format": "BASIC", "partial_unexpected_count": 0}
        )
        faults = sorted(_fault(result) for result in results.results if not result.success)
        detail = f"{'; '.join(faults)}. {plan.remedy}" if faults else "Holds."
        if faults and not plan.by_row:
            detail = plan.remedy
        return Check(name=plan.name, passed=not faults, severity=plan.severity, detail=detail)

    done = [run(plan) for plan in plans if plan.expectations]
    if failed := [check for check in done if not check.passed and check.severity == "stop"]:
        lines = "".join(f"\n  - {check.name}: {check.detail}" for check in failed)
        raise InputError(f"{source} failed these checks:{lines}")
    return done


def _fault(result: Any) -> str:
    column = result.expectation_config.kwargs.get("column")
    count = result.result.get("unexpected_count")
    if count is not None:
        fault = f"fails in {count:,} of {result.result['element_count']:,} rows"
    elif result.result:
        fault = "does not hold"
    else:
        fault = "could not be checked; see that the expectation suits the column's type"
    return f"'{column}' {fault}" if column else fault.capitalize()


def _numeric(settings: TableSettings) -> list[str]:
    columns = settings.columns
    return (
        columns.having("number", "outcome") if settings.outcome.cuts else columns.having("number")
    )


def _shape_plans(everyone: pd.DataFrame, settings: TableSettings) -> Iterator[Plan]:
    names, numeric = [STUDENT, *settings.columns.having(*KEPT)], _numeric(settings)
    yield Plan(
        "Every column in params.yaml is there",
        everyone,
        [gxe.ExpectTableColumnsToMatchSet(column_set=names, exact_match=False)],
        "Make the columns in params.yaml match the file.",
    )
    yield Plan(
        "Each column holds numbers or text, as its role says",
        everyone,
        [
            gxe.ExpectColumnValuesToBeOfType(
                column=name, type_="float64" if name in numeric else "str"
            )
            for name in names
            if name in everyone
        ],
        "Correct the column, or its role in params.yaml.",
    )


def _content_plans(everyone: pd.DataFrame, settings: TableSettings) -> Iterator[Plan]:
    yield Plan(
        "Numbers are finite",
        everyone,
        [
            gxe.ExpectColumnValuesToBeBetween(column=name, min_value=-LARGEST, max_value=LARGEST)
            for name in _numeric(settings)
        ],
        "Correct those cells, or leave them blank.",
    )
    key = key_columns(settings.columns)
    yield Plan(
        "Each student appears once in a course and term",
        everyone[key].fillna(""),
        [
            gxe.ExpectCompoundColumnsToBeUnique(column_list=key)
            if len(key) > 1
            else gxe.ExpectColumnValuesToBeUnique(column=STUDENT)
        ],
        "Remove the repeated rows.",
    )


def _band_plan(past: pd.DataFrame, settings: TableSettings) -> Plan:
    _, bands = assign_bands(past, settings)
    fault = shortage(bands, settings) or ""
    return Plan(
        f"Each band has at least {SMALLEST_BAND} past students",
        pd.DataFrame({"students per band": bands.counts}),
        [gxe.ExpectColumnMinToBeBetween(column="students per band", min_value=SMALLEST_BAND)],
        fault[:1].upper() + fault[1:],
    )


def _current_plans(
    past: pd.DataFrame, current: pd.DataFrame, settings: TableSettings
) -> Iterator[Plan]:
    if current.empty:
        return
    ranges = {
        name: (float(past[name].min()), float(past[name].max()))
        for name in settings.columns.having("number")
    }
    yield Plan(
        "Current students' numbers are near the range of past students",
        current,
        [
            gxe.ExpectColumnValuesToBeBetween(
                column=name, min_value=low - (high - low), max_value=high + (high - low)
            )
            for name, (low, high) in ranges.items()
            if np.isfinite(high - low)
        ],
        "See whether the scale or the unit has changed.",
        "warn",
    )
    categories = settings.columns.having("category", "course")
    yield Plan(
        "Current students' categories occur among past students",
        current,
        [
            gxe.ExpectColumnValuesToBeInSet(
                column=name, value_set=past[name].dropna().unique().tolist(), mostly=0.8
            )
            for name in categories
            if past[name].notna().any()
        ],
        "The models know nothing of a new category. See whether one was renamed.",
        "warn",
    )
    yield Plan(
        "Predictors are filled in for current students",
        current,
        [
            gxe.ExpectColumnValuesToNotBeNull(column=name, mostly=0.1)
            for name in settings.columns.predictors
            if past[name].notna().mean() > 0.5
        ],
        "If a column is not known by the time of the warning, give it the role unusable.",
        "warn",
    )


def _own_plans(everyone: pd.DataFrame, checks: Checks) -> Iterator[Plan]:
    for number, entry in enumerate(checks.expectations, 1):
        name, expectation, stops = parse_expectation(number, entry, list(everyone))
        remedy = f"Correct the file, or expectation {number} under checks in params.yaml."
        yield Plan(name, everyone, [expectation], remedy, "stop" if stops else "warn")
