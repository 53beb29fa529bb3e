"""Ridge regression with the penalty that leave-one-out error chooses."""

from dataclasses import dataclass

import numpy as np

PENALTIES = np.logspace(-1, 5, 13)


@dataclass(frozen=True)
class Ridge:
    """`misses` are leave-one-out residuals. `inverse` is of the penalised Gram matrix."""

    coefficients: np.ndarray
    misses: np.ndarray
    inverse: np.ndarray


def ridge(design: np.ndarray, outcome: np.ndarray, group_size: int) -> Ridge:
    """Both are centred already, within groups of `group_size` rows.

    scikit-learn's RidgeCV allows for one mean only. Given two, and as many columns as rows, its
    leave-one-out error sinks to zero with the penalty, and it interpolates.
    """
    spreads, axes = np.linalg.eigh(design.T @ design)
    turned = design @ axes
    shrunk = 1 / (spreads.clip(0)[:, None] + PENALTIES)
    solutions = (outcome @ turned)[:, None] * shrunk
    leverage = 1 / group_size + turned**2 @ shrunk
    misses = (outcome[:, None] - turned @ solutions) / (1 - leverage)
    best = (misses**2).sum(axis=0).argmin()
    return Ridge(axes @ solutions[:, best], misses[:, best], axes * shrunk[:, best] @ axes.T)
