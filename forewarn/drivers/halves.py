"""The outcome as a number, and the two halves: one ranks the factors, the other tests them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from forewarn.drivers.records import Target
from forewarn.rows import content_order
from forewarn.settings.data import Columns
from forewarn.settings.drivers import adjustable
from forewarn.tables.cohort import BAND, STUDENT
from forewarn.text import student_key

OUTCOME = "@outcome"
MOST_BLANKS = 0.05
"""With more leavers than this, those who have a score are too select a group to stand for all."""


@dataclass(frozen=True)
class Halves:
    """Tables with `OUTCOME`, in a random order that the files' own order has no part in.

    `ranking` and `matching` have one row a student and share none, and together they are
    `everyone`. `ranking` holds training students only. `train` and `test` keep all their rows.
    """

    target: Target
    train: pd.DataFrame
    test: pd.DataFrame
    ranking: pd.DataFrame
    matching: pd.DataFrame

    @property
    def everyone(self) -> pd.DataFrame:
        return pd.concat([self.ranking, self.matching], ignore_index=True)


def halve(
    train: pd.DataFrame, test: pd.DataFrame, columns: Columns, outcome: str, seed: int
) -> Halves:
    """`outcome` is the setting: auto, score or at_risk."""
    target = _target(pd.concat([train[columns.outcome], test[columns.outcome]]), outcome)
    rng = np.random.default_rng(seed)
    train, test = (_shuffled(side, columns, target, rng) for side in (train, test))
    learners, others = (
        side[~side[STUDENT].map(student_key).duplicated()] for side in (train, test)
    )
    half = (len(learners) + len(others)) // 2
    matching = pd.concat([learners[half:], others], ignore_index=True)
    matching = matching.iloc[rng.permutation(len(matching))]
    return Halves(target, train, test, learners[:half], matching)


def _target(values: pd.Series, outcome: str) -> Target:
    is_number = pd.api.types.is_numeric_dtype(values)
    fit = outcome == "auto" and is_number and values.isna().mean() <= MOST_BLANKS
    return Target(
        column=str(values.name), is_score=fit or outcome == "score", blanks=values.isna().sum()
    )


def _shuffled(
    side: pd.DataFrame, columns: Columns, target: Target, rng: np.random.Generator
) -> pd.DataFrame:
    values = side[target.column] if target.is_score else side[BAND] == 0
    known = side.assign(**{OUTCOME: values.astype(float)}).dropna(subset=OUTCOME)
    order = content_order(known[adjustable(columns)], known[OUTCOME].to_numpy())
    return known.iloc[rng.permutation(order)].reset_index(drop=True)
