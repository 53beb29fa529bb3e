"""One verdict for each factor. A withheld figure is an empty cell."""

from typing import TYPE_CHECKING, Any

import pandas as pd

if TYPE_CHECKING:  # a study with drivers off writes its empty table without these imports
    from forewarn.drivers.records import Cause, DriverStudy

VERDICT_COLUMNS = ["factor", "effect", "low", "high", "p", "verdict"]


def verdict_table(drivers: "DriverStudy | None") -> pd.DataFrame:
    """The content of reports/drivers.csv."""
    rows = [verdict_row(cause) for cause in (drivers.causes if drivers else [])]
    figures = dict.fromkeys(VERDICT_COLUMNS[1:-1], float)
    return pd.DataFrame(rows, columns=VERDICT_COLUMNS).astype(figures)


def verdict_row(cause: "Cause") -> list[Any]:
    figures: list[float | None] = [None] * 4
    if found := cause.finding:
        exact = (found.effect.value, found.effect.low, found.effect.high, found.p)
        figures = [float(f"{figure:.6g}") for figure in exact]
    return [cause.factor, *figures, cause.verdict]
