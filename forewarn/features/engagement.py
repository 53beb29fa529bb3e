"""Features from the log: volume, regularity, recency and trend of activity, and what was opened."""

import polars as pl

from forewarn.features.feature import Feature, percentile, ratio, tally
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
    new_material = pl.when(pl.col("classmates") > 0).then(pl.col("new_offered").max().over("class"))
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
            100 * ratio(pl.col("new_opened").fill_null(0), new_material),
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


def engagement_totals(snapshot: Snapshot, kinds: dict[str, str]) -> list[pl.LazyFrame]:
    """Tables by `row`, from which students with no events are absent.

    The log streams into two summaries, by day and by resource, and is never held in memory.
    """
    count = pl.col("count")
    # Short keys keep the summaries small.
    events = snapshot.events.with_columns(
        pl.col("kind").cast(pl.Enum(list(kinds.values())), strict=False),
        resource=pl.when(pl.col("resource").is_not_null()).then(pl.col("resource").hash()),
    ).cache()
    daily = events.group_by("row", "day").agg(count.sum())
    opened = events.group_by("row", "class", "kind", "resource").agg(
        count.sum(), pl.col("day").min()
    )
    daily, opened = (part.lazy() for part in pl.collect_all([daily, opened], engine="streaming"))
    return [_rhythm(daily, snapshot.day), _by_kind(opened, kinds), _breadth(opened, snapshot)]


def _rhythm(daily: pl.LazyFrame, today: int) -> pl.LazyFrame:
    day, count = pl.col("day"), pl.col("count")
    previous = pl.when(pl.col("row").shift() == pl.col("row")).then(day.shift())
    gap = day - previous.fill_null(-1).clip(-1) - 1
    return (
        daily.sort("row", "day")
        .with_columns(gap=gap)
        .group_by("row")
        .agg(
            *[(count * (day > today - n)).sum().alias(f"actions_last_{n}_days") for n in (7, 14)],
            *[(day > today - n).sum().alias(f"active_days_last_{n}") for n in (14, 28)],
            actions=count.sum(),
            actions_before_start=(count * (day < 0)).sum(),
            active_days=pl.len(),
            last_day=day.max(),
            longest_gap=pl.col("gap").max(),
        )
    )


def _by_kind(opened: pl.LazyFrame, kinds: dict[str, str]) -> pl.LazyFrame:
    totals = opened.group_by("row", "kind").agg(
        actions=pl.col("count").sum(), resources=pl.col("resource").count()
    )
    return totals.group_by("row").agg(
        (pl.col(total) * (pl.col("kind") == kind)).sum().alias(f"{total}_in_{label}")
        for label, kind in kinds.items()
        for total in ("actions", "resources")
    )


def _breadth(opened: pl.LazyFrame, snapshot: Snapshot) -> pl.LazyFrame:
    opened = opened.drop_nulls("resource")
    resource = ["class", "kind", "resource"]
    sizes = snapshot.roll.lazy().group_by("class").agg(size=pl.len())
    new = (
        opened.group_by(resource)
        .agg(readers=pl.len(), days=pl.col("day").cast(pl.Int64).sum())
        .join(sizes, on="class")
        .filter(
            pl.col("readers") >= POPULAR_SHARE * pl.col("size"),
            pl.col("days") / pl.col("readers") > snapshot.day - NEW_FOR_DAYS,
        )
        .select(*resource, new_offered=pl.len().over("class"))
        .collect(engine="streaming")
    )
    offered = pl.col("new_offered")
    return (
        opened.join(new.lazy(), on=resource, how="left", nulls_equal=True)
        .group_by("row")
        .agg(offered.max(), new_opened=offered.count(), resources=pl.len())
    )
