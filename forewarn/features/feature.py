"""A feature, and the arithmetic that features share."""

from dataclasses import dataclass

import polars as pl

from forewarn.tables.schema import PERCENTILE

MILLIONTHS = 1_000_000


@dataclass(frozen=True)
class Feature:
    """A column, its plain name for reasons, and its value from the student's totals."""

    column: str
    name: str
    formula: pl.Expr | None = None
    """Without one, the value is the total that has the column's name."""
    raw_mark: bool = False
    """In points, which mislead when an item keeps its title and is marked on another scale."""

    @property
    def value(self) -> pl.Expr:
        return pl.col(self.column) if self.formula is None else self.formula

    def ranked(self) -> Feature:
        name = self.name + PERCENTILE
        return Feature(f"{self.column}_percentile", name, percentile(self.value))

    def and_ranked(self) -> tuple[Feature, Feature]:
        return self, self.ranked()


def tally(column: str, name: str) -> Feature:
    """A count, which is 0 for a student with no records."""
    return Feature(column, name, pl.col(column).fill_null(0))


def percentile(value: pl.Expr, *within: str) -> pl.Expr:
    """The share of classmates with a lower value, ties counting half. Blank with no classmates."""
    group = ["class", *within]
    return 100 * ratio(value.rank().over(group) - 1, value.count().over(group).cast(pl.Int64) - 1)


def ratio(part: pl.Expr, whole: pl.Expr) -> pl.Expr:
    return pl.when(whole > 0).then(part / whole)


def exact_sum(value: pl.Expr) -> pl.Expr:
    """A sum of whole millionths. That of floats depends on their order, which would break ties."""
    return (value.cast(pl.Float64) * MILLIONTHS).round().cast(pl.Int64).sum() / MILLIONTHS


def exact_mean(value: pl.Expr) -> pl.Expr:
    return ratio(exact_sum(value), value.count())
