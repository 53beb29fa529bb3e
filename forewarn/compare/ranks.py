"""Friedman's test and its post hoc tests, on models ranked within blocks (Demšar 2006).

A score matrix has one row per block and one column per model. Higher is better, and the best
model in a block has rank 1.
"""

from collections.abc import Mapping, Sequence
from itertools import combinations
from math import exp, lgamma, sqrt

import numpy as np
from numpy.typing import ArrayLike
from pydantic import BaseModel
from scipy.stats import chi2, f, norm, rankdata, studentized_range

from forewarn.errors import InputError, did_you_mean

FEWEST_MODELS = 3


class Friedman(BaseModel, frozen=True):
    """Whether the models' mean ranks differ at all. `p` is that of Iman and Davenport's `f`.

    `f` comes from `chi_square`, which has no correction for ties. When every block ranks the
    models alike, `f` is infinite and given as None, and `p` is the exact chance of that.
    """

    chi_square: float
    f: float | None
    p: float
    tie_corrected_chi_square: float
    tie_corrected_p: float


class RankPair(BaseModel, frozen=True):
    """Nemenyi's test of two models, `first` being the better. `p` allows for all pairs."""

    first: str
    second: str
    z: float
    p: float


class Nemenyi(BaseModel, frozen=True):
    """`groups` are the bars of a critical-difference diagram: models that cannot be told apart."""

    critical_difference: float
    pairs: list[RankPair]
    groups: list[list[str]]


class AgainstControl(BaseModel, frozen=True):
    """One model against the control. A positive `z` means that it ranks worse."""

    model: str
    z: float
    p: float
    p_bonferroni: float
    p_holm: float


class Ranking(BaseModel, frozen=True):
    """All the rank tests. `mean_ranks` and `against_control` run from best to worst."""

    alpha: float
    mean_ranks: dict[str, float]
    friedman: Friedman
    nemenyi: Nemenyi
    control: str
    against_control: list[AgainstControl]


def rank_models(
    scores: ArrayLike, names: Sequence[str], *, control: str, alpha: float = 0.05
) -> Ranking:
    """Run every test here on one score matrix, whose columns are `names`."""
    ranks = _rank(scores)
    if len(set(names)) != ranks.shape[1]:
        raise ValueError("Give each column of scores its own name.")
    by_name = zip(names, ranks.mean(axis=0).tolist(), strict=True)
    mean_ranks = dict(sorted(by_name, key=lambda model: model[1]))
    return Ranking(
        alpha=alpha,
        mean_ranks=mean_ranks,
        friedman=friedman(scores),
        nemenyi=nemenyi(mean_ranks, len(ranks), alpha=alpha),
        control=control,
        against_control=against_control(mean_ranks, len(ranks), control=control),
    )


def friedman(scores: ArrayLike) -> Friedman:
    """Friedman's chi-square, with and without correction for ties, and Iman-Davenport's F."""
    ranks = _rank(scores)
    n, k = ranks.shape
    centred = ranks - (k + 1) / 2
    # Ranks are halves, so these sums are exact and perfect agreement is an exact equality.
    between, total = (centred.sum(axis=0) ** 2).sum(), (centred**2).sum()
    chi_square = 12 * between / (n * k * (k + 1))
    corrected = (k - 1) * between / total if total else 0.0
    if chi_square == n * (k - 1):
        statistic, p = None, exp((1 - n) * lgamma(k + 1))
    else:
        statistic = (n - 1) * chi_square / (n * (k - 1) - chi_square)
        p = f.sf(statistic, k - 1, (k - 1) * (n - 1))
    return Friedman(
        chi_square=chi_square,
        f=statistic,
        p=p,
        tie_corrected_chi_square=corrected,
        tie_corrected_p=chi2.sf(corrected, k - 1),
    )


def nemenyi(mean_ranks: Mapping[str, float], blocks: int, *, alpha: float = 0.05) -> Nemenyi:
    """Compare all pairs of mean ranks by the studentised range."""
    names = sorted(mean_ranks, key=mean_ranks.__getitem__)
    k = len(names)
    error = _standard_error(k, blocks)
    critical_difference = studentized_range.isf(alpha, k, np.inf) / sqrt(2) * error
    pairs = []
    for first, second in combinations(names, 2):
        z = (mean_ranks[second] - mean_ranks[first]) / error
        p = studentized_range.sf(z * sqrt(2), k, np.inf)
        pairs.append(RankPair(first=first, second=second, z=z, p=p))
    groups: list[list[str]] = []
    for start, best in enumerate(names):
        reach = mean_ranks[best] + critical_difference
        group = [name for name in names[start:] if mean_ranks[name] <= reach]
        if len(group) > 1 and not (groups and group[-1] in groups[-1]):
            groups.append(group)
    return Nemenyi(critical_difference=critical_difference, pairs=pairs, groups=groups)


def against_control(
    mean_ranks: Mapping[str, float], blocks: int, *, control: str
) -> list[AgainstControl]:
    """Compare each mean rank with the control's, adjusted by Bonferroni-Dunn and by Holm."""
    if control not in mean_ranks:
        raise InputError(
            f"The control '{control}' is not among the models compared: "
            f"{', '.join(mean_ranks)}.{did_you_mean(control, mean_ranks)}"
        )
    others = [name for name in mean_ranks if name != control]
    behind = np.array([mean_ranks[name] - mean_ranks[control] for name in others])
    zs = behind / _standard_error(len(mean_ranks), blocks)
    ps = 2 * norm.sf(np.abs(zs))
    return [
        AgainstControl(model=name, z=z, p=p, p_bonferroni=min(1.0, p * len(ps)), p_holm=p_holm)
        for name, z, p, p_holm in zip(others, zs, ps, holm(ps), strict=True)
    ]


def holm(p_values: ArrayLike) -> np.ndarray:
    """Holm's step-down adjusted p-values, in the order given.

    >>> holm([0.04, 0.01, 0.03]).tolist()
    [0.06, 0.03, 0.06]
    """
    p_values = np.asarray(p_values, dtype=float)
    order = np.argsort(p_values, kind="stable")
    adjusted = np.empty_like(p_values)
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1.0)


def _rank(scores: ArrayLike) -> np.ndarray:
    scores = np.asarray(scores, dtype=float)
    if scores.ndim != 2 or len(scores) < 2 or scores.shape[1] < FEWEST_MODELS:
        raise ValueError(f"Ranking needs at least 2 blocks and {FEWEST_MODELS} models.")
    if np.isnan(scores).any():
        raise ValueError("Ranking needs a score for every model in every block.")
    return rankdata(-scores, axis=1)


def _standard_error(models: int, blocks: int) -> float:
    """Of the difference between two mean ranks, when no model is better than another."""
    return sqrt(models * (models + 1) / (6 * blocks))
