"""What KNN and GRA share: a vote among similar past students."""

from abc import abstractmethod
from collections.abc import Sequence
from copy import copy
from typing import Literal, Self

import numpy as np
import pandas as pd

from forewarn.models.base import StudentClassifier, band_shares
from forewarn.models.description import Description, ranked
from forewarn.models.encoding import Encoder
from forewarn.models.relevance import relevance

Weighting = Literal["auto", "equal", "mild", "strong"]
POWERS = {"equal": 0.0, "mild": 0.5, "strong": 1.0}
"""A variable's weight is its relevance to this power."""
SIZES = (5, 9, 15, 25, 40, 60, 100)
MOST_TRIED = 2000
"""Students left out, one at a time, to choose k and the weighting."""
MOST_CASES = 20_000
"""Past students kept as cases. With all of them, time would grow as the square of the table."""
ROWS_AT_ONCE = 10_000


class NeighbourVote(StudentClassifier):
    """Chooses `k` and `weighting` by leave-one-out log loss, unless they are given."""

    k: int | None
    weighting: Weighting

    @abstractmethod
    def _profiles(self, students: pd.DataFrame) -> np.ndarray: ...

    @abstractmethod
    def _search(self, profiles: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
        """The `k` most similar cases of each profile, and the weight of each one's vote."""

    def _fit(self, students: pd.DataFrame, bands: np.ndarray) -> None:
        self.encoder_ = Encoder(students)
        self.shares_ = band_shares(bands)
        self._learn(students, bands)

    def _learn(self, students: pd.DataFrame, bands: np.ndarray) -> None:
        # The rows are already scrambled, so the first ones are a random sample.
        self.cases_, self.bands_ = self._profiles(students[:MOST_CASES]), bands[:MOST_CASES].copy()
        self.relevance_ = relevance(self.cases_, self.encoder_.categorical, self.bands_)
        others = len(self.bands_) - 1
        sizes = sorted({min(k, others) for k in ([self.k] if self.k else SIZES)})
        tried = np.arange(min(len(self.bands_), MOST_TRIED))
        losses = {}
        for weighting in POWERS if self.weighting == "auto" else [self.weighting]:
            self._weigh(weighting)
            cases, votes = self._search_others(self.cases_[tried], tried, sizes[-1])
            for k in sizes:
                probabilities = self.vote(cases[:, :k], votes[:, :k])
                losses[weighting, k] = -np.log(probabilities[tried, self.bands_[tried]]).mean()
        self.weighting_, self.k_ = min(losses, key=losses.__getitem__)
        self._weigh(self.weighting_)

    def _weigh(self, weighting: str) -> None:
        weights = self.relevance_ ** POWERS[weighting if self.relevance_.any() else "equal"]
        self.weights_ = (weights / weights.sum()).astype(np.float32)

    def _search_others(
        self, profiles: np.ndarray, rows: np.ndarray, k: int
    ) -> tuple[np.ndarray, np.ndarray]:
        cases, votes = self._search(profiles, k + 1)
        others = np.argsort(cases == rows[:, None], axis=1, kind="stable")[:, :k]
        return np.take_along_axis(cases, others, 1), np.take_along_axis(votes, others, 1)

    def vote(self, cases: np.ndarray, votes: np.ndarray) -> np.ndarray:
        """One more vote is split as all past students were, so that no band gets zero."""
        theirs = self.bands_[cases]
        tally = np.stack(
            [(votes * (theirs == band)).sum(1, dtype=float) for band in range(len(self.classes_))],
            1,
        )
        tally += self.shares_ * votes.mean(axis=1, keepdims=True)
        return tally / tally.sum(axis=1, keepdims=True)

    def similar(self, students: pd.DataFrame, k: int) -> tuple[np.ndarray, np.ndarray]:
        """Each student's `k` most similar cases, as positions in `bands_`, and their votes."""
        return self._search(self._profiles(students), k)

    def _probabilities(self, students: pd.DataFrame) -> np.ndarray:
        batches = _batches(self._profiles(students))
        return np.vstack([self.vote(*self._search(batch, self.k_)) for batch in batches])

    def held_out(self, students: pd.DataFrame) -> np.ndarray:
        """Probabilities for the rows last trained on, each by the other students alone."""
        profiles, batches = self._profiles(students), _batches(np.arange(len(students)))
        return np.vstack(
            [self.vote(*self._search_others(profiles[rows], rows, self.k_)) for rows in batches]
        )

    def specialised(
        self, students: pd.DataFrame, bands: np.ndarray, groups: Sequence[np.ndarray]
    ) -> list[Self]:
        """For each group of rows of the training table, a copy that knows only those."""
        copies = [copy(self) for _ in groups]
        for local, rows in zip(copies, groups, strict=True):
            local._learn(students.iloc[rows], bands[rows])
        return copies

    def describe(self) -> Description:
        owners = [*range(len(self.encoder_.names)), *self.encoder_.often_blank]
        return Description(
            chosen={"k": self.k_, "weighting": self.weighting_},
            ranking=ranked(self.encoder_.names, np.bincount(owners, self.relevance_)),
        )


def _batches(rows: np.ndarray) -> list[np.ndarray]:
    return np.array_split(rows, len(rows) // ROWS_AT_ONCE + 1)
