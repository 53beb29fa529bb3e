"""How closely a synthetic table follows the real one."""

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype
from pydantic import BaseModel

from forewarn.synthesis.similarity import column_shapes, pair_trends

STRONG = 0.3
"""Two columns are strongly correlated when Spearman's rho is further than this from zero."""

FEWEST_IN_COMMON = 30
"""Two columns that are both filled for fewer students reach `STRONG` by chance too often."""

MOST_COLUMNS = 40
"""The quality visits every pair of columns. A wider table is scored on this many, at random."""


class Fidelity(BaseModel, frozen=True):
    """`quality` is SDMetrics' score, the mean of `column_shapes` and `pair_trends`.

    With no related pair of columns there is no `pair_trends`.
    `correlations_kept` is the share of the `strong_correlations` pairs' strength that survives.
    """

    quality: float
    column_shapes: float
    pair_trends: float | None
    strong_correlations: int
    correlations_kept: float | None


def score_fidelity(
    real: pd.DataFrame,
    real_bands: np.ndarray,
    synthetic: pd.DataFrame,
    synthetic_bands: np.ndarray,
    rng: np.random.Generator,
) -> Fidelity:
    """The quality has the band as one more column. Correlations are between predictors."""
    chosen = np.sort(rng.permutation(real.shape[1])[:MOST_COLUMNS])
    tables = (
        _with_bands(real.iloc[:, chosen], real_bands),
        _with_bands(synthetic.iloc[:, chosen], synthetic_bands),
    )
    shapes, trends = column_shapes(*tables), pair_trends(*tables)
    strong, kept = correlations_kept(real, synthetic)
    return Fidelity(
        quality=shapes if trends is None else (shapes + trends) / 2,
        column_shapes=shapes,
        pair_trends=trends,
        strong_correlations=strong,
        correlations_kept=kept,
    )


def correlations_kept(real: pd.DataFrame, synthetic: pd.DataFrame) -> tuple[int, float | None]:
    """How many real pairs are strongly correlated, and the share of their strength that is kept.

    Overshooting a correlation earns nothing more, and reversing one counts against the share.
    Categories of three or more values have no order, and so no part in this.
    """
    before, after = _spearman(real, like=real), _spearman(synthetic, like=real)
    strong = np.triu(np.abs(before) > STRONG, k=1)
    if not strong.any():
        return 0, None
    strength = np.abs(before[strong])
    kept = np.minimum(after[strong] * np.sign(before[strong]), strength)
    return int(strong.sum()), max(0.0, float(kept.sum() / strength.sum()))


def _spearman(students: pd.DataFrame, *, like: pd.DataFrame) -> np.ndarray:
    ordered = {}
    for name, real in like.items():
        if is_numeric_dtype(real):
            ordered[name] = students[name]
        elif real.nunique() == 2:
            ordered[name] = (students[name] == real.min()).astype(float).mask(students[name].isna())
    # Ranking once, and not again for each pair's filled rows, keeps wide tables quick.
    ranks = pd.DataFrame(ordered).rank()
    return ranks.corr(min_periods=FEWEST_IN_COMMON).fillna(0).to_numpy()


def _with_bands(students: pd.DataFrame, bands: np.ndarray) -> pd.DataFrame:
    numbered = students.set_axis([str(number) for number in range(students.shape[1])], axis=1)
    return pd.concat([numbered, pd.Series(bands, students.index, name="band").astype(str)], axis=1)
