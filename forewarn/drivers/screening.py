"""Narrows a wide table to the columns that a model of the score is given."""

import warnings

import numpy as np
import pandas as pd
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import orthogonal_mp

from forewarn.models.encoding import Encoder

MOST_COLUMNS = 40
"""It bounds the cost of every fit and explainer, which grows with the columns or their square."""
MOST_ROWS = 4000


def screened(students: pd.DataFrame, scores: np.ndarray) -> list[str]:
    """All the columns, or the `MOST_COLUMNS` that tell most about these rows' scores.

    Up to half are picked in turn for what they add, by orthogonal matching pursuit, so that a
    crowd of like columns cannot shut out a weaker one. The rest are the most correlated. It reads
    the scores, so give it training rows only.
    """
    if students.shape[1] <= MOST_COLUMNS:
        return list(students.columns)
    students, scores = students[:MOST_ROWS], scores[:MOST_ROWS]
    encoder = Encoder(students)
    matrix = encoder.standardised(students).astype(float)
    matrix -= matrix.mean(axis=0)
    matrix /= np.linalg.norm(matrix, axis=0).clip(1e-9)
    centred = scores - scores.mean()
    with warnings.catch_warnings():
        # It stops early if nothing is left to add.
        warnings.simplefilter("ignore", ConvergenceWarning)
        added = orthogonal_mp(matrix, centred, n_nonzero_coefs=MOST_COLUMNS // 2) != 0
    best_first = np.lexsort((-np.abs(centred @ matrix), ~added))
    owners = np.array(encoder.owners)
    return list(students.columns[np.sort(pd.unique(owners[best_first])[:MOST_COLUMNS])])
