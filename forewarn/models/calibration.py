"""Combines models' probabilities into calibrated ones, learning from out-of-fold predictions."""

from typing import Self

import numpy as np
from pydantic import BaseModel
from scipy.optimize import minimize
from scipy.special import log_softmax

FLOOR = 1e-6
EVENNESS = 40.0
"""Precision of the prior that holds weights together. On a small class it keeps a blend near the
plain mean, which beats weights fitted to noise; thousands of students outweigh it."""
FAITH = 10.0
"""Precision of the prior that the models are calibrated already."""


class Pool(BaseModel):
    """softmax(Σ weight * log p + offset). With one model it is a temperature and band offsets."""

    weights: list[float]
    offsets: list[float]

    @classmethod
    def fit(cls, probabilities: np.ndarray, bands: np.ndarray, repeats: int = 1) -> Self:
        """`probabilities` is (models, students, bands), with each student there `repeats` times."""
        # Sums over a few bands are far faster with the students on the last axis.
        logs = np.ascontiguousarray(np.log(probabilities.clip(FLOOR)).swapaxes(1, 2))
        models, n_bands, _ = logs.shape
        truth = np.arange(n_bands)[:, None] == bands

        def loss(guess: np.ndarray) -> tuple[float, np.ndarray]:
            weights, offsets = guess[:models], guess[models:]
            pooled = log_softmax(np.tensordot(weights, logs, 1) + offsets[:, None], axis=0)
            errors = (np.exp(pooled) - truth) / repeats
            uneven, excess = weights - weights.mean(), weights.sum() - 1
            prior = EVENNESS * uneven @ uneven + FAITH * (excess**2 + offsets @ offsets)
            by_weight = np.tensordot(logs, errors, 2) + EVENNESS * uneven + FAITH * excess
            slope = np.concatenate([by_weight, errors.sum(axis=1) + FAITH * offsets])
            return prior / 2 - (pooled * truth).sum() / repeats, slope

        start = np.concatenate([np.full(models, 1 / models), np.zeros(n_bands)])
        # A model alone keeps a little weight even when useless, so that it still ranks students.
        bounds = [(0.05 if models == 1 else 0, None)] * models + [(None, None)] * n_bands
        best = minimize(loss, start, jac=True, bounds=bounds, method="L-BFGS-B").x
        return cls(weights=best[:models].tolist(), offsets=best[models:].tolist())

    def apply(self, probabilities: np.ndarray) -> np.ndarray:
        logs = np.log(probabilities.clip(FLOOR))
        pooled = sum(weight * log for weight, log in zip(self.weights, logs, strict=True))
        return np.exp(log_softmax(pooled + np.array(self.offsets), axis=-1))
