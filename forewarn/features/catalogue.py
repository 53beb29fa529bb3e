"""Every feature on offer, and their values in a snapshot."""

import polars as pl

from forewarn.features.coursework import coursework_features, coursework_totals
from forewarn.features.engagement import engagement_features, engagement_totals
from forewarn.features.feature import Feature
from forewarn.features.snapshot import Snapshot
from forewarn.lms.model import KEY

DECIMALS = 2


def catalogue(day: int, kinds: dict[str, str], items: dict[str, str]) -> list[Feature]:
    joined = Feature("day_joined", "Day of joining the course", pl.col("joined"))
    return [*engagement_features(day, kinds), *coursework_features(items), joined]


def measure(
    snapshots: list[Snapshot], kinds: dict[str, str], items: dict[str, str]
) -> pl.DataFrame:
    """The key and the whole catalogue for each student, sorted by key."""
    return pl.concat(_measured(snapshot, kinds, items) for snapshot in snapshots).sort(KEY)


def _measured(snapshot: Snapshot, kinds: dict[str, str], items: dict[str, str]) -> pl.DataFrame:
    students = snapshot.roll.hstack(engagement_totals(snapshot, kinds)).lazy()
    coursework = coursework_totals(snapshot, items).collect(engine="streaming").lazy()
    values = {
        feature.column: feature.value.cast(pl.Float64).round(DECIMALS)
        for feature in catalogue(snapshot.day, kinds, items)
    }
    totals = students.join(coursework, on="row", how="left")
    return totals.select(*KEY, **values).collect(engine="in-memory")
