"""Rosenbaum's bounds: how much hidden bias it would take to explain a finding away."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import brentq
from scipy.special import ndtr
from scipy.stats import rankdata

from forewarn.errors import InputError

LARGEST_GAMMA = 100.0


def rosenbaum_bound(differences: ArrayLike, gamma: float) -> float:
    """The largest one-sided p of Wilcoxon's signed rank test, for an effect above zero.

    `gamma` is how many times likelier, in odds, a hidden trait may make one of a pair to be
    treated. This is the normal approximation; zeros are dropped and ties share ranks. For an
    effect below zero, negate the differences.

    >>> pairs = [3.1, -0.4, 2.2, 1.5, 0.9, -1.1, 4.0, 2.8, 0.6, 1.9, 3.5, -0.2]
    >>> [round(rosenbaum_bound(pairs, gamma), 6) for gamma in (1, 2, 3)]
    [0.007511, 0.067107, 0.148777]
    """
    if not 1 <= gamma < np.inf:
        raise InputError("Gamma must be 1 or more: 1 means no hidden bias.")
    return _bound(gamma, *_signed_ranks(differences))


def critical_gamma(differences: ArrayLike, alpha: float = 0.05) -> float:
    """The gamma, up to 100, at which the bound reaches `alpha`. It is 1 if no bias is needed."""
    if not 0 < alpha < 0.5:
        raise InputError("Alpha must lie between 0 and 0.5.")
    ranks = _signed_ranks(differences)
    if _bound(1, *ranks) >= alpha:
        return 1.0
    if _bound(LARGEST_GAMMA, *ranks) <= alpha:
        return LARGEST_GAMMA
    return float(brentq(lambda gamma: _bound(gamma, *ranks) - alpha, 1, LARGEST_GAMMA))


def _signed_ranks(differences: ArrayLike) -> tuple[float, float, float]:
    values = np.asarray(differences)
    if values.ndim != 1 or values.dtype.kind not in "iuf" or not np.isfinite(values).all():
        raise InputError("The bounds need one number for each pair, with no blanks.")
    values = values[values != 0]
    ranks = rankdata(np.abs(values))
    return ranks[values > 0].sum(), ranks.sum(), ranks @ ranks


def _bound(gamma: float, positive: float, total: float, squares: float) -> float:
    if not total:
        return 1.0
    chance = gamma / (1 + gamma)
    return float(ndtr((chance * total - positive) / np.sqrt(chance * (1 - chance) * squares)))
