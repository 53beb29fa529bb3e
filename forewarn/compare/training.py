"""Trains one candidate under the study's folds."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from pydantic import BaseModel

from forewarn.compare.metrics import log_losses
from forewarn.models.base import StudentClassifier
from forewarn.models.description import Description


class Trial(BaseModel):
    """How one variant of a candidate did out of fold."""

    chosen: dict[str, float | str]
    log_loss: float
    accuracy: float


class Training(BaseModel):
    """`description` is that of the trial with the lowest log loss."""

    description: Description
    trials: list[Trial]


@dataclass(frozen=True)
class Candidate:
    model: StudentClassifier
    out_of_fold: np.ndarray
    training: Training


def train_candidate(
    variants: Sequence[StudentClassifier],
    students: pd.DataFrame,
    bands: np.ndarray,
    folds: np.ndarray,
) -> Candidate:
    """The variant with the lowest out-of-fold log loss, fitted on all of `students`."""
    predictions = [variant.fit_across(students, bands, folds) for variant in variants]
    trials = [
        Trial(
            chosen=variant.describe().chosen,
            log_loss=np.mean([log_losses(bands, repeat) for repeat in predicted]),
            accuracy=np.mean(predicted.argmax(axis=-1) == bands),
        )
        for variant, predicted in zip(variants, predictions, strict=True)
    ]
    best = int(np.argmin([trial.log_loss for trial in trials]))
    training = Training(description=variants[best].describe(), trials=trials)
    return Candidate(variants[best], predictions[best], training)
