"""Two estimates of the effect on the treated: from matched pairs, and doubly robust."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from pydantic import BaseModel
from scipy.stats import t

from forewarn.causal.matching import propensity_model
from forewarn.causal.ridge import ridge
from forewarn.causal.sample import Sample, TooFewError, sample_of

FOLDS = 3
MOST_ODDS = 9
"""A propensity of 0.9. Where most are treated, it is times the odds over all the rows."""
MOST_FITTED = 10_000
"""Rows on which each of the doubly robust estimate's models is fitted."""


class Effect(BaseModel, frozen=True):
    """Treated less untreated, in the outcome's units, with a 95% interval and a two-sided p."""

    value: float
    low: float
    high: float
    p: float


def paired_effect(differences: np.ndarray) -> Effect:
    """The pairs' mean difference, with Student's interval."""
    count = len(differences)
    return _effect(differences.mean(), differences.std(ddof=1) / np.sqrt(count), count - 1)


def adjusted_effect(sample: Sample, pairs: np.ndarray) -> tuple[Effect, np.ndarray]:
    """The effect and each pair's difference, net of the gaps left in the pair's covariates.

    A pair shares a propensity, not its covariates, so the plain interval is too wide and what
    imbalance remains is a bias. This is a ridge regression on the matched rows, with errors from
    leave-one-out residuals, clustered by pair (after Rubin 1979; Abadie and Spiess 2022).
    """
    count = len(pairs)
    sides, outcomes = np.stack([sample.curved(rows) for rows in pairs.T]), sample.outcome[pairs.T]
    gaps = sides[0] - sides[1]
    # Each side is centred on its own mean, so that the treatment itself is not penalised.
    design = np.vstack(list(sides - sides.mean(axis=1, keepdims=True)))
    centred = (outcomes - outcomes.mean(axis=1, keepdims=True)).ravel()
    model = ridge(design, centred, count)
    value = (outcomes[0] - outcomes[1] - gaps @ model.coefficients).mean()
    weights = np.repeat([1, -1], count) / count - design @ (model.inverse @ gaps.mean(axis=0))
    parts = weights * model.misses
    error = float(np.linalg.norm(parts[:count] + parts[count:]))
    # Fitted residuals would be too small with many covariates, and the bounds too bold.
    scatter = model.misses[:count] - model.misses[count:]
    return _effect(value, error, count - 1), value + scatter - scatter.mean()


def doubly_robust(
    table: pd.DataFrame, treatment: str, outcome: str, covariates: Sequence[str], *, seed: int = 0
) -> Effect:
    """The effect on the treated by augmented weighting, with no matching.

    It holds if either the propensity or the outcome is modelled rightly. Both are cross-fitted.
    Rows with a propensity above 0.9 have too few untreated like them, and are left out. That
    limit rises where most rows are treated.
    """
    return weighted_effect(sample_of(table, treatment, outcome, covariates, seed))


def weighted_effect(sample: Sample) -> Effect:
    treated, outcome = sample.treated, sample.outcome
    if min(treated.sum(), (~treated).sum()) < 2 * FOLDS:
        raise TooFewError(f"Weighting needs {2 * FOLDS} treated and {2 * FOLDS} untreated rows.")
    turns = np.where(treated, treated.cumsum(), (~treated).cumsum())
    folds = turns % FOLDS
    # The same share of each group, so that propensities keep their level, yet never none.
    fitted = turns <= np.where(treated, treated.mean(), 1 - treated.mean()) * MOST_FITTED + 50
    propensity, surprise = np.empty((2, len(treated)))
    for fold in range(FOLDS):
        held, learnt = folds == fold, (folds != fold) & fitted
        model = propensity_model(sample.design[learnt], treated[learnt], penalty=3)
        propensity[held] = model.predict_proba(sample.design[held])[:, 1]
        surprise[held] = outcome[held] - _predicted(sample, learnt & ~treated, held)
    most = MOST_ODDS * max(1, treated.sum() / (~treated).sum())
    kept = propensity <= most / (1 + most)
    if min((kept & treated).sum(), (kept & ~treated).sum()) < 2:
        raise TooFewError("Too few treated rows resemble any untreated ones.")
    odds = propensity[kept & ~treated] / (1 - propensity[kept & ~treated])
    value, variance = 0.0, 0.0
    for sign, rows, weights in ((1, kept & treated, None), (-1, kept & ~treated, odds)):
        shares = np.full(rows.sum(), 1 / rows.sum()) if weights is None else weights / odds.sum()
        mean = shares @ surprise[rows]
        value += sign * mean
        variance += shares**2 @ (surprise[rows] - mean) ** 2
    return _effect(value, np.sqrt(variance), int((kept & treated).sum()) - 1)


def _predicted(sample: Sample, learnt: np.ndarray, held: np.ndarray) -> np.ndarray:
    design, outcome = sample.curved(learnt), sample.outcome[learnt]
    centre, level = design.mean(axis=0), outcome.mean()
    model = ridge(design - centre, outcome - level, len(outcome))
    return level + (sample.curved(held) - centre) @ model.coefficients


def _effect(value: float, error: float, freedom: int) -> Effect:
    margin = t.ppf(0.975, freedom) * error
    p = 2 * t.sf(abs(value) / error, freedom) if error else float(value == 0)
    return Effect(value=value, low=value - margin, high=value + margin, p=p)
