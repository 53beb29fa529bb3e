"""A model of the score itself."""

import warnings
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.exceptions import ConvergenceWarning

from forewarn.drivers.families import FAMILIES
from forewarn.drivers.records import Options
from forewarn.drivers.screening import screened
from forewarn.errors import InputError
from forewarn.models.encoding import Encoder
from forewarn.rows import content_order


class Fit:
    """One family's model of an encoded matrix. It predicts within the range that it has seen."""

    def __init__(
        self, family: str, options: Options, matrix: np.ndarray, scores: np.ndarray, seed: int
    ) -> None:
        kind = FAMILIES[family]
        matrix, scores = matrix[: kind.most_rows], scores[: kind.most_rows]
        self.centre, self.scale = scores.mean(), scores.std() or 1.0
        self.limits = scores.min(), scores.max()
        starts = {name: searched.start for name, searched in kind.space.items()}
        self.model: Any = kind.build(matrix.shape, seed, **(starts | options))
        with warnings.catch_warnings():
            # The number of steps is a budget, and the fit is judged on held-out rows.
            warnings.simplefilter("ignore", ConvergenceWarning)
            self.model.fit(matrix, (scores - self.centre) / self.scale)

    def predict(self, matrix: np.ndarray) -> np.ndarray:
        scores = self.model.predict(matrix).astype(float) * self.scale + self.centre
        return scores.clip(*self.limits)


class ScoreRegressor(RegressorMixin, BaseEstimator):
    """One of `FAMILIES` over a DataFrame of numbers, text categories and blanks.

    Options that are not given have the values from which tuning starts. Of a wide table it
    reads only the `screened` columns, `columns_`.
    """

    def __init__(
        self, family: str = "forest", options: Options | None = None, random_state: int = 0
    ) -> None:
        self.family = family
        self.options = options
        self.random_state = random_state

    def fit(self, X: pd.DataFrame, y: ArrayLike) -> Self:
        if self.family not in FAMILIES:
            raise InputError(f"The families are {', '.join(FAMILIES)}, not '{self.family}'.")
        scores = np.asarray(y, dtype=float)
        if scores.shape != (len(X),) or not np.isfinite(scores).all():
            raise InputError("A regressor needs one score for each student, with no blanks.")
        order = content_order(X, scores)[: FAMILIES[self.family].most_rows]
        students = X.iloc[order]
        self.columns_ = screened(students, scores[order])
        self.encoder_ = Encoder(students[self.columns_])
        matrix = self.encoder_.standardised(students)
        self.spread_ = matrix.std(axis=0)
        self.fit_ = Fit(self.family, self.options or {}, matrix, scores[order], self.random_state)
        return self

    def predict(self, X: pd.DataFrame) -> np.ndarray:
        return self.fit_.predict(self.encoder_.standardised(X))

    def own_importance(self) -> pd.Series | None:
        """By the user's columns: scaled coefficients, or trees' gains. Other families have none."""
        model, encoder = self.fit_.model, self.encoder_
        if self.family == "lasso":
            weights = np.abs(model.coef_) * self.spread_
        elif self.family in ("forest", "xgboost"):
            weights = model.feature_importances_
        else:
            return None
        return pd.Series(encoder.by_column(weights), encoder.names)
