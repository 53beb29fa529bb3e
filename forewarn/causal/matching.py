"""Propensity matching: one to one, nearest first, without replacement, within a caliper."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from scipy.linalg import LinAlgWarning
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from forewarn.causal.balance import Balance, balance_of
from forewarn.causal.sample import Sample, sample_of
from forewarn.errors import InputError

CALIPER = 0.2
"""In standard deviations of the propensity's logit (Austin 2011)."""

Side = Literal["treated", "untreated"]


@dataclass(frozen=True)
class Matching:
    """`pairs` has the table's index labels under `treated` and `untreated`, one row a pair.

    `treated` and `untreated` count the rows that could be matched, and `overlap` is the share of
    the treated whose propensity lies within the range of the untreated. `positions` are the
    pairs as rows of the `Sample`.
    """

    pairs: pd.DataFrame
    propensity: pd.Series
    treated: int
    untreated: int
    overlap: float
    balance: list[Balance]
    positions: np.ndarray

    @property
    def stands_for(self) -> Side:
        """The smaller group, which chose the pairs, so that they resemble it."""
        return "untreated" if self.treated > self.untreated else "treated"


def match(
    table: pd.DataFrame,
    treatment: str,
    covariates: Sequence[str],
    *,
    caliper: float = CALIPER,
    seed: int = 0,
) -> Matching:
    """Pairs treated rows with untreated ones. No outcome is read, and `seed` breaks ties."""
    return match_sample(sample_of(table, treatment, None, covariates, seed), table.index, caliper)


def match_sample(sample: Sample, index: pd.Index, caliper: float) -> Matching:
    if not caliper > 0:
        raise InputError("The caliper must be above 0. The usual one is 0.2.")
    treated = sample.treated
    # The penalty is slight: it only keeps the fit finite where a covariate parts the groups.
    model = propensity_model(sample.design, treated, penalty=1e-3)
    # Rounding keeps equal students tied, whatever their place in a matrix product.
    logit = model.decision_function(sample.design).round(10)
    positions = nearest_pairs(logit, treated, caliper * logit.std(ddof=1))
    within = (logit >= logit[~treated].min()) & (logit <= logit[~treated].max())
    labels = index[sample.rows]
    propensity = pd.Series(model.predict_proba(sample.design)[:, 1], labels, name="propensity")
    return Matching(
        pairs=pd.DataFrame(
            {"treated": labels[positions[:, 0]], "untreated": labels[positions[:, 1]]}
        ),
        propensity=propensity.iloc[sample.rows.argsort()],
        treated=int(treated.sum()),
        untreated=int((~treated).sum()),
        overlap=float(within[treated].mean()),
        balance=balance_of(sample, positions),
        positions=positions,
    )


def propensity_model(design: np.ndarray, treated: np.ndarray, penalty: float) -> LogisticRegression:
    with warnings.catch_warnings():
        # The fit is judged by the balance that it gives.
        warnings.simplefilter("ignore", ConvergenceWarning)
        warnings.simplefilter("ignore", LinAlgWarning)
        # The default tolerance stops early enough to change who is matched with whom.
        model = LogisticRegression(alpha=penalty, solver="newton-cholesky", tol=1e-9)
        return model.fit(design, treated)


def nearest_pairs(scores: np.ndarray, treated: np.ndarray, reach: float) -> np.ndarray:
    """Positions shaped (pairs, 2), the treated first. No pair is further apart than `reach`.

    The smaller group chooses, starting with its members least like the other group.

    >>> nearest_pairs(np.array([0.9, 0.5, 0.8, 0.1]), np.array([1, 1, 0, 0]) == 1, 0.2).tolist()
    [[0, 2]]
    """
    if treated.sum() > (~treated).sum():
        return nearest_pairs(-scores, ~treated, reach)[:, ::-1]
    choosers, pool = np.flatnonzero(treated), np.flatnonzero(~treated)
    choosers = choosers[np.argsort(-scores[choosers], kind="stable")]
    pool = pool[np.argsort(scores[pool], kind="stable")]
    line = [-np.inf, *scores[pool].tolist(), np.inf]
    # Each place on the line points towards the nearest free one, on the left and on the right.
    lefts, rights = list(range(len(line))), list(range(len(line)))
    places = np.searchsorted(scores[pool], scores[choosers]).tolist()
    pairs = []
    for chooser, score, place in zip(choosers, scores[choosers].tolist(), places, strict=True):
        left, right = _free(lefts, place), _free(rights, place + 1)
        nearest = left if score - line[left] < line[right] - score else right
        if abs(line[nearest] - score) <= reach:
            lefts[nearest], rights[nearest] = nearest - 1, nearest + 1
            pairs.append((chooser, pool[nearest - 1]))
    return np.array(pairs, dtype=int).reshape(-1, 2)


def _free(pointers: list[int], place: int) -> int:
    while pointers[place] != place:
        pointers[place] = pointers[pointers[place]]
        place = pointers[place]
    return place
