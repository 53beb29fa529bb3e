"""A random forest."""

from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field, PositiveInt
from sklearn.ensemble import RandomForestClassifier

from forewarn.models.base import StudentClassifier, band_shares
from forewarn.models.description import Description, ranked
from forewarn.models.encoding import Encoder

MOST_DRAWN = 4000
"""Students drawn for each tree. It bounds the forest's time and size on large tables."""


class ForestClassifier(StudentClassifier):
    """Breiman's (2001) forest. `column_share` of the encoded columns compete for each split."""

    def __init__(
        self,
        trees: PositiveInt = 200,
        min_leaf: PositiveInt = 3,
        column_share: Annotated[float, Field(gt=0, le=1)] = 0.25,
        random_state: int | None = None,
    ) -> None:
        self.trees = trees
        self.min_leaf = min_leaf
        self.column_share = column_share
        self.random_state = random_state

    def _fit(self, students: pd.DataFrame, bands: np.ndarray) -> None:
        self.encoder_ = Encoder(students)
        self.shares_ = band_shares(bands)
        self.forest_ = RandomForestClassifier(
            self.trees,
            criterion="entropy",
            min_samples_leaf=self.min_leaf,
            max_features=float(self.column_share),
            max_samples=min(len(bands), MOST_DRAWN),
            random_state=self.random_state,
        ).fit(self.encoder_.indicators(students), bands)

    def _probabilities(self, students: pd.DataFrame) -> np.ndarray:
        votes = self.forest_.predict_proba(self.encoder_.indicators(students)) * self.trees
        # One more tree votes as all past students went, so that no band gets zero.
        return (votes + self.shares_) / (self.trees + 1)

    def describe(self) -> Description:
        owners = [feature.column for feature in self.encoder_.features]
        importances = np.bincount(owners, self.forest_.feature_importances_)
        return Description(ranking=ranked(self.encoder_.names, importances))
