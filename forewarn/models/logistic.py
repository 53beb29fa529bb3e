"""Logistic regression, with the penalty chosen by cross-validation."""

import warnings
from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field
from sklearn import config_context
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from forewarn.models.base import StudentClassifier, band_shares, generator
from forewarn.models.description import Description, ranked
from forewarn.models.encoding import Encoder
from forewarn.models.folds import Trials
from forewarn.rows import deal_folds

STRENGTHS = np.geomspace(0.03, 10, 6)
"""scikit-learn's C: the larger, the weaker the penalty."""
FOLDS = 4


class LogisticClassifier(StudentClassifier):
    """An adaptive ridge (Grandvalet 1998): a first fit sets each column's penalty for a second.

    That sheds noise columns much as the lasso does, at the speed of a smooth solver. `adaptivity`
    is the most that cross-validation may choose; 0 gives a plain ridge.
    """

    def __init__(
        self,
        adaptivity: Annotated[float, Field(ge=0, le=1)] = 1.0,
        random_state: int | None = None,
    ) -> None:
        self.adaptivity = adaptivity
        self.random_state = random_state

    def _fit(self, students: pd.DataFrame, bands: np.ndarray) -> None:
        folds = deal_folds(bands, FOLDS, generator(self.random_state))
        self._fit_across(students, bands, folds[None])

    def _fit_across(
        self, students: pd.DataFrame, bands: np.ndarray, folds: np.ndarray
    ) -> np.ndarray:
        self.encoder_ = Encoder(students)
        features = self.encoder_.standardised(students).astype(float)
        powers = np.unique([0, self.adaptivity / 2, self.adaptivity]).tolist()
        with warnings.catch_warnings(), config_context(skip_parameter_validation=True):
            # The weakest penalties need not converge: they lose the cross-validation.
            warnings.simplefilter("ignore", ConvergenceWarning)
            searches = [_search(students, bands, repeat, powers) for repeat in folds]
            self.adaptivity_, self.strength_ = searches[0][0]
            self.scales_ = _effect_sizes(features, bands) ** self.adaptivity_
            features *= self.scales_
            self.regression_ = LogisticRegression(alpha=1 / self.strength_, max_iter=300)
            self.regression_.fit(features, bands)
        self.sway_ = np.linalg.norm(self.regression_.coef_, axis=0) * features.std(axis=0)
        return np.array([held_out for _, held_out in searches])

    def _probabilities(self, students: pd.DataFrame) -> np.ndarray:
        return self.regression_.predict_proba(self.encoder_.standardised(students) * self.scales_)

    def describe(self) -> Description:
        return Description(
            chosen={"C": round(self.strength_, 3), "adaptivity": self.adaptivity_},
            ranking=ranked(self.encoder_.names, self.encoder_.by_column(self.sway_)),
        )


def _effect_sizes(features: np.ndarray, bands: np.ndarray) -> np.ndarray:
    first = LogisticRegression(alpha=10).fit(features, bands)
    sizes = np.linalg.norm(first.coef_, axis=0) + 1e-9
    return sizes / np.sqrt(np.square(sizes).mean())


def _search(
    students: pd.DataFrame, bands: np.ndarray, folds: np.ndarray, powers: list[float]
) -> tuple[tuple[float, float], np.ndarray]:
    """The best power and strength, and the out-of-fold probabilities."""
    runs = []
    for held in (folds == fold for fold in np.unique(folds)):
        # A fold that holds all of a band cannot be learnt without.
        if len(np.unique(bands[~held])) > bands.max():
            features = Encoder(students[~held]).standardised(students)
            runs.append((held, features, _effect_sizes(features[~held], bands[~held])))
    tried, trials = [], Trials(bands, folds)
    chances = np.tile(band_shares(bands), (len(bands), 1))
    for power in powers:
        regressions = [LogisticRegression(warm_start=True, tol=1e-3) for _ in runs]
        for step, strength in enumerate(STRENGTHS):
            for regression, (held, features, sizes) in zip(regressions, runs, strict=True):
                regression.alpha = 1 / strength
                regression.fit(features[~held] * sizes**power, bands[~held])
                chances[held] = regression.predict_proba(features[held] * sizes**power)
            tried.append((power, strength))
            trials.add(chances)
            if step and trials.losses[-1] > trials.losses[-2]:
                break
    return tried[trials.best], trials.held_out
