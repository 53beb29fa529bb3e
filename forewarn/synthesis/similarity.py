"""The two halves of SDMetrics' quality score, which the tests hold to that library's figures.

It cannot be installed beside pandas 3, and it visits the pairs one by one in pandas.
"""

from itertools import combinations

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype
from scipy.stats.contingency import association, crosstab

BINS = 10
RELATED_NUMBERS = 0.5
RELATED_CATEGORIES = 0.3
"""A pair counts when Pearson's r, or else Cramér's V, is beyond these in the real table."""


def column_shapes(real: pd.DataFrame, synthetic: pd.DataFrame) -> float:
    """The mean over columns of one minus the distance between their filled values.

    The distance is Kolmogorov and Smirnov's for numbers, and the total variation for categories.
    """
    scores = []
    for name in real:
        first, second = real[name].dropna(), synthetic[name].dropna()
        if len(first) and len(second):
            codes, _ = pd.factorize(pd.concat([first, second]), sort=True)
            gaps = _gaps(codes, len(first))
            steps = (
                np.abs(gaps.cumsum()).max() if is_numeric_dtype(first) else np.abs(gaps).sum() / 2
            )
            scores.append(1 - steps)
    return float(np.nanmean(scores))


def pair_trends(real: pd.DataFrame, synthetic: pd.DataFrame) -> float | None:
    """The mean over related pairs of columns of one minus half the gap between the two tables.

    For two numbers that is the gap in Pearson's correlation, where there is one. Otherwise it is
    summed over the shares in the pair's cross-table, with each number in equal bins.
    """
    numbers = [name for name in real if is_numeric_dtype(real[name])]
    before, after = real[numbers].corr().to_numpy(), synthetic[numbers].corr().to_numpy()
    related = np.triu(np.abs(before) > RELATED_NUMBERS, k=1) & np.isfinite(after)
    gaps = np.abs(before - after)[related].tolist()
    codes = {
        name: _codes(pd.concat([_discrete(real[name]), _discrete(synthetic[name])]))
        for name in real
    }
    for first, second in combinations(real, 2):
        if first in numbers and second in numbers:
            continue
        counts = crosstab(codes[first][: len(real)], codes[second][: len(real)]).count
        if min(counts.shape) > 1 and association(counts) > RELATED_CATEGORIES:
            cells = _codes(codes[first] * (codes[second].max() + 1) + codes[second])
            gaps.append(np.abs(_gaps(cells, len(real))).sum())
    return float(1 - np.mean(gaps) / 2) if gaps else None


def _discrete(cells: pd.Series) -> pd.Series:
    if not is_numeric_dtype(cells):
        return cells
    values = cells.to_numpy(dtype=float, na_value=np.nan)
    known = values[np.isfinite(values)]
    low, high = (known.min(), known.max()) if known.size else (0, 0)
    margin = 0.5 * (low == high)
    return pd.Series(np.digitize(values, np.linspace(low - margin, high + margin, BINS + 1)))


def _codes(cells: pd.Series | np.ndarray) -> np.ndarray:
    return pd.factorize(cells, use_na_sentinel=False)[0]


def _gaps(codes: np.ndarray, n_real: int) -> np.ndarray:
    """Each code's share among the first `n_real`, less its share among the rest."""
    real, synthetic = (
        np.bincount(part, minlength=codes.max() + 1) / len(part)
        for part in np.split(codes, [n_real])
    )
    return real - synthetic
