"""Whether current students still look like those the model learnt from."""

from typing import Literal

import numpy as np
import pandas as pd
from pydantic import BaseModel
from scipy.stats import chi2

from forewarn.models.encoding import Category
from forewarn.privacy import SMALLEST_GROUP

RISK = "the risk itself"
ALPHA = 0.01


class Drift(BaseModel):
    """`psi` is the population stability index, less what chance gives at these sizes."""

    checkpoint: str
    column: str
    psi: float | None
    verdict: Literal["large", "moderate", "steady", "too few to say"]


class Spread:
    """How past students spread over a column's deciles or levels, and its blanks."""

    def __init__(self, cells: pd.Series) -> None:
        self.category = None if pd.api.types.is_numeric_dtype(cells) else Category(cells)
        if self.category is None:
            deciles = cells.quantile(np.linspace(0.1, 0.9, 9).tolist(), interpolation="lower")
            self.edges = np.unique(deciles.dropna())
        self.counts = self._count(cells)

    def _count(self, cells: pd.Series) -> np.ndarray:
        if self.category:
            codes = self.category.read(cells).astype(int)
            return np.bincount(codes, minlength=len(self.category.levels))
        bins = np.where(cells.isna(), 0, np.searchsorted(self.edges, cells) + 1)
        return np.bincount(bins, minlength=len(self.edges) + 2)

    def drift(self, cells: pd.Series, checkpoint: str, columns: int) -> Drift:
        """A shift must be sizeable, and beyond chance given how many `columns` are looked at."""
        named = {"checkpoint": checkpoint, "column": str(cells.name)}
        if len(cells) < 2 * SMALLEST_GROUP:
            return Drift(**named, psi=None, verdict="too few to say")
        counts = np.array([self.counts, self._count(cells)])
        counts = counts[:, counts.any(axis=0)] + 0.5
        past, now = counts / counts.sum(axis=1, keepdims=True)
        # With no drift the index is about chi-square, times this scale (Yurdakul 2018).
        scale, freedom = (1 / counts.sum(axis=1)).sum(), max(len(past) - 1, 1)
        index = ((now - past) * np.log(now / past)).sum()
        psi = max(index - scale * freedom, 0)
        if psi < 0.1 or chi2.sf(index / scale, freedom) > ALPHA / columns:
            return Drift(**named, psi=psi, verdict="steady")
        return Drift(**named, psi=psi, verdict="large" if psi >= 0.25 else "moderate")
