"""Out-of-fold predictions: the only evidence on which a model is chosen."""

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, clone


def out_of_fold(
    estimator: BaseEstimator, students: pd.DataFrame, bands: np.ndarray, folds: np.ndarray
) -> np.ndarray:
    """Probabilities shaped (repeats, students, bands), given each student's fold in each repeat."""
    probabilities = np.zeros((*folds.shape, bands.max() + 1))
    for repeat, assigned in enumerate(folds):
        for fold in np.unique(assigned):
            held, seen = np.flatnonzero(assigned == fold), np.unique(bands[assigned != fold])
            chances = np.ones((len(held), 1))
            if len(seen) > 1:
                model = clone(estimator).fit(students[assigned != fold], bands[assigned != fold])
                chances = model.predict_proba(students.iloc[held])
            probabilities[repeat][np.ix_(held, seen)] = chances
    return probabilities


class Trials:
    """Held-out probabilities under each setting tried, such as a penalty or a number of rounds.

    Each fold keeps those of the setting that is best for the other folds, so that no student's
    own outcome picks the setting that they are judged under.
    """

    def __init__(self, bands: np.ndarray, folds: np.ndarray) -> None:
        self.bands, self.folds = bands, np.unique(folds, return_inverse=True)[1]
        self.losses: list[float] = []
        self.held_out = np.empty((len(bands), bands.max() + 1))
        self._lowest = np.full(self.folds.max() + 1, np.inf)

    def add(self, probabilities: np.ndarray) -> None:
        given = probabilities[np.arange(len(self.bands)), self.bands]
        by_fold = np.bincount(self.folds, -np.log(given.clip(1e-12)))
        elsewhere = by_fold.sum() - by_fold
        rows = (elsewhere < self._lowest)[self.folds]
        self.held_out[rows] = probabilities[rows]
        self._lowest = np.minimum(self._lowest, elsewhere)
        self.losses.append(float(by_fold.sum()))

    @property
    def best(self) -> int:
        return int(np.argmin(self.losses))
