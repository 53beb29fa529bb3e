"""Gradient-boosted trees, by XGBoost."""

import json
from typing import Annotated, Any

import numpy as np
import pandas as pd
from pydantic import Field, PositiveInt
from scipy.special import softmax

from forewarn.models.base import StudentClassifier, generator
from forewarn.models.description import Description
from forewarn.models.encoding import Encoder
from forewarn.models.folds import Trials
from forewarn.models.trees.scoring import Grove, Splits
from forewarn.rows import deal_folds

FOLDS = 4
ROUNDS_PER_CHECK = 10
PATIENCE = 3
SMALLEST_GAIN = 5e-4
"""In log loss, over PATIENCE checks. On a large table it creeps down for hundreds of rounds."""


class BoostingClassifier(StudentClassifier):
    """XGBoost (Chen and Guestrin 2016): the mean of one booster per fold.

    All learn at `learning_rate`, and stop at the round, up to `max_rounds`, where their pooled
    held-out loss is lowest. Without a `depth`, trees grow deeper as the table grows: 2 levels for
    200 students, 5 for 20,000.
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
        self._boost(students, bands, deal_folds(bands, FOLDS, generator(self.random_state)))

    def _fit_across(
        self, students: pd.DataFrame, bands: np.ndarray, folds: np.ndarray
    ) -> np.ndarray:
        return np.array([self._boost(students, bands, repeat) for repeat in folds])

    def _boost(self, students: pd.DataFrame, bands: np.ndarray, folds: np.ndarray) -> np.ndarray:
        """Fits one booster per fold, and returns each one's probabilities for its own fold."""
        import xgboost

        rng = generator(self.random_state)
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
            options |= {"objective": "binary:logistic"}
        else:
            options |= {"objective": "multi:softprob", "num_class": len(self.classes_)}
        self.encoders_, runs = [], []
        for fold in np.unique(folds):
            self.encoders_.append(Encoder(students[folds != fold]))
            features = self.encoders_[-1].indicators(students)
            learnt, held = (
                xgboost.DMatrix(features[rows], bands[rows], nthread=1)
                for rows in (folds != fold, folds == fold)
            )
            seed = {"seed": int(rng.integers(2**31)), "seed_per_iteration": True}
            runs.append((xgboost.Booster(options | seed, [learnt, held]), learnt, held))
        trials, places = Trials(bands, folds), np.argsort(np.argsort(folds, kind="stable"))
        for first in range(0, self.max_rounds, ROUNDS_PER_CHECK):
            for booster, learnt, _ in runs:
                for done in range(first, first + ROUNDS_PER_CHECK):
                    booster.update(learnt, done)
            margins = [run.predict(held, output_margin=True) for run, _, held in runs]
            trials.add(_chances(np.concatenate(margins))[places])
            earlier = min(trials.losses[:-PATIENCE], default=np.inf)
            if earlier - min(trials.losses) < SMALLEST_GAIN * len(bands):
                break
        self.rounds_ = (trials.best + 1) * ROUNDS_PER_CHECK
        self.groves_ = [_grove(booster[: self.rounds_]) for booster, _, _ in runs]
        return trials.held_out

    def _probabilities(self, students: pd.DataFrame) -> np.ndarray:
        members = zip(self.groves_, self.encoders_, strict=True)
        margins = [grove.total(encoder.indicators(students)) for grove, encoder in members]
        return np.mean([_chances(own) for own in margins], axis=0)

    def describe(self) -> Description:
        return Description(chosen={"depth": self.depth_, "rounds": self.rounds_})


def _chances(margins: np.ndarray) -> np.ndarray:
    """Two bands share one margin, which favours the second."""
    by_band = np.ascontiguousarray(np.atleast_2d(margins.T), dtype=float)
    return softmax(np.vstack([0 * by_band, by_band]) if len(by_band) == 1 else by_band, axis=0).T


def _grove(booster: Any) -> Grove:
    """The booster's margins, in a form that scores faster and without XGBoost."""
    model = json.loads(booster.save_raw("json"))["learner"]["gradient_booster"]["model"]
    outputs = np.eye(max(model["tree_info"]) + 1)
    trees, values = [], []
    for tree, output in zip(model["trees"], model["tree_info"], strict=True):
        # A leaf's condition is its value. At a split, a number equal to the condition goes right.
        conditions = np.array(tree["split_conditions"], dtype=np.float32)
        left, feature, blanks_left = (
            np.array(tree[part]) for part in ("left_children", "split_indices", "default_left")
        )
        trees.append(Splits(left, feature, np.nextafter(conditions, -np.inf), blanks_left))
        values.append(conditions[:, None] * outputs[output])
    anyone = np.zeros((1, booster.num_features()), dtype=np.float32)
    intercept = booster.inplace_predict(anyone, predict_type="margin") - Grove(trees, values).total(
        anyone
    )
    return Grove(trees, [values[0] + intercept, *values[1:]])
