"""Safeguards: a second opinion from similar past students (Chou 2023)."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import clone

from forewarn.labels import position_at_risk
from forewarn.models.base import StudentClassifier, Students
from forewarn.models.neighbours.gra import GRAClassifier, grey_coefficient
from forewarn.models.neighbours.knn import KNNClassifier
from forewarn.models.neighbours.vote import NeighbourVote
from forewarn.text import student_key

EVIDENCE = 5


class KNNGRAClassifier(KNNClassifier):
    """The `k` nearest neighbours, each voting with its grey relational grade.

    `weighting` is as in `KNNClassifier`.
    """

    def _search(self, profiles: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
        cases, _ = super()._search(profiles, k)
        return cases, _grades(self, profiles, cases)


def _grades(knn: NeighbourVote, profiles: np.ndarray, cases: np.ndarray) -> np.ndarray:
    """The grey relational grade of each of the `cases` that `knn` found for `profiles`."""
    variables = np.ascontiguousarray(knn.cases_.T)
    spans = np.where(knn.encoder_.categorical, 1, np.ptp(variables, axis=1).clip(1e-9))
    grades = np.zeros(cases.shape, dtype=np.float32)
    for variable in np.flatnonzero(knn.weights_):
        apart = np.abs(variables[variable].take(cases) - profiles[:, [variable]])
        grades += knn.weights_[variable] * grey_coefficient(apart / spans[variable])
    return grades


@dataclass(frozen=True)
class Opinion:
    """One safeguard's view of each student."""

    risk: np.ndarray
    """The probability of the band at risk."""
    at_risk: np.ndarray
    """Whether that is the likeliest band."""
    above_average: np.ndarray
    similar: np.ndarray
    """The bands of the five most similar past students, the most similar first."""
    cases: np.ndarray
    """Those five, as rows of `SafeguardClassifier.past_students`."""


class SafeguardClassifier(StudentClassifier):
    """`knn`, `gra` and KNN-GRA side by side. Its own probabilities are their mean.

    `review` gives each one's opinion of the class `at_risk`, with the most similar past students.
    By default that class is True, or else 0.
    """

    def __init__(
        self,
        knn: KNNClassifier | None = None,
        gra: GRAClassifier | None = None,
        at_risk: Hashable | None = None,
    ) -> None:
        self.knn = knn
        self.gra = gra
        self.at_risk = at_risk

    def fit(self, X: Students, y: ArrayLike, ids: ArrayLike | None = None) -> Self:
        """With `ids`, `review` can keep each student's own earlier attempts out of the vote."""
        students, bands, order = self._ordered(X, y)
        self._fit(students, bands)
        self.ids_ = None if ids is None else _keys(ids)[order]
        return self

    def _fit(self, students: pd.DataFrame, bands: np.ndarray) -> None:
        self.knn_: NeighbourVote = clone(self.knn or KNNClassifier()).fit(students, bands)
        self.gra_: NeighbourVote = clone(self.gra or GRAClassifier()).fit(students, bands)
        self.cells_ = {name: cells.to_numpy(copy=True) for name, cells in students.items()}

    def past_students(self) -> pd.DataFrame:
        """The predictors of the students learnt from."""
        return pd.DataFrame(self.cells_)

    def _probabilities(self, students: pd.DataFrame) -> np.ndarray:
        chances = [
            guard.vote(cases[:, : guard.k_], votes[:, : guard.k_])
            for _, guard, cases, votes in self._similar(students, 0)
        ]
        return np.mean(chances, axis=0)

    def _similar(
        self, students: pd.DataFrame, spare: int
    ) -> Iterator[tuple[str, NeighbourVote, np.ndarray, np.ndarray]]:
        """Each safeguard's cases and their votes. KNN and KNN-GRA share one search."""
        nearest, graded = (
            guard.similar(students, min(max(guard.k_, EVIDENCE) + spare, len(guard.bands_)))
            for guard in (self.knn_, self.gra_)
        )
        yield "KNN", self.knn_, *nearest
        yield "GRA", self.gra_, *graded
        grades = _grades(self.knn_, self.knn_._profiles(students), nearest[0])
        yield "KNN-GRA", self.knn_, nearest[0], grades

    def review(self, X: Students, ids: ArrayLike | None = None) -> dict[str, Opinion]:
        students = self._table(X, reset=False)
        remedy = "Name it, as in SafeguardClassifier(at_risk=...)."
        band = position_at_risk(self.classes_, self.at_risk, remedy)
        own, attempts = None, 0
        if ids is not None and self.ids_ is not None:
            own = _keys(ids)
            repeats = np.unique_counts(self.ids_[np.isin(self.ids_, own)]).counts
            attempts = int(repeats.max(initial=0))
        opinions = {}
        for name, guard, cases, votes in self._similar(students, attempts):
            if own is not None and self.ids_ is not None:
                others = np.argsort(self.ids_[cases] == own[:, None], axis=1, kind="stable")
                others = others[:, : cases.shape[1] - attempts]
                cases, votes = (np.take_along_axis(part, others, 1) for part in (cases, votes))
            chances = guard.vote(cases[:, : guard.k_], votes[:, : guard.k_])
            opinions[name] = Opinion(
                risk=chances[:, band],
                at_risk=chances.argmax(axis=1) == band,
                above_average=chances[:, band] > guard.shares_[band],
                similar=guard.bands_[cases[:, :EVIDENCE]],
                cases=cases[:, :EVIDENCE].copy(),
            )
        return opinions


def _keys(ids: ArrayLike) -> np.ndarray:
    """Numbers that are equal for one student's ids."""
    spelt = pd.Series(np.asarray(ids)).astype(str).map(student_key)
    return pd.util.hash_pandas_object(spelt, index=False).to_numpy()
