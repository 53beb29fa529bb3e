"""GRA: grey relational analysis (Deng 1982), as a classifier."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from pydantic import PositiveFloat, PositiveInt

from forewarn.models.neighbours.vote import NeighbourVote, Weighting


def grey_coefficient(difference: np.ndarray, rho: float = 0.5) -> np.ndarray:
    """1 for no difference, falling to rho / (1 + rho) for a variable's whole range."""
    return rho / (np.minimum(difference, 1) + rho)


def top_grades(
    profiles: ArrayLike,
    cases: ArrayLike,
    k: int,
    weights: ArrayLike | None = None,
    rho: float = 0.5,
) -> tuple[np.ndarray, np.ndarray]:
    """The `k` cases with the highest grey relational grade against each profile, and the grades.

    Variables lie between 0 and 1, or are category codes, which differ by 0 or 1. The coefficient
    of a difference d is rho / (d + rho), and the grade is their weighted mean. The range of d is
    fixed, not taken from the batch, so a grade never depends on who else is graded.

    >>> cases, grades = top_grades([[0.4, 0.25, 0.8]], [[0, 0, 1], [0.5, 0.25, 1], [1, 1, 0]], k=2)
    >>> cases.tolist(), [round(grade, 4) for grade in grades[0].tolist()]
    ([[1, 0]], [0.8492, 0.6455])
    """
    from forewarn.models.neighbours.search import most_similar

    variables = np.ascontiguousarray(np.transpose(cases), dtype=np.float32)
    ones = np.ones(len(variables), dtype=np.float32)
    shares = ones if weights is None else np.asarray(weights, dtype=np.float32)
    graded = np.ascontiguousarray(profiles, dtype=np.float32)
    return most_similar(graded, variables, shares / shares.sum(), ones, np.float32(rho), k)


class GRAClassifier(NeighbourVote):
    """A grade-weighted vote of the `k` past students with the highest grey relational grade.

    `rho` is the distinguishing coefficient, and `weighting` is as in `KNNClassifier`.
    """

    def __init__(
        self, k: PositiveInt | None = None, weighting: Weighting = "auto", rho: PositiveFloat = 0.5
    ) -> None:
        self.k = k
        self.weighting = weighting
        self.rho = rho

    def _profiles(self, students: pd.DataFrame) -> np.ndarray:
        return self.encoder_.profiles(students, unit=True)

    def _search(self, profiles: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
        return top_grades(profiles, self.cases_, k, self.weights_, self.rho)
