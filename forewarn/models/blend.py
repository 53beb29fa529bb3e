"""The blend, and the calibrated form of any single model."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field
from sklearn.base import BaseEstimator

from forewarn.models.base import StudentClassifier, generator, seeded
from forewarn.models.calibration import Pool
from forewarn.models.description import Description
from forewarn.models.folds import out_of_fold
from forewarn.rows import deal_folds


class BlendClassifier(StudentClassifier):
    """Calibrated probabilities from one or more `estimators`.

    `pool` holds their weights. Without one, it is learnt from five-fold out-of-fold predictions.
    """

    def __init__(
        self,
        estimators: Annotated[Sequence[BaseEstimator], Field(min_length=1)],
        pool: Pool | None = None,
        random_state: int | None = None,
    ) -> None:
        self.estimators = estimators
        self.pool = pool
        self.random_state = random_state

    def _fit(self, students: pd.DataFrame, bands: np.ndarray) -> None:
        members = [seeded(estimator, self.random_state) for estimator in self.estimators]
        if self.pool is None:
            folds = deal_folds(bands, 5, generator(self.random_state))[None]
            held_out = [out_of_fold(member, students, bands, folds)[0] for member in members]
        self.pool_ = self.pool or Pool.fit(np.array(held_out), bands)
        self.estimators_ = [member.fit(students, bands) for member in members]

    def _probabilities(self, students: pd.DataFrame) -> np.ndarray:
        members = [member.predict_proba(students) for member in self.estimators_]
        return self.pool_.apply(np.array(members))

    def describe(self) -> Description:
        """A single model's own description. Several have none in common."""
        only, *others = self.estimators_
        return Description() if others or not hasattr(only, "describe") else only.describe()
