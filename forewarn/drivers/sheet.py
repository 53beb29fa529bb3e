"""One verdict for each factor. A withheld figure is an empty cell."""

from typing import TYPE_CHECKING, Any

import pandas as pd

if TYPE_CHECKING:  # a study with drivers off writes its empty table without these imports
    from forewarn.drivers.records import Cause, DriverStudy, Target

FIGURES = ["effect", "low", "high", "p"]
COLUMNS = ["factor", *FIGURES, "verdict", "outcome", "treated_means", "stands_for", "doubt"]


def verdict_table(drivers: DriverStudy | None) -> pd.DataFrame:
    """The content of reports/drivers.csv."""
    rows = [_row(cause, drivers.target) for cause in drivers.causes] if drivers else []
    return pd.DataFrame(rows, columns=COLUMNS).astype(dict.fromkeys(FIGURES, float))


def verdict_row(cause: Cause) -> list[Any]:
    """The factor, its figures and its verdict."""
    figures: list[float | None] = [None] * len(FIGURES)
    if found := cause.finding:
        exact = (found.effect.value, found.effect.low, found.effect.high, found.p)
        figures = [float(f"{figure:.6g}") for figure in exact]
    return [cause.factor, *figures, cause.verdict]


def _row(cause: Cause, target: Target) -> list[Any]:
    treated = cause.treatment and cause.treatment.sides()[0]
    stands_for = cause.matched and cause.matched.stands_for
    return [*verdict_row(cause), target.name, treated, stands_for, cause.doubt]
