"""Logistic regression, with the penalty chosen by cross-validation."""

import warnings
from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field
from sklearn import config_context
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from forewarn.models.base import StudentClassifier, deal_folds, generator
from forewarn.models.description import Description, ranked
from forewarn.models.encoding import Encoder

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
        self.encoder_ = Encoder(students)
        features = self.encoder_.standardised(students).astype(float)
        powers = np.unique([0, self.adaptivity / 2, self.adaptivity])
        folds = deal_folds(bands, FOLDS, generator(self.random_state))
        # A fold that holds all of a band cannot be learnt without.
        held = [
            folds == fold
            for fold in np.unique(folds)
            if len(np.unique(bands[folds != fold])) == len(self.classes_)
        ]
        with warnings.catch_warnings(), config_context(skip_parameter_validation=True):
            # The weakest penalties need not converge: they lose the cross-validation.
            warnings.simplefilter("ignore", ConvergenceWarning)
            sizes = [_effect_sizes(features[~rows], bands[~rows]) for rows in held]
            losses = np.array(
                [
                    _path_losses([features * size**power for size in sizes], bands, held)
                    for power in powers
                ]
            )
            row, column = np.unravel_index(losses.argmin(), losses.shape)
            self.scales_ = _effect_sizes(features, bands) ** powers[row]
            self.regression_ = LogisticRegression(C=STRENGTHS[column], max_iter=300)
            self.regression_.fit(features * self.scales_, bands)
        self.adaptivity_ = float(powers[row])
        self.sway_ = np.linalg.norm(self.regression_.coef_, axis=0) * (features * self.scales_).std(
            0
        )

    def _probabilities(self, students: pd.DataFrame) -> np.ndarray:
        return self.regression_.predict_proba(self.encoder_.standardised(students) * self.scales_)

    def describe(self) -> Description:
        owners = [feature.column for feature in self.encoder_.features] + self.encoder_.often_blank
        return Description(
            chosen={"C": round(self.regression_.C, 3), "adaptivity": self.adaptivity_},
            ranking=ranked(self.encoder_.names, np.bincount(owners, self.sway_)),
        )


def _effect_sizes(features: np.ndarray, bands: np.ndarray) -> np.ndarray:
    sizes = np.linalg.norm(LogisticRegression(C=0.1).fit(features, bands).coef_, axis=0) + 1e-9
    return sizes / np.sqrt(np.square(sizes).mean())


def _path_losses(scaled: list[np.ndarray], bands: np.ndarray, held: list[np.ndarray]) -> np.ndarray:
    """Held-out log loss at each strength, summed over the folds, up to where it starts to rise."""
    regressions = [LogisticRegression(warm_start=True, tol=1e-3) for _ in held]
    losses = np.full(len(STRENGTHS), np.inf)
    for step, strength in enumerate(STRENGTHS):
        losses[step] = 0
        for regression, features, rows in zip(regressions, scaled, held, strict=True):
            regression.C = strength
            chances = regression.fit(features[~rows], bands[~rows]).predict_proba(features[rows])
            losses[step] -= np.log(chances[np.arange(len(chances)), bands[rows]].clip(1e-12)).sum()
        if step and losses[step] > losses[step - 1]:
            break
    return losses
