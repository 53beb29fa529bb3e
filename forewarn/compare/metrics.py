"""How well one model's probabilities fit the true bands, with bootstrap intervals.

Drawing students with replacement is the same as drawing, from a multinomial, how many fall in
each cell of whatever table a metric is computed from. The bootstrap draws those counts, so its
cost does not grow with the number of students.
"""

import numpy as np
from numpy.typing import ArrayLike
from pydantic import BaseModel

from forewarn.errors import InputError

CONFIDENCE = 0.95

LEAST_PROBABILITY = 1e-15
"""A model that ruled out the true band loses 34.5 for that student, not infinity."""

MOST_CELLS = 500
"""Past this many distinct risks or losses, the bootstrap pools neighbouring ones."""


class Estimate(BaseModel, frozen=True):
    """A figure on the students at hand, and its 95% percentile interval."""

    value: float
    low: float
    high: float


class Scores(BaseModel, frozen=True):
    """One model's figures. Lists run over the bands, and `confusion[true][predicted]` counts.

    Precision is None for a band never predicted, and recall for a band with no students.
    Sensitivity and specificity are means over the bands that have students.
    """

    accuracy: Estimate
    kappa: Estimate
    sensitivity: Estimate
    specificity: Estimate
    auc: Estimate
    log_loss: Estimate
    precision: list[float | None]
    recall: list[float | None]
    confusion: list[list[int]]


def log_losses(bands: ArrayLike, probabilities: ArrayLike) -> np.ndarray:
    """Minus the logarithm of the probability given to each student's true band."""
    bands, probabilities = _checked(bands, probabilities)
    given = probabilities[np.arange(len(bands)), bands]
    return np.abs(np.log(given.clip(LEAST_PROBABILITY, 1)))


def at_risk_auc(bands: ArrayLike, risk: ArrayLike) -> float:
    """The chance that a student of band 0 has a higher risk than another. Ties count half.

    >>> at_risk_auc([0, 0, 1, 2], [0.9, 0.4, 0.4, 0.1])
    0.875
    """
    return float(_auc(_count_by_risk(_codes(bands), np.asarray(risk))))


def score_model(
    bands: ArrayLike, probabilities: ArrayLike, *, resamples: int = 1000, seed: int = 0
) -> Scores:
    """Score one row of probabilities per student, the likeliest band being the prediction.

    Refuses students of whom none or all are at risk, since AUC and kappa then mean nothing.
    """
    bands, probabilities = _checked(bands, probabilities)
    by_risk = _count_by_risk(bands, probabilities[:, 0])
    k = probabilities.shape[1]
    cells = k * bands + probabilities.argmax(axis=1)
    confusion = np.bincount(cells, minlength=k * k).reshape(k, k)
    rng = np.random.default_rng(seed)
    confusions = _resample(confusion, resamples, rng)
    return Scores(
        accuracy=_estimate(_accuracy(confusion), _accuracy(confusions)),
        kappa=_estimate(_kappa(confusion), _kappa(confusions)),
        sensitivity=_estimate(_sensitivity(confusion), _sensitivity(confusions)),
        specificity=_estimate(_specificity(confusion), _specificity(confusions)),
        auc=_estimate_auc(by_risk, resamples, rng),
        log_loss=_estimate_mean(log_losses(bands, probabilities), resamples, rng),
        precision=_listed(_ratio(confusion.diagonal(), confusion.sum(axis=0))),
        recall=_listed(_ratio(confusion.diagonal(), confusion.sum(axis=1))),
        confusion=confusion.tolist(),
    )


def _codes(bands: ArrayLike) -> np.ndarray:
    try:
        return np.asarray(bands, dtype=np.intp)
    except ValueError:
        raise ValueError("Bands must be codes from 0, where 0 is at risk, and not names.") from None


def _checked(bands: ArrayLike, probabilities: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    bands, probabilities = _codes(bands), np.asarray(probabilities, dtype=float)
    if probabilities.ndim != 2 or bands.shape != probabilities.shape[:1]:
        raise ValueError("Give one band and one row of probabilities for each student.")
    if ((bands < 0) | (bands >= probabilities.shape[1])).any():
        raise ValueError("Bands must be codes from 0, each with its column of probabilities.")
    if not np.isfinite(probabilities).all():
        raise ValueError("Probabilities must be finite.")
    return bands, probabilities


# Each metric takes one table of counts, or a stack of them.


def _margins(confusion: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Per band, the shares of all students rightly put in it, truly in it, and put in it."""
    n = confusion.sum(axis=(-2, -1))[..., None]
    right = confusion.diagonal(axis1=-2, axis2=-1)
    return right / n, confusion.sum(axis=-1) / n, confusion.sum(axis=-2) / n


def _accuracy(confusion: np.ndarray) -> np.ndarray:
    return confusion.trace(axis1=-2, axis2=-1) / confusion.sum(axis=(-2, -1))


def _kappa(confusion: np.ndarray) -> np.ndarray:
    _, true, predicted = _margins(confusion)
    chance = (true * predicted).sum(axis=-1)
    return _ratio(_accuracy(confusion) - chance, 1 - chance)


def _sensitivity(confusion: np.ndarray) -> np.ndarray:
    right, true, _ = _margins(confusion)
    return _ratio(right, true).mean(axis=-1, where=true > 0)


def _specificity(confusion: np.ndarray) -> np.ndarray:
    right, true, predicted = _margins(confusion)
    return 1 - _ratio(predicted - right, 1 - true).mean(axis=-1, where=true > 0)


def _count_by_risk(bands: np.ndarray, risk: np.ndarray) -> np.ndarray:
    """For each distinct risk, lowest first: the students at risk, and the others."""
    others = bands != 0
    if others.all() or not others.any():
        raise InputError(
            f"Models cannot be scored on {len(bands)} students of whom {(~others).sum()} are at "
            "risk. Choose a split that holds students of both kinds."
        )
    risks, level = np.unique(risk, return_inverse=True)
    return np.bincount(2 * level + others, minlength=2 * len(risks)).reshape(-1, 2)


def _auc(by_risk: np.ndarray) -> np.ndarray:
    at_risk, others = by_risk[..., 0], by_risk[..., 1]
    outranked = others.cumsum(axis=-1) - others / 2
    return _ratio((at_risk * outranked).sum(axis=-1), at_risk.sum(axis=-1) * others.sum(axis=-1))


def _estimate_auc(by_risk: np.ndarray, resamples: int, rng: np.random.Generator) -> Estimate:
    pooled = by_risk
    if len(by_risk) > MOST_CELLS:
        starts = np.arange(MOST_CELLS) * len(by_risk) // MOST_CELLS
        pooled = np.add.reduceat(by_risk, starts)
    # Pooling makes ties, which shift the AUC a little and leave its spread as it is.
    shift = _auc(by_risk) - _auc(pooled)
    resampled = _auc(_resample(pooled, resamples, rng)) + shift
    return _estimate(_auc(by_risk), resampled.clip(0, 1))


def _estimate_mean(losses: np.ndarray, resamples: int, rng: np.random.Generator) -> Estimate:
    levels, counts = np.unique(losses, return_counts=True)
    if len(levels) > MOST_CELLS:
        # Cells of equal width keep apart the few large losses that make most of the spread.
        cell = ((losses - levels[0]) / np.ptp(levels) * (MOST_CELLS - 1)).astype(np.intp)
        counts, totals = np.bincount(cell), np.bincount(cell, losses)
        levels, counts = totals[counts > 0] / counts[counts > 0], counts[counts > 0]
    resampled = (_resample(counts, resamples, rng) * levels).sum(axis=1) / len(losses)
    return _estimate(losses.mean(), resampled)


def _resample(counts: np.ndarray, resamples: int, rng: np.random.Generator) -> np.ndarray:
    n = counts.sum()
    return rng.multinomial(n, counts.ravel() / n, size=resamples).reshape(-1, *counts.shape)


def _estimate(value: np.ndarray, resampled: np.ndarray) -> Estimate:
    # A resample of a small class can hold one band only, and then says nothing.
    defined = resampled[~np.isnan(resampled)]
    tail = (1 - CONFIDENCE) / 2
    low, high = np.quantile(defined if defined.size else value, [tail, 1 - tail])
    # Reports draw an interval as two distances from the value, and neither may be negative.
    return Estimate(value=float(value), low=min(low, float(value)), high=max(high, float(value)))


def _ratio(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    return np.divide(part, whole, out=np.full(np.shape(part), np.nan), where=whole > 0)


def _listed(shares: np.ndarray) -> list[float | None]:
    return [None if np.isnan(share) else float(share) for share in shares]
