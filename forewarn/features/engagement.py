"""Features from the log: volume, regularity, recency and trend of activity, and what was opened."""

import numpy as np
import pandas as pd
import polars as pl

from forewarn.features.feature import Feature, percentile, ratio, tally
from forewarn.features.log import HALF, Pairs, starts, sum_log
from forewarn.features.snapshot import Snapshot

NEW_FOR_DAYS = 21
POPULAR_SHARE = 0.25
"""New material is what this share of the class has opened, on average within `NEW_FOR_DAYS`."""


def silence(day: int | pl.Expr) -> pl.Expr:
    """Days since `last_day` or, with no activity, since the course began or the student joined."""
    began = pl.col("joined").fill_null(0).clip(0)
    return (day - pl.coalesce("last_day", began)).clip(0)


def engagement_features(day: int, kinds: dict[str, str]) -> list[Feature]:
    """`kinds` maps the label in a column's name to the kind of activity."""
    actions = tally("actions", "Actions on the course site")
    fortnight = tally("actions_last_14_days", "Actions in the last 14 days")
    open_gap = (day - pl.col("last_day").fill_null(-1).clip(-1)).clip(0)
    new_material = pl.when(pl.col("classmates") > 0).then("new_offered")
    features = [
        *Feature("days_since_activity", "Days since last activity", silence(day)).and_ranked(),
        *actions.and_ranked(),
        *tally("actions_last_7_days", "Actions in the last 7 days").and_ranked(),
        *fortnight.and_ranked(),
        *tally("active_days", "Days active").and_ranked(),
        *tally("active_days_last_14", "Days active in the last 14").and_ranked(),
        *tally("active_days_last_28", "Days active in the last 28").and_ranked(),
        tally("actions_before_start", "Actions before the course began").ranked(),
        *Feature(
            "longest_silence",
            "Most days in a row without activity",
            pl.max_horizontal("longest_gap", open_gap),
        ).and_ranked(),
        Feature(
            "activity_trend",
            "Change in activity against classmates in the last 14 days (percentile points)",
            percentile(fortnight.value) - percentile(actions.value - fortnight.value),
        ),
        *tally("resources", "Pages and files opened").and_ranked(),
        Feature(
            "new_material_opened",
            "Share opened of what classmates took up in the last three weeks (%)",
            100 * ratio(pl.col("new_opened"), new_material),
        ),
    ]
    for label, kind in kinds.items():
        of_kind = tally(f"actions_in_{label}", f"Actions in '{kind}'")
        share = ratio(of_kind.value, actions.value)
        features += [
            *of_kind.and_ranked(),
            Feature(f"share_in_{label}", f"Share of their actions in '{kind}'", share).ranked(),
            tally(f"resources_in_{label}", f"Pages and files opened in '{kind}'"),
        ]
    return features


def engagement_totals(snapshot: Snapshot, kinds: dict[str, str]) -> pl.DataFrame:
    """A row for each student of the roll, in its order."""
    log, roll = sum_log(snapshot, list(kinds.values())), snapshot.roll
    totals = _rhythm(log.daily, roll.height, snapshot.day) | _breadth(log.opened, snapshot)
    cells = log.opened.student * log.actions.shape[1] + log.kind_of[log.opened.what]
    resources = np.bincount(cells, minlength=log.actions.size).reshape(log.actions.shape)
    totals |= {"actions": log.actions.sum(axis=1), "resources": resources.sum(axis=1)}
    for position, label in enumerate(kinds):
        totals[f"actions_in_{label}"] = log.actions[:, position]
        totals[f"resources_in_{label}"] = resources[:, position]
    return pl.DataFrame(totals, nan_to_null=True)


def _rhythm(daily: Pairs, students: int, today: int) -> dict[str, np.ndarray]:
    day, first = daily.what, starts(daily.student)

    def each(combine: np.ufunc, values: np.ndarray, otherwise: float = 0) -> np.ndarray:
        totals = np.full(students, otherwise, dtype=float)
        totals[daily.student[first]] = combine.reduceat(values, first, dtype=np.int64)
        return totals

    previous = np.roll(day, 1).clip(-1)
    previous[first] = -1
    return {
        **{
            f"actions_last_{n}_days": each(np.add, daily.value * (day > today - n)) for n in (7, 14)
        },
        **{f"active_days_last_{n}": each(np.add, day > today - n) for n in (14, 28)},
        "actions_before_start": each(np.add, daily.value * (day < 0)),
        "active_days": np.bincount(daily.student, minlength=students),
        "last_day": each(np.maximum, day, np.nan),
        "longest_gap": each(np.maximum, day - previous - 1, np.nan),
    }


def _breadth(opened: Pairs, snapshot: Snapshot) -> dict[str, np.ndarray]:
    _, classes, sizes = np.unique(snapshot.roll["class"], return_inverse=True, return_counts=True)
    material, keys = pd.factorize(classes[opened.student] << HALF | opened.what)
    readers, its_class = np.bincount(material), keys >> HALF
    is_new = (readers >= POPULAR_SHARE * sizes[its_class]) & (
        np.bincount(material, opened.value) / readers > snapshot.day - NEW_FOR_DAYS
    )
    return {
        "new_offered": np.bincount(its_class[is_new], minlength=len(sizes))[classes],
        "new_opened": np.bincount(opened.student[is_new[material]], minlength=len(classes)),
    }
