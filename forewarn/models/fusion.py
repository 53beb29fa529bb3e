"""Fusion (XAI-2, 3 and 4): GRA picks the training cases, and another model learns from them."""

import math
from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field, PositiveFloat
from sklearn.base import BaseEstimator

from forewarn.models.base import StudentClassifier, seeded
from forewarn.models.description import Description
from forewarn.models.encoding import Encoder
from forewarn.models.neighbours.gra import grey_coefficient
from forewarn.models.trees.decision_tree import TreeClassifier

Keep = Annotated[int, Field(ge=2)] | Annotated[float, Field(gt=0, le=1)]
"""A count of students, or a share of them."""


class FusionClassifier(StudentClassifier):
    """Trains `estimator` on the students most typical of their own band (Chou 2023).

    Each student is graded against their band's mean profile (its commonest level, for a
    category), with the distinguishing coefficient `rho`. `keep` is a count or a share, and the
    bands keep their proportions. The default `estimator` is a `TreeClassifier`.
    """

    def __init__(
        self,
        estimator: BaseEstimator | None = None,
        keep: Keep = 0.69,
        rho: PositiveFloat = 0.5,
        random_state: int | None = None,
    ) -> None:
        self.estimator = estimator
        self.keep = keep
        self.rho = rho
        self.random_state = random_state

    def _fit(self, students: pd.DataFrame, bands: np.ndarray) -> None:
        encoder = Encoder(students)
        profiles = encoder.profiles(students, unit=True)
        share = self.keep if self.keep <= 1 else self.keep / len(bands)
        kept: list[int] = []
        for band in range(len(self.classes_)):
            rows = np.flatnonzero(bands == band)
            typical = profiles[rows].mean(axis=0)
            for variable in np.flatnonzero(encoder.categorical):
                typical[variable] = np.bincount(profiles[rows, variable].astype(int)).argmax()
            grades = grey_coefficient(np.abs(profiles[rows] - typical), self.rho).mean(axis=1)
            count = max(1, math.floor(share * len(rows) + 0.5))
            kept.extend(rows[np.argsort(-grades, kind="stable")[:count]])
        self.kept_ = len(kept)
        learner = TreeClassifier() if self.estimator is None else self.estimator
        self.estimator_ = seeded(learner, self.random_state).fit(students.iloc[kept], bands[kept])

    def _probabilities(self, students: pd.DataFrame) -> np.ndarray:
        return self.estimator_.predict_proba(students)

    def describe(self) -> Description:
        return Description(chosen={"keep": self.keep, "students kept": self.kept_})
