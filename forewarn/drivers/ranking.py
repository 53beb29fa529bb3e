"""Ranks the factors in four ways, and finds how steady the consensus is."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np
import pandas as pd
from sklearn.base import clone

from forewarn.drivers.records import Factor, FactorRanking
from forewarn.drivers.regressor import ScoreRegressor
from forewarn.drivers.twins import Twins
from forewarn.explain.agreement import rank_agreement
from forewarn.explain.background import typical_students
from forewarn.explain.lime import lime_weights
from forewarn.explain.morris import morris_effects
from forewarn.explain.permutation import permutation_importance
from forewarn.explain.shap import shap_values
from forewarn.rows import content_order
from forewarn.settings.drivers import Ranking, expand
from forewarn.text import unused

MOST_ROWS = 6000
EFFORT, RESAMPLED_EFFORT = 4000, 600
"""Students explained, times columns. It bounds the explainers' cost."""
OWN_METHODS = {"lasso": "coefficients", "forest": "impurity", "xgboost": "gain"}


def rank_factors(
    model: ScoreRegressor,
    students: pd.DataFrame,
    scores: np.ndarray,
    settings: Ranking,
    *,
    built: Collection[str] = (),
    passed_over: Collection[str] = (),
    seed: int = 0,
) -> FactorRanking:
    """Fits `model` and ranks its columns. The consensus is the mean of the four ranks.

    The top leaves out `passed_over` columns, and the `Twins` of one that is there already. Each
    resample refits on a random half of the rows, and counts a twin as the column itself. A
    column that the model screens out is not ranked.
    """
    rows = content_order(students, scores)[:MOST_ROWS]
    students, scores = students.iloc[rows], scores[rows]
    twins = Twins(students, built)

    def top_of(shares: pd.DataFrame) -> dict[str, list[str]]:
        top: dict[str, list[str]] = {}
        for column in shares.index[(shares > 0).any(axis=1)]:
            if len(top) == settings.top:
                break
            if column not in passed_over and not any(column in taken for taken in top.values()):
                top[column] = twins.of(column)
        return top

    shares = _shares(model, students, scores, EFFORT, seed)
    times = pd.Series(0, shares.index)
    rng = np.random.default_rng(seed)
    for turn in range(1, settings.resamples + 1):
        half = rng.permutation(len(scores))[: len(scores) // 2]
        top = top_of(
            _shares(model, students.iloc[half], scores[half], RESAMPLED_EFFORT, seed + turn)
        )
        times += times.index.isin([*top, *(twin for alike in top.values() for twin in alike)])
    return FactorRanking(
        students=len(scores),
        screened_out=students.shape[1] - len(shares),
        resamples=settings.resamples,
        own_method=OWN_METHODS.get(model.family, "permutation"),
        factors=[
            Factor(
                column=str(column),
                shares=shares.loc[column].to_dict(),
                mean_rank=rank,
                stability=times[column] / settings.resamples if settings.resamples else None,
            )
            for column, rank in _mean_ranks(shares).items()
        ],
        top=list(top_of(shares)),
        agreement=rank_agreement(shares),
    )


def group_shares(
    ranking: FactorRanking, groups: Mapping[str, Sequence[str]]
) -> dict[str, dict[str, float]]:
    """Each group's share of each method's total. A column counts in its first group only."""
    shares = pd.DataFrame({factor.column: factor.shares for factor in ranking.factors})
    totals = {}
    for group, names in groups.items():
        members = expand(names, shares.columns)
        totals[group] = shares[members].sum(axis=1).to_dict()
        shares = shares.drop(columns=members)
    if groups and not shares.columns.empty:
        totals[unused("other", groups)] = shares.sum(axis=1).to_dict()
    return totals


def _shares(
    model: ScoreRegressor, students: pd.DataFrame, scores: np.ndarray, effort: int, seed: int
) -> pd.DataFrame:
    """A row for each column, in the order of the consensus, and a column for each method."""
    model = clone(model).fit(students, scores)
    students = students[model.columns_]
    count = int(np.clip(effort // students.shape[1], 10, 100))
    explained = students[:count]
    own = model.own_importance()
    if own is None:
        own = permutation_importance(
            model, students[: 10 * count], scores[: 10 * count], repeats=1, seed=seed
        )
    background = typical_students(model, students, max(6, count // 6), seed=seed)
    morris = morris_effects(model, students, trajectories=max(20, count), seed=seed)
    weights = pd.DataFrame(
        {
            "own": own.clip(lower=0),
            "shap": shap_values(model, explained, background, exact=False, seed=seed).importance,
            "lime": lime_weights(model, explained, students, neighbours=3000, seed=seed).importance,
            "morris": pd.Series([effect.mu_star for effect in morris], students.columns),
        }
    )
    shares = (weights / weights.sum()).fillna(0).round(6)
    return shares.iloc[np.lexsort((-shares.mean(axis=1), _mean_ranks(shares)))]


def _mean_ranks(shares: pd.DataFrame) -> pd.Series:
    return shares.rank(ascending=False).mean(axis=1)
