"""ATM: a model that learns from synthetic students alone (Chou 2023)."""

from typing import Any

import numpy as np
import pandas as pd

from forewarn.models.base import StudentClassifier, seeded
from forewarn.models.description import Description
from forewarn.synthesis.sizes import pick_rows, rows_needed


class SyntheticTrainedClassifier(StudentClassifier):
    """Fits `generator` on the real students, and `estimator` on a sample from it.

    `size` is a multiple of the real rows, such as "3x", or "balanced". The fitted generator
    holds real values, so it is not kept.
    """

    def __init__(
        self, estimator: Any, generator: Any, size: str = "3x", random_state: int | None = None
    ) -> None:
        self.estimator = estimator
        self.generator = generator
        self.size = size
        self.random_state = random_state

    def _fit(self, students: pd.DataFrame, bands: np.ndarray) -> None:
        needed = rows_needed([self.size], len(students))
        generator = seeded(self.generator, self.random_state)
        generator.fit(students, bands)
        synthetic, synthetic_bands = generator.sample(needed)
        rows = pick_rows(synthetic_bands, len(students), self.size)
        self.estimator_ = seeded(self.estimator, self.random_state)
        self.estimator_.fit(synthetic.iloc[rows], synthetic_bands[rows])

    def _probabilities(self, students: pd.DataFrame) -> np.ndarray:
        return self.estimator_.predict_proba(students)

    def describe(self) -> Description:
        """The estimator's choices and ranking. Its rules are left out: ten synthetic students
        in a leaf can stand for two real ones."""
        if not isinstance(self.estimator_, StudentClassifier):
            return Description()
        return self.estimator_.describe().model_copy(update={"rules": []})
