"""What the generators share: they work band by band, on codes in place of values.

A value's code is its position among its column's distinct values, and a blank's is `BLANK`. The
libraries never see a header or a value, so they cannot take one for personal data, round it or
invent one. Every synthetic value is one that some student of the same band has.
"""

from abc import ABC, abstractmethod
from typing import ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from pandas.api.types import is_numeric_dtype
from scipy.stats import rankdata
from sklearn.base import BaseEstimator
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from forewarn.settings.section import Section

BLANK = -1


class StudentGenerator(BaseEstimator, ABC):
    """Learns from real students and their bands, and makes up others.

    A fitted generator holds real values, so it is student data.
    """

    limits: ClassVar[type[Section]]
    """The section of params.yaml that says which parameters are allowed."""
    max_rows: int
    random_state: int | None

    @abstractmethod
    def _fit(self, by_band: list[np.ndarray], rng: np.random.Generator) -> None:
        """Learn from each band's codes."""

    @abstractmethod
    def _sample(self, band: int, n: int, rng: np.random.Generator) -> np.ndarray:
        """The codes of `n` new students of one band."""

    def fit(self, students: pd.DataFrame, bands: ArrayLike) -> Self:
        """Learn from at most `max_rows` students of each band, drawn at random."""
        self.limits(**{name: getattr(self, name) for name in self.limits.model_fields})
        bands = np.asarray(bands)
        if students.empty or bands.shape != (len(students),):
            raise ValueError("Give at least one student and one column, and each student's band.")
        self.bands_, position, self.counts_ = np.unique(
            bands, return_inverse=True, return_counts=True
        )
        encoded = [_encode(column, position) for _, column in students.items()]
        codes = np.column_stack([column for column, _ in encoded])
        self.levels_ = [levels for _, levels in encoded]
        self.columns_ = students.columns
        self.is_number_ = np.array([is_numeric_dtype(dtype) for dtype in students.dtypes])
        self.seed_ = check_random_state(self.random_state).randint(2**31 - 1)
        rng = np.random.default_rng([self.seed_, 0])
        rows = [np.flatnonzero(position == band) for band in range(len(self.bands_))]
        self._fit([codes[rng.permutation(band)[: self.max_rows]] for band in rows], rng)
        return self

    def sample(self, n: int) -> tuple[pd.DataFrame, np.ndarray]:
        """`n` students in random order, and their bands, in the real shares.

        The same `n` gives the same students every time.
        """
        check_is_fitted(self)
        if n < 1:
            raise ValueError("Ask for at least one student.")
        rng = np.random.default_rng([self.seed_, 1])
        counts = _apportion(n, self.counts_)
        wanted = enumerate(counts.tolist())
        codes = np.vstack([self._sample(band, count, rng) for band, count in wanted if count])
        order = rng.permutation(n)
        students = pd.DataFrame(
            {
                number: levels.array.take(codes[order, number], allow_fill=True)
                for number, levels in enumerate(self.levels_)
            }
        )
        return students.set_axis(self.columns_, axis=1), np.repeat(self.bands_, counts)[order]


def associations(codes: np.ndarray) -> np.ndarray:
    """The size of Spearman's correlation between columns: 0 with itself or with a constant."""
    ranks = rankdata(codes, axis=0) - (len(codes) + 1) / 2
    # Sums of products of halves are exact, so the result is the same on any number of threads.
    products = ranks.T @ ranks
    spread = np.sqrt(products.diagonal())
    spread[spread == 0] = 1
    np.fill_diagonal(products, 0)
    return np.abs(products) / np.outer(spread, spread)


def _encode(column: pd.Series, bands: np.ndarray) -> tuple[np.ndarray, pd.Index]:
    codes, levels = pd.factorize(column, sort=True)
    if not is_numeric_dtype(column):
        # In order of mean band, neighbouring categories are alike, as neighbouring numbers are.
        filled = codes != BLANK
        mean_band = np.bincount(codes[filled], bands[filled]) / np.bincount(codes[filled])
        levels = levels[np.argsort(mean_band, kind="stable")]
        codes = levels.get_indexer(column)
    return codes.astype(np.int32), levels


def _apportion(n: int, counts: np.ndarray) -> np.ndarray:
    """Share `n` out in proportion to `counts`, the largest remainders taking what is left."""
    shares, remainders = np.divmod(n * counts, counts.sum())
    shares[np.argsort(-remainders, kind="stable")[: n - shares.sum()]] += 1
    return shares
