"""The test side and the folds. One student is never on both sides, nor in two folds."""

from typing import Literal

import numpy as np
import pandas as pd
from pydantic import BaseModel

from forewarn.errors import InputError
from forewarn.settings.data import Columns, Split
from forewarn.tables.bands import SMALLEST_BAND
from forewarn.tables.cohort import BAND, STUDENT, CohortSummary
from forewarn.text import student_key

ENOUGH_AT_RISK = 20
"""With fewer at-risk students on the test side, its figures are a lottery."""

REPEATS = 3


class SplitSummary(BaseModel):
    method: Literal["stratified", "term"]
    description: str
    train: int
    test: int
    left_out: int
    test_at_risk: int
    can_rank: bool


def split_students(
    past: pd.DataFrame, columns: Columns, split: Split, summary: CohortSummary, seed: int
) -> tuple[pd.DataFrame, SplitSummary]:
    """Each past row's `side`, and its fold in `fold_1` and on (-1 off the training side)."""
    rng = np.random.default_rng(seed)
    bands, students = past[BAND].to_numpy(), _numbered(past, columns)
    term = columns.one("term")

    obstacle = _why_terms_cannot_split(term, summary)
    if split.method != "stratified" and not obstacle:
        latest = summary.closed_terms[-1]
        test = (past[term] == latest).to_numpy()
        train = ~np.isin(students, students[test])
        # A user who insists on the latest term gets it, however few in it were at risk.
        fewest = ENOUGH_AT_RISK if split.method == "auto" else 1
        obstacle = _why_not_latest(latest, bands, train, test, fewest)
    if split.method == "term" and obstacle:
        raise InputError(
            f"The students cannot be split by term, because {obstacle}. Set split.method in "
            "params.yaml to auto or stratified."
        )

    by_term = split.method != "stratified" and not obstacle
    if by_term:
        description = f"The test set is the latest closed term, {latest}."
        if returning := int((~train & ~test).sum()):
            description += f" Earlier rows of its students, {returning:,} in all, are left out."
    else:
        test = _stratified_share(students, bands, split.test_share, rng)
        train = ~test
        description = f"The test set is a stratified {split.test_share:.0%} of past students"
        description += f", because {obstacle}." if term and split.method == "auto" else "."

    at_risk = int((bands[test] == 0).sum())
    can_rank = at_risk >= ENOUGH_AT_RISK
    if not can_rank:
        description += (
            f" It has under {ENOUGH_AT_RISK} at-risk students, too few to rank the models, so "
            f"cross-validation is repeated {REPEATS} times."
        )
    sides = pd.DataFrame(
        {"side": np.select([train, test], ["train", "test"], "left out")}, index=past.index
    )
    for repeat in range(1, 2 if can_rank else REPEATS + 1):
        folds = np.full(len(past), -1, dtype=np.int64)
        folds[train] = _deal(students[train], bands[train], split.folds, rng)
        _refuse_thin_folds(bands, folds, split.folds)
        sides[f"fold_{repeat}"] = folds
    return sides, SplitSummary(
        method="term" if by_term else "stratified",
        description=description,
        train=int(train.sum()),
        test=test.sum(),
        left_out=(~train & ~test).sum(),
        test_at_risk=at_risk,
        can_rank=can_rank,
    )


def _numbered(past: pd.DataFrame, columns: Columns) -> np.ndarray:
    """A number for each student. Without ids it goes by their values, and not by their row."""
    if columns.one("id"):
        return pd.factorize(past[STUDENT].map(student_key))[0]
    hashes = pd.util.hash_pandas_object(past.drop(columns=STUDENT), index=False).to_numpy()
    return np.argsort(np.argsort(hashes, kind="stable"))


def _why_terms_cannot_split(term: str | None, summary: CohortSummary) -> str | None:
    if term is None:
        return "no column has the role term"
    if len(summary.closed_terms) < 2:
        return "only one term is closed"
    if not summary.ordered:
        return "the order of the terms is not known (terms.order in params.yaml gives it)"
    return None


def _why_not_latest(
    latest: str, bands: np.ndarray, train: np.ndarray, test: np.ndarray, fewest: int
) -> str | None:
    trained, tested = (
        np.bincount(bands[side], minlength=bands.max() + 1) for side in (train, test)
    )
    if 0 < tested[0] < fewest:
        return f"the latest term, {latest}, has under {ENOUGH_AT_RISK} at-risk students"
    if tested.min() == 0:
        return f"the latest term, {latest}, has no student in one of the bands"
    if trained.min() < SMALLEST_BAND:
        return f"the terms before {latest} have under {SMALLEST_BAND} other students in a band"
    return None


def _shuffled_strata(
    students: np.ndarray, bands: np.ndarray, rng: np.random.Generator
) -> list[np.ndarray]:
    """The students of each band in random order. One with several rows counts in their rarest."""
    rarity = np.argsort(np.argsort(np.bincount(bands), kind="stable"))
    strata = pd.Series(rarity[bands]).groupby(students).min()
    return [rng.permutation(members.index.to_numpy()) for _, members in strata.groupby(strata)]


def _stratified_share(
    students: np.ndarray, bands: np.ndarray, share: float, rng: np.random.Generator
) -> np.ndarray:
    strata = _shuffled_strata(students, bands, rng)
    chosen = [members[: max(1, round(share * len(members)))] for members in strata]
    return np.isin(students, np.concatenate(chosen))


def _deal(
    students: np.ndarray, bands: np.ndarray, folds: int, rng: np.random.Generator
) -> np.ndarray:
    """Deal students to the folds like cards, band after band."""
    if not len(students):
        return students
    deck = np.concatenate(_shuffled_strata(students, bands, rng))
    return pd.Index(deck).get_indexer(students) % folds


def _refuse_thin_folds(bands: np.ndarray, folds: np.ndarray, count: int) -> None:
    for fold in range(count):
        learnt = bands[(folds >= 0) & (folds != fold)]
        if not (folds == fold).any() or set(np.unique(bands)) != set(np.unique(learnt)):
            raise InputError(
                f"There are too few different students to put every band in {count} folds. Check "
                "that the id column names students (--id; the role id in params.yaml), or use "
                "fewer bands, or add earlier terms."
            )
