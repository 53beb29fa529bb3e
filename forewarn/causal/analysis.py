"""One treatment from end to end: matching, both estimates, the bounds, and any doubt."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
import pandas as pd

from forewarn.causal.balance import BALANCED
from forewarn.causal.bounds import critical_gamma, rosenbaum_bound
from forewarn.causal.estimates import Effect, adjusted_effect, paired_effect, weighted_effect
from forewarn.causal.matching import CALIPER, Matching, match_sample
from forewarn.causal.sample import Sample, TooFewError, sample_of

ALPHA = 0.05
GAMMAS = (1.0, 1.25, 1.5, 2.0, 3.0)
FEWEST_PAIRS = 30
FEWEST_DIFFERING = 10
"""Pairs whose outcomes differ. With a rare outcome, the others say nothing."""
LEAST_MATCHED = 0.5
"""Of the smaller group."""

Doubt = Literal["too few students", "poor overlap", "poor balance", "failed the cross-check"]


@dataclass(frozen=True)
class Analysis:
    """With a `doubt` the figures are still here, but should not be reported as an effect.

    `difference` is the plain mean over pairs, and `effect` is that net of the imbalance left.
    `bounds` maps gamma to the largest one-sided p in the effect's direction, and `gamma` is where
    that reaches 0.025. A figure is None only where there are too few rows to compute it.

    Pairs resemble the smaller group. Where that is the untreated, the figures are what treatment
    would do for them (`matching.stands_for`), and `on_treated` adds the effect on the treated,
    by weighting. Every figure is treated less untreated.
    """

    matching: Matching
    doubt: Doubt | None
    difference: Effect | None = None
    effect: Effect | None = None
    doubly_robust: Effect | None = None
    on_treated: Effect | None = None
    bounds: dict[float, float] = field(default_factory=dict)
    gamma: float | None = None


def analyse(
    table: pd.DataFrame,
    treatment: str,
    outcome: str,
    covariates: Sequence[str],
    *,
    caliper: float = CALIPER,
    seed: int = 0,
) -> Analysis:
    """The effect of a 0 or 1 `treatment` on the students who found a match.

    It is a cause's effect only if `covariates` hold all that drives both treatment and outcome,
    and nothing that the treatment changed. Rows must be independent: one for each student.
    """
    sample = sample_of(table, treatment, outcome, covariates, seed)
    matching = match_sample(sample, table.index, caliper)
    treated, untreated = matching.positions.T
    differences = sample.outcome[treated] - sample.outcome[untreated]
    doubt = _doubt(matching, differences)
    if len(differences) < 3:
        return Analysis(matching, doubt)
    effect, adjusted = adjusted_effect(sample, matching.positions)
    check, on_treated = _weighted(sample), None
    if matching.stands_for == "untreated":
        mirrored = replace(sample, treated=~sample.treated, outcome=-sample.outcome)
        check, on_treated = _weighted(mirrored), check
    confirmed = check and check.p < ALPHA and check.value * effect.value > 0
    if effect.p < ALPHA and not confirmed:
        doubt = doubt or "failed the cross-check"
    # With a flag most pairs tie, and adjusting would turn each tie into a rank of pure noise.
    is_flag = len(np.unique(sample.outcome)) <= 2
    towards = (differences if is_flag else adjusted) * np.sign(effect.value)
    return Analysis(
        matching,
        doubt,
        difference=paired_effect(differences),
        effect=effect,
        doubly_robust=check,
        on_treated=on_treated,
        bounds={gamma: rosenbaum_bound(towards, gamma) for gamma in GAMMAS},
        gamma=critical_gamma(towards, ALPHA / 2),
    )


def _weighted(sample: Sample) -> Effect | None:
    try:
        return weighted_effect(sample)
    except TooFewError:
        return None


def _doubt(matching: Matching, differences: np.ndarray) -> Doubt | None:
    smaller = min(matching.treated, matching.untreated)
    if smaller < FEWEST_PAIRS:
        return "too few students"
    if len(differences) < LEAST_MATCHED * smaller:
        return "poor overlap"
    if len(differences) < FEWEST_PAIRS or np.count_nonzero(differences) < FEWEST_DIFFERING:
        return "too few students"
    if any(abs(term.after) >= BALANCED for term in matching.balance):
        return "poor balance"
    return None
