"""The naive rule: rank students by the one column that did best in training."""

import numpy as np
import pandas as pd

from forewarn.compare.metrics import at_risk_auc
from forewarn.models.encoding import Category, Encoder, Number
from forewarn.privacy import SMALLEST_GROUP


class NaiveRule:
    def __init__(self, students: pd.DataFrame, bands: np.ndarray) -> None:
        rules = [_ByColumn(column, students, bands) for column in Encoder(students).columns]
        self._best = max(rules, key=lambda rule: at_risk_auc(bands, rule.risk(students)))
        self.column, self.order = self._best.column.name, self._best.order

    def risk(self, students: pd.DataFrame) -> np.ndarray:
        """A score that orders students; not a probability."""
        return self._best.risk(students)


class _ByColumn:
    def __init__(
        self, column: Number | Category, students: pd.DataFrame, bands: np.ndarray
    ) -> None:
        self.column = column
        values, at_risk = column.read(students[column.name]), bands == 0
        if isinstance(column, Category):
            counts = np.bincount(values.astype(int), at_risk, len(column.levels))
            prior = SMALLEST_GROUP * at_risk.mean()
            self.rates = (counts + prior) / (column.counts + SMALLEST_GROUP)
            self.order = "riskiest category"
        else:
            self.sign = 1 if at_risk_auc(bands, column.filled(values)) >= 0.5 else -1
            self.order = "highest" if self.sign > 0 else "lowest"
            # Anyone using the rule would know whether a blank is a bad sign, so it does too.
            fills = (column.median, self.sign * np.inf)
            aucs = [at_risk_auc(bands, self._signed(values, fill)) for fill in fills]
            self.fill = fills[int(np.argmax(aucs))]

    def _signed(self, values: np.ndarray, fill: float) -> np.ndarray:
        return self.sign * np.where(np.isnan(values), fill, values)

    def risk(self, students: pd.DataFrame) -> np.ndarray:
        values = self.column.read(students[self.column.name])
        if isinstance(self.column, Category):
            return self.rates[values.astype(int)]
        return self._signed(values, self.fill)
