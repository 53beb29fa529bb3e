"""Which predictors stand in for a protected attribute."""

import numpy as np
import pandas as pd
from pydantic import BaseModel
from scipy.special import ndtri
from sklearn.ensemble import ExtraTreesClassifier

from forewarn.compare.metrics import at_risk_auc
from forewarn.errors import InputError
from forewarn.explain.bins import bin_codes
from forewarn.explain.mixing import aligned
from forewarn.fairness.groups import group_students
from forewarn.privacy import SMALLEST_GROUP
from forewarn.rows import deal_folds, draw_rows

MOST_STUDENTS = 5000
MOST_JOINT = 20
FOLDS = 3
BINS = 8
PRIOR_STUDENTS = 5
LEVEL = 0.05
MATERIAL_AUC = 0.65


class Proxy(BaseModel, frozen=True):
    """`column` alone tells `group` from other students with this `auc`; 0.5 is a coin toss."""

    column: str
    group: str
    auc: float


class AttributeProxies(BaseModel, frozen=True):
    """`proxies` are the clear stand-ins, strongest first.

    `joint_auc` is how well all predictors together pick out `joint_group`, and `revealed` whether
    they clearly do. Both figures are None where there are not two groups to tell apart.
    """

    attribute: str
    proxies: list[Proxy] = []
    joint_auc: float | None = None
    joint_group: str | None = None
    revealed: bool = False


def find_proxies(
    protected: pd.DataFrame,
    predictors: pd.DataFrame,
    *,
    audited: pd.DataFrame | None = None,
    seed: int = 0,
) -> list[AttributeProxies]:
    """Guesses each attribute from the predictors, for students that the guess was not fitted on.

    A finding needs an AUC of 0.65 that is also beyond chance, after Bonferroni's correction over
    predictors, groups and attributes. The rows of the two tables are matched by position.
    If other students were `audited`, their attributes set the ranges, so that both name one group.
    """
    if len(protected) != len(predictors):
        raise InputError("protected and predictors need the same students, in the same order.")
    if predictors.empty:
        return [AttributeProxies(attribute=str(name)) for name in protected.columns]
    rows = draw_rows(len(predictors), MOST_STUDENTS, seed)
    drawn = aligned(predictors.iloc[rows], predictors.columns)
    bins = pd.DataFrame(bin_codes(drawn, drawn, BINS), columns=predictors.columns)
    level = LEVEL / max(1, protected.shape[1])
    like = protected if audited is None else audited
    return [
        _search(cells.iloc[rows], like[name], bins, level, seed)
        for name, cells in protected.items()
    ]


def _search(
    cells: pd.Series, like: pd.Series, bins: pd.DataFrame, level: float, seed: int
) -> AttributeProxies:
    groups = group_students(cells, like)
    members = groups.codes[:, None] == np.arange(len(groups.names))
    sizes = members.sum(axis=0)
    tested = np.flatnonzero(np.minimum(sizes, len(cells) - sizes) >= SMALLEST_GROUP)
    if not len(tested):
        return AttributeProxies(attribute=str(cells.name))
    auc = _held_out_auc(bins.to_numpy(), groups.codes, tested, seed)

    # The Mann-Whitney variance, doubled because each student both teaches and is tested.
    variance = 2 * (len(cells) + 1) / (12 * sizes[tested] * (len(cells) - sizes[tested]))
    beyond_chance = 0.5 - ndtri(level / auc.size) * np.sqrt(variance)
    clear = auc >= np.maximum(MATERIAL_AUC, beyond_chance)
    # Judged against each group's own bar, so that a tiny group's luck is not the headline.
    best = np.where(clear, auc + 1, (auc - 0.5) / np.sqrt(variance) / len(cells)).argmax(axis=1)
    proxies = [
        Proxy(column=str(name), group=groups.names[tested[group]], auc=auc[position, group])
        for position, (name, group) in enumerate(zip(bins.columns, best[:-1], strict=True))
        if clear[position, group]
    ]
    proxies.sort(key=lambda proxy: -proxy.auc)
    joint_auc, joint_group = auc[-1, best[-1]], groups.names[tested[best[-1]]]
    if proxies and proxies[0].auc > joint_auc:  # all columns hold at least what one does
        joint_auc, joint_group = proxies[0].auc, proxies[0].group
    return AttributeProxies(
        attribute=str(cells.name),
        proxies=proxies,
        joint_auc=joint_auc,
        joint_group=joint_group,
        revealed=bool(clear.any()),
    )


def _held_out_auc(bins: np.ndarray, codes: np.ndarray, tested: np.ndarray, seed: int) -> np.ndarray:
    """Shaped (predictors + 1, tested groups). The last row is for all predictors together."""
    folds = deal_folds(codes, FOLDS, np.random.default_rng(seed))
    auc = np.zeros((bins.shape[1] + 1, len(tested)))
    for fold in range(FOLDS):
        taught, held = folds != fold, folds == fold
        members = codes[held, None] == tested
        strengths = []
        for position, column in enumerate(bins.T):
            shares, strength = _shares_by_bin(column[taught], codes[taught], column.max() + 1)
            auc[position] += _auc(shares[column[held]][:, tested], members)
            strengths.append(strength)
        # Chosen inside the fold: the best of hundreds of noise columns would look like a proxy.
        strongest = bins[:, np.argsort(strengths, kind="stable")[-MOST_JOINT:]]
        forest = ExtraTreesClassifier(40, min_samples_leaf=5, max_features=0.5, random_state=seed)
        guesses = forest.fit(strongest[taught], codes[taught]).predict_proba(strongest[held])
        auc[-1] += _auc(guesses[:, np.searchsorted(forest.classes_, tested)], members)
    return auc / FOLDS


def _shares_by_bin(column: np.ndarray, codes: np.ndarray, bins: int) -> tuple[np.ndarray, float]:
    """Each group's smoothed share of each bin, and the table's chi-squared as a z-score."""
    groups = codes.max() + 1
    counts = np.bincount(column * groups + codes, minlength=bins * groups).reshape(bins, groups)
    sizes, overall = counts.sum(axis=1, keepdims=True), counts.sum(axis=0) / len(codes)
    expected = sizes * overall
    chi_squared = np.sum((counts - expected) ** 2 / np.where(expected > 0, expected, 1))
    freedom = max(1, (np.count_nonzero(sizes) - 1) * (groups - 1))
    shares = (counts + PRIOR_STUDENTS * overall) / (sizes + PRIOR_STUDENTS)
    return shares, (chi_squared - freedom) / np.sqrt(2 * freedom)


def _auc(guesses: np.ndarray, members: np.ndarray) -> np.ndarray:
    """For each group, whose members stand for band 0."""
    return np.array(list(map(at_risk_auc, ~members.T, guesses.T, strict=True)))
