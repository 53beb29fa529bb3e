"""The training and test tables at one checkpoint, which several stages build."""

from dataclasses import dataclass

import pandas as pd

from forewarn.errors import InputError
from forewarn.study import paths
from forewarn.study.store import Workspace
from forewarn.tables.bands import Bands
from forewarn.tables.cohort import BAND
from forewarn.tables.leaks import Leak, refuse_leaks
from forewarn.tables.schema import Schema

SIDE = "@side"


@dataclass(frozen=True)
class Checkpoint:
    schema: Schema
    plan: str | None
    everyone: pd.DataFrame
    train: pd.DataFrame
    test: pd.DataFrame
    leaks: list[Leak]


def tables_at(study: Workspace, day: int | None, *, screened: bool = True) -> Checkpoint:
    """Refuses leaks, if `screened`. `day` is None for a plain table."""
    settings, bands = study.settings, study.record(paths.BANDS, Bands)
    split = study.table(paths.SPLIT).add_prefix("@")
    past, schema, plan = (
        study.table(paths.BANDED).join(split),
        Schema(columns=settings.columns),
        None,
    )
    allowed = settings.checks.allow
    if day is not None:
        from forewarn.features.checkpoints import (
            logged_until,
            of_students,
            schema_for,
            with_features,
        )
        from forewarn.features.plan import plan_features
        from forewarn.lms.store import scan_records

        records = scan_records(study.root / paths.PAST.parent)
        records = logged_until(records, day - settings.lms.stale_days)
        learnt = of_students(records, past[past[SIDE] == "train"], settings.columns)
        marks = settings.checkpoints
        features = plan_features(learnt, day, marks.mark_delay, marks.raw_marks)
        past = with_features(past, records, features, settings.columns)
        schema, plan = schema_for(features, settings.columns), features.model_dump_json()
        allowed = [name for name in allowed if name in schema.columns.root]
        _refuse_emptied(past, bands, day, bool(schema.names))

    train, test = (past[past[SIDE] == side].reset_index(drop=True) for side in ("train", "test"))
    leaks = refuse_leaks(train, schema.columns, bands, allowed) if screened else []
    everyone, test = (table.drop(columns=split.columns) for table in (past, test))
    return Checkpoint(schema, plan, everyone, train.drop(columns=SIDE), test, leaks)


def _refuse_emptied(past: pd.DataFrame, bands: Bands, day: int, has_features: bool) -> None:
    """Students who had left by the day are gone from the tables, and may have been a whole band."""
    remedy = "Choose another day (checkpoints in params.yaml), or add terms."
    if not has_features:
        raise InputError(
            f"By day {day} the records say nothing that tells students apart. {remedy}"
        )
    counts = pd.crosstab(past[SIDE], past[BAND]).reindex(
        index=["train", "test"], columns=range(len(bands.names)), fill_value=0
    )
    if counts.loc["train"].min() < 5 or counts.loc["test"].min() < 1:
        raise InputError(f"Too few students of one band were still enrolled on day {day}. {remedy}")
