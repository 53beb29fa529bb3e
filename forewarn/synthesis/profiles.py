"""Real and synthetic distributions side by side, coarse enough to be shared."""

from itertools import pairwise

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype
from pydantic import BaseModel

from forewarn.privacy import SMALLEST_GROUP
from forewarn.tables.cells import commonest_first
from forewarn.text import unused

MOST_PROFILES = 12
MOST_BINS = 8


class Profile(BaseModel, frozen=True):
    """One column's bins, and the shares of real and of synthetic students in each.

    Every bin holds at least `SMALLEST_GROUP` real students. Blanks too few for a bin of their
    own are left out of the shares.
    """

    column: str
    labels: list[str]
    real: list[float]
    synthetic: list[float]


def profile_columns(
    real: pd.DataFrame, bands: np.ndarray, synthetic: pd.DataFrame
) -> list[Profile]:
    """Profiles of the columns that say most about who is at risk, the most telling first.

    The bins depend on the real students alone, so they are the same for every generator.
    """
    at_risk = pd.Series(bands == 0, index=real.index)
    profiles = []
    for name, column in real.items():
        binning = _bin_numbers if is_numeric_dtype(column) else _bin_categories
        labels, bins = binning(column.dropna(), pd.concat([column, synthetic[name]]))
        if column.isna().sum() >= SMALLEST_GROUP:
            bins[np.concatenate([column.isna(), synthetic[name].isna()])] = len(labels)
            labels.append(unused("missing", labels))
        if len(labels) < 2:
            continue
        real_bins, synthetic_bins = np.split(bins, [len(real)])
        profile = Profile(
            column=str(name),
            labels=labels,
            real=_shares(real_bins, len(labels)),
            synthetic=_shares(synthetic_bins, len(labels)),
        )
        profiles.append((at_risk.groupby(real_bins).transform("mean").var(), profile))
    profiles.sort(key=lambda entry: -entry[0])
    return [profile for _, profile in profiles[:MOST_PROFILES]]


# Both take the real values that are filled, and give labels and each value's bin, or -1 for none.


def _bin_numbers(real: pd.Series, values: pd.Series) -> tuple[list[str], np.ndarray]:
    if len(real) < SMALLEST_GROUP:
        return [], np.full(len(values), -1)
    cuts = _cuts(np.sort(real))
    shown = [f"{cut:.15g}" for cut in cuts]
    between = [f"{low} to under {high}" for low, high in pairwise(shown)]
    labels = [f"under {shown[0]}", *between, f"{shown[-1]} or more"] if cuts else ["filled"]
    if cuts and real.isin([0, 1]).all():
        labels = ["0", "1"]
    return labels, np.where(values.isna(), -1, np.searchsorted(cuts, values, side="right"))


def _cuts(ordered: np.ndarray) -> list[float]:
    """Round numbers near the quantiles, with enough students between each and the next."""
    n = len(ordered)
    step = max(SMALLEST_GROUP, n // MOST_BINS)
    rises = np.flatnonzero(np.diff(ordered) > 0) + 1
    cuts: list[float] = []
    start = 0
    while len(cuts) < MOST_BINS - 1:
        allowed = rises[(rises >= start + SMALLEST_GROUP) & (rises <= n - SMALLEST_GROUP)]
        if not allowed.size:
            break
        start = allowed[np.abs(allowed - (start + step)).argmin()]
        below, above = ordered[start - 1], ordered[start]
        # The highest value is never a cut, even where many students share it.
        cuts.append(_roundest(below, above if above < ordered[-1] else (below + above) / 2))
    return cuts


def _roundest(below: float, limit: float) -> float:
    """A number of few digits that is over `below` and no more than `limit`."""
    for digits in range(15):
        for near in (limit, (below + limit) / 2):
            if below < (rounded := float(f"{near:.{digits}e}")) <= limit:
                return rounded
    return float(limit)


def _bin_categories(real: pd.Series, values: pd.Series) -> tuple[list[str], np.ndarray]:
    if len(real) < SMALLEST_GROUP:
        return [], np.full(len(values), -1)
    counts = commonest_first(real)
    named = counts[counts >= SMALLEST_GROUP].head(MOST_BINS)
    if 0 < len(real) - named.sum() < SMALLEST_GROUP:
        named = named.iloc[:-1]
    labels = [str(category) for category in named.index]
    bins = named.index.get_indexer(values)
    if named.sum() < len(real):
        bins[(bins < 0) & values.notna().to_numpy()] = len(labels)
        labels.append(unused("other", labels))
    return labels, bins


def _shares(bins: np.ndarray, count: int) -> list[float]:
    counts = np.bincount(bins[bins >= 0], minlength=count)
    return (counts / max(1, int(counts.sum()))).tolist()
