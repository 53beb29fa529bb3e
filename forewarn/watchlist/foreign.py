"""Columns written another way than the study's, which even a few students show."""

from collections.abc import Mapping

import pandas as pd

from forewarn.watchlist.drift import Spread

FEWEST = 3


def foreign_columns(students: pd.DataFrame, spreads: Mapping[str, Spread]) -> list[str]:
    """Those on another scale, as 85% beside 0.85, or in other words, as TRUE beside yes."""
    return [
        name
        for name, spread in spreads.items()
        if name in students and _is_foreign(students[name].dropna(), spread)
    ]


def _is_foreign(cells: pd.Series, past: Spread) -> bool:
    if len(cells) < FEWEST:
        return False
    if past.category:
        return not past.counts[past.category.read(cells).astype(int)].any()
    if not len(past.edges) or past.edges[-1] <= 0:
        return False
    return bool(cells.median() > 10 * past.edges[-1] or 0 < 20 * cells.max() < past.edges[0])
