"""A random forest."""

import math
from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field, PositiveInt

from forewarn.models.base import StudentClassifier, band_shares, generator
from forewarn.models.description import Description, ranked
from forewarn.models.encoding import Encoder
from forewarn.models.trees.cart import Grower
from forewarn.models.trees.scoring import Grove

DRAWN = 0.5
"""The share of students drawn for each tree. Halves vary as bootstrap samples do."""
MOST_DRAWN = 4000
"""It bounds the forest's time and size on large tables."""
BINS = 32


class ForestClassifier(StudentClassifier):
    """Breiman's (2001) forest, on half-samples (Friedman and Hall 2007).

    It has `trees` trees, with `min_leaf` students or more in a leaf. `column_share` of the encoded
    columns compete for each split.
    """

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
        rng = generator(self.random_state)
        grower = Grower(self.encoder_.indicators(students), bands, BINS)
        drawn = min(math.ceil(DRAWN * len(bands)), MOST_DRAWN)
        trees = [
            grower.grow(
                rng.choice(len(bands), drawn, replace=False, shuffle=False),
                rng,
                min_leaf=self.min_leaf,
                column_share=self.column_share,
                entropy=True,
            )
            for _ in range(self.trees)
        ]
        shares = [tree.counts / tree.counts.sum(axis=1, keepdims=True) for tree in trees]
        self.grove_ = Grove(trees, shares)
        gains = [tree.importances(len(self.encoder_.features)) for tree in trees]
        self.gains_ = np.sum(gains, axis=0)

    def _probabilities(self, students: pd.DataFrame) -> np.ndarray:
        # One more tree votes as all past students went, so that no band gets zero.
        votes = self.grove_.total(self.encoder_.indicators(students)) + self.shares_
        return votes / votes.sum(axis=1, keepdims=True)

    def describe(self) -> Description:
        return Description(
            ranking=ranked(self.encoder_.names, self.encoder_.by_column(self.gains_))
        )
