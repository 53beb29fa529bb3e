"""Which features a checkpoint has. Past students settle it, and current ones get the same."""

import re
import unicodedata
from collections import Counter
from collections.abc import Container
from zlib import crc32

import polars as pl
from pydantic import BaseModel, NonNegativeInt

from forewarn.features.catalogue import catalogue, measure
from forewarn.features.engagement import engagement_features
from forewarn.features.snapshot import Snapshot, snapshots_on
from forewarn.lms.model import KEY, Records
from forewarn.text import tidy

MOST_KINDS = 8
MOST_ITEMS = 6
SMALLEST_SHARE = 0.05
"""Of the students, who must have used a kind or have a mark in an item for it to get columns."""
LONGEST_LABEL = 30


class FeaturePlan(BaseModel, frozen=True):
    """`names` maps each column, in order, to its plain name.

    `kinds` and `items` map the label in a column's name (`tma_1` in `mark_in_tma_1`) to the kind
    of activity or the item's title.
    """

    day: int
    mark_delay: NonNegativeInt = 0
    kinds: dict[str, str]
    items: dict[str, str]
    names: dict[str, str]


def plan_features(
    past: Records,
    day: int,
    mark_delay: int = 0,
    raw_marks: bool = False,
    asked: Container[str] = (),
) -> FeaturePlan:
    """The features that tell past students apart on `day`. Outcomes play no part.

    A column that is the same for everyone is left out, and so is a copy of an earlier one: after
    one assessment, the mean, lowest and latest marks would give one reason three times. Without
    `raw_marks`, marks count only against classmates. A column `asked` for by name stays, even as
    a copy or in points, if it tells students apart.
    """
    snapshots = snapshots_on(past, day, mark_delay)
    kinds, items = _labelled(_common_kinds(snapshots)), _labelled(_common_items(snapshots))
    values = measure(snapshots, kinds, items).drop(KEY)
    if not values["actions"].sum():
        # With no log, silence would only restate the day of joining.
        values = values.drop(feature.column for feature in engagement_features(day, kinds))
    if not raw_marks:
        in_points = [each.column for each in catalogue(day, kinds, items) if each.raw_mark]
        values = values.drop(column for column in in_points if column not in asked)
    kept: list[pl.Series] = []
    for column in values:
        is_new = column.name in asked or not any(column.equals(other) for other in kept)
        if column.n_unique() > 1 and is_new:
            kept.append(column)
    names = {feature.column: feature.name for feature in catalogue(day, kinds, items)}
    names = {column.name: names[column.name] for column in kept}
    return FeaturePlan(day=day, mark_delay=mark_delay, kinds=kinds, items=items, names=names)


def every_feature(records: Records) -> list[str]:
    """The columns that a plan for `records` could have on some day, however rare their item."""

    def labels(*names: pl.LazyFrame) -> dict[str, str]:
        distinct = pl.concat(names).drop_nulls().unique().collect(engine="streaming")
        spellings = sorted(distinct.to_series())
        # A label that needs a checksum among them all may not among those of one day.
        alone = {label: name for name in spellings for label in _labelled([name])}
        return _labelled(spellings) | alone

    kinds = labels(records.events.select("kind"))
    items = labels(records.assessments.select("item"), records.submissions.select("item"))
    return [feature.column for feature in catalogue(0, kinds, items)]


def _common_kinds(snapshots: list[Snapshot]) -> list[str]:
    used = [part.events.select("row", name="kind").drop_nulls().unique() for part in snapshots]
    users = pl.concat(rows.collect(engine="streaming") for rows in used)
    return _commonest(users.group_by("name").agg(students=pl.len()), snapshots, MOST_KINDS)


def _common_items(snapshots: list[Snapshot]) -> list[str]:
    marked = [part.work.drop_nulls("mark").group_by("title", "item").len() for part in snapshots]
    spellings = pl.concat(rows.collect(engine="streaming") for rows in marked)
    titles = spellings.group_by("title").agg(
        name=pl.col("item").min(), students=pl.col("len").sum()
    )
    return [tidy(title) for title in _commonest(titles, snapshots, MOST_ITEMS)]


def _commonest(counts: pl.DataFrame, snapshots: list[Snapshot], most: int) -> list[str]:
    students = sum(part.roll.height for part in snapshots)
    common = counts.filter(pl.col("students") >= SMALLEST_SHARE * students)
    return sorted(common.sort("students", "name", descending=[True, False]).head(most)["name"])


def _labelled(names: list[str]) -> dict[str, str]:
    """Each name under a snake_case label, which ends in a checksum where it would be unclear."""
    plain = [unicodedata.normalize("NFKD", name).encode("ascii", "ignore") for name in names]
    words = ["_".join(re.findall("[a-z0-9]+", name.decode().lower())) for name in plain]
    labels = [label[:LONGEST_LABEL].rstrip("_") for label in words]
    uses = Counter(labels)
    labelled = {}
    for label, name in zip(labels, names, strict=True):
        if not label or uses[label] > 1 or label.endswith("percentile"):
            label = f"{label}_{crc32(name.encode()):08x}".lstrip("_")
        labelled[label] = name
    return labelled
