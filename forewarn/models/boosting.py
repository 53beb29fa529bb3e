"""Gradient-boosted trees, by XGBoost."""

from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field, PositiveInt

from forewarn.models.base import StudentClassifier, deal_folds, generator
from forewarn.models.description import Description
from forewarn.models.encoding import Encoder

FOLDS = 4
ROUNDS_PER_CHECK = 10
PATIENCE = 3


class BoostingClassifier(StudentClassifier):
    """XGBoost (Chen and Guestrin 2016): the mean of one booster per fold.

    All stop at the round where their pooled held-out loss is lowest. Without a `depth`, trees
    grow deeper as the table grows: 2 levels for 200 students, 5 for 20,000.
    """

    def __init__(
        self,
        depth: PositiveInt | None = None,
        learning_rate: Annotated[float, Field(gt=0, le=1)] = 0.06,
        max_rounds: PositiveInt = 1000,
        random_state: int | None = None,
    ) -> None:
        self.depth = depth
        self.learning_rate = learning_rate
        self.max_rounds = max_rounds
        self.random_state = random_state

    def _fit(self, students: pd.DataFrame, bands: np.ndarray) -> None:
        import xgboost

        rng = generator(self.random_state)
        self.encoder_ = Encoder(students)
        features = self.encoder_.indicators(students)
        self.depth_ = self.depth or int(np.clip(round(1.5 * np.log10(len(bands)) - 1.3), 2, 6))
        options: dict[str, float | str] = {
            "max_depth": self.depth_,
            "eta": self.learning_rate,
            "subsample": 0.7,
            "colsample_bynode": 0.4,
            "lambda": 3,
            "min_child_weight": max(0.5, len(bands) / 2000),
            "max_bin": 64,
            "nthread": 1,
        }
        if len(self.classes_) == 2:
            options |= {"objective": "binary:logistic", "eval_metric": "logloss"}
        else:
            options |= {"objective": "multi:softprob", "num_class": len(self.classes_)}
        folds = deal_folds(bands, FOLDS, rng)
        runs = []
        for fold in np.unique(folds):
            learnt, held = (
                xgboost.DMatrix(features[rows], bands[rows], nthread=1)
                for rows in (folds != fold, folds == fold)
            )
            seed = {"seed": int(rng.integers(2**31)), "seed_per_iteration": True}
            runs.append((xgboost.Booster(options | seed, [learnt, held]), learnt, held))
        losses: list[float] = []
        for first in range(0, self.max_rounds, ROUNDS_PER_CHECK):
            for booster, learnt, _ in runs:
                for done in range(first, first + ROUNDS_PER_CHECK):
                    booster.update(learnt, done)
            losses.append(sum(float(run.eval(held).rpartition(":")[2]) for run, _, held in runs))
            if len(losses) - np.argmin(losses) > PATIENCE:
                break
        self.rounds_ = (int(np.argmin(losses)) + 1) * ROUNDS_PER_CHECK
        self.boosters_ = [booster[: self.rounds_] for booster, _, _ in runs]

    def _probabilities(self, students: pd.DataFrame) -> np.ndarray:
        features = self.encoder_.indicators(students)
        mean = np.mean([run.inplace_predict(features) for run in self.boosters_], 0, dtype=float)
        chances = np.column_stack([1 - mean, mean]) if mean.ndim == 1 else mean
        return chances / chances.sum(axis=1, keepdims=True)

    def describe(self) -> Description:
        return Description(chosen={"depth": self.depth_, "rounds": self.rounds_})
