"""Tests of a group against all other students, before and after allowing for base rates.

Where one group is at risk more often, a model cannot have both equal error rates and equal
calibration. A model that sees the difference misses fewer of that group, and one that cannot see
it understates their risk. So each gap is tested twice: as it stands, and beyond what that explains.
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import brentq
from scipy.special import ndtr, softmax
from scipy.stats import hypergeom

STRONGEST_TILT = 2.0


@dataclass(frozen=True)
class Gap:
    """A group's figure and the other students', with two-sided p-values for the difference.

    `unexplained` is the part of the gap left after allowing for base rates.
    """

    own: float
    others: float
    p: float
    unexplained: float
    unexplained_p: float


def error_gap(
    inside: np.ndarray,
    eligible: np.ndarray,
    wrong: np.ndarray,
    at_risk: np.ndarray,
    scores: np.ndarray,
) -> Gap:
    """Whether the list is `wrong` more often about the `eligible` students `inside` the group.

    The first test is Fisher's. For the second, the other students are reweighted along `scores`,
    the normal scores of the risks, until they are at risk as often as the group.
    """
    own, others = wrong[inside & eligible], wrong[~inside & eligible]
    tail = hypergeom.sf(own.sum() - 1, eligible.sum(), own.sum() + others.sum(), len(own))
    base_rate = at_risk[inside].mean()
    rest, score = at_risk[~inside], scores[~inside]
    weights = _tilt(score, rest, base_rate)
    among = weights * eligible[~inside] / (weights @ eligible[~inside])
    expected = among @ wrong[~inside]

    # The delta method. `slope` carries the doubt about both base rates into the expected rate.
    rate_terms = among * (wrong[~inside] - expected)
    base_terms = weights * (rest - weights @ rest)
    slope = rate_terms @ score / max(base_terms @ score, 1e-6)
    own_terms = eligible[inside] * (wrong[inside] - own.mean()) / len(own)
    own_terms -= slope * (at_risk[inside] - base_rate) / inside.sum()
    variance = np.sum(own_terms**2) + np.sum((rate_terms - slope * base_terms) ** 2)
    p = min(1.0, 2 * float(tail))
    unexplained = own.mean() - max(expected, others.mean())
    beyond = _p_above_zero(own.mean() - expected, variance)
    return Gap(own.mean(), others.mean(), p, unexplained, max(p, beyond))


def calibration_gap(inside: np.ndarray, at_risk: np.ndarray, risk: np.ndarray) -> Gap:
    """Whether mean risk minus observed rate is off zero, and further off than for the others.

    The second test asks whether the group's risks also lean that way among students who had the
    same outcome, which they do not when the model is merely blind to a base rate.
    """
    own, others = (risk - at_risk)[inside], (risk - at_risk)[~inside]
    sign = np.sign(own.mean())
    # A small group's residuals can be all alike by chance, so the model's own variance is a floor.
    variance = max(own.var(ddof=1), np.mean((risk * (1 - risk))[inside])) / len(own)
    apart = sign * (own.mean() - others.mean())
    p = max(
        _p_above_zero(abs(own.mean()), variance),
        _p_above_zero(apart, variance + others.var(ddof=1) / len(others)),
    )
    lean = lean_variance = 0.0
    for same in (at_risk, ~at_risk):
        if same.any():
            member = inside[same] - inside[same].mean()
            terms = member * (risk[same] - risk[same].mean())
            lean += terms.sum()
            lean_variance += max(terms @ terms, member @ member * risk[same].var())
    beyond = _p_above_zero(sign * lean, lean_variance)
    return Gap(own.mean(), others.mean(), p, min(abs(own.mean()), apart), max(p, beyond))


def _tilt(scores: np.ndarray, at_risk: np.ndarray, base_rate: float) -> np.ndarray:
    def surplus(tilt: float) -> float:
        return softmax(tilt * scores) @ at_risk - base_rate

    end = -STRONGEST_TILT if surplus(0) > 0 else STRONGEST_TILT
    reachable = surplus(0) * surplus(end) <= 0
    return softmax((brentq(surplus, 0, end, xtol=1e-4) if reachable else end) * scores)


def _p_above_zero(estimate: float, variance: float) -> float:
    return min(1.0, 2 * float(ndtr(-estimate / np.sqrt(variance + 1e-18))))
