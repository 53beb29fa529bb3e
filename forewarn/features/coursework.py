"""Features from the gradebook: submissions, lateness, missed work and marks."""

import polars as pl

from forewarn.features.feature import Feature, exact_mean, exact_sum, percentile, ratio, tally
from forewarn.features.snapshot import Snapshot, folded


def coursework_features(items: dict[str, str]) -> list[Feature]:
    """`items` maps the label in a column's name to the item's title."""
    features = [
        tally("missed", "Pieces of work due and not handed in"),
        tally("missed_against_classmates", "Pieces missed that the average classmate handed in"),
        Feature("missed_weight", "Share missed of the work due, by weight (%)"),
        tally("days_overdue", "Days since the oldest missed deadline"),
        *tally("submitted", "Pieces of work handed in").and_ranked(),
        tally("submitted_late", "Pieces of work handed in late"),
        tally("submitted_ahead", "Pieces of work handed in and not yet due"),
        tally("submitted_before_start", "Pieces of work dated before the course began"),
        Feature("days_late", "Mean days late with work (negative if early)"),
        Feature("lateness_percentile", "Lateness of work against classmates (percentile)"),
        Feature("mean_mark", "Mean mark", raw_mark=True),
        Feature("mark_percentile", "Marks against classmates (mean percentile)"),
        Feature("mark_gap", "Marks above the class median (points)", raw_mark=True),
        *Feature(
            "weighted_mark", "Overall mark so far (missed work counts as 0)", raw_mark=True
        ).and_ranked(),
        Feature("lowest_mark", "Lowest mark", raw_mark=True),
        Feature("latest_mark", "Latest mark", raw_mark=True),
    ]
    for label, title in items.items():
        features += Feature(f"mark_in_{label}", f"Mark in {title}", raw_mark=True).and_ranked()
    return features


def coursework_totals(snapshot: Snapshot, items: dict[str, str]) -> pl.LazyFrame:
    """A table by `row`, from which students with nothing due or handed in are absent."""
    mark, day, due, weight = (pl.col(name) for name in ("mark", "day", "due", "weight"))
    done, missed = pl.col("handed_in"), ~pl.col("handed_in")
    item = ["class", "item"]
    work = snapshot.work.with_columns(
        uptake=ratio(done.sum().over(item), pl.len().over(item) - 1),
        mark_percentile=percentile(mark, "item"),
        lateness_percentile=percentile(day, "item"),
        mark_gap=pl.when(mark.count().over(item) > 1).then(mark - mark.median().over(item)),
        marked_on=pl.when(mark.is_not_null()).then(pl.coalesce(day, due)),
    ).with_columns(latest=pl.col("marked_on") == pl.col("marked_on").max().over("row"))
    # Work that awaits its mark counts neither for nor against.
    settled = exact_sum(pl.when(missed | mark.is_not_null()).then(weight))
    return work.group_by("row").agg(
        *[
            pl.when(pl.col("title") == title).then(mark).max().alias(f"mark_in_{label}")
            for label, title in zip(items, _titles(items), strict=True)
        ],
        missed=missed.sum(),
        missed_against_classmates=exact_sum(pl.when(missed).then("uptake")),
        missed_weight=100 * ratio(exact_sum(weight * missed), exact_sum(weight)),
        days_overdue=pl.when(missed).then(snapshot.day - due).max(),
        submitted=done.sum(),
        submitted_late=(day > due).sum(),
        submitted_ahead=due.is_null().sum(),
        submitted_before_start=(day < 0).sum(),
        days_late=exact_mean(day - due),
        lateness_percentile=exact_mean(pl.col("lateness_percentile")),
        mean_mark=exact_mean(mark),
        mark_percentile=exact_mean(pl.col("mark_percentile")),
        mark_gap=exact_mean(pl.col("mark_gap")),
        weighted_mark=ratio(exact_sum(weight * mark), settled).round(4),
        lowest_mark=mark.min(),
        latest_mark=exact_mean(pl.when("latest").then(mark)),
    )


def _titles(items: dict[str, str]) -> pl.Series:
    return pl.select(folded(pl.lit(pl.Series(list(items.values()), dtype=pl.String)))).to_series()
