"""KNN: a vote among the nearest past students."""

import numpy as np
import pandas as pd
from pydantic import PositiveInt

from forewarn.models.neighbours.vote import NeighbourVote, Weighting


class KNNClassifier(NeighbourVote):
    """A vote of the `k` nearest students, on standardised numbers. Another category is one SD away.

    `weighting` is how far columns count by their relevance to the band. Leave-one-out chooses
    both, unless they are given.
    """

    def __init__(self, k: PositiveInt | None = None, weighting: Weighting = "auto") -> None:
        self.k = k
        self.weighting = weighting

    def _profiles(self, students: pd.DataFrame) -> np.ndarray:
        return self.encoder_.profiles(students, unit=False)

    def _search(self, profiles: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
        from forewarn.models.neighbours.search import most_similar

        caps = np.where(self.encoder_.categorical, 1, np.inf).astype(np.float32)
        variables = np.ascontiguousarray(self.cases_.T)
        cases, _ = most_similar(profiles, variables, self.weights_, caps, np.float32(0), k)
        return cases, np.ones(cases.shape, dtype=np.float32)
