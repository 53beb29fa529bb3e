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
