"""Columns that give the outcome away. Passing these tests does not prove that none does."""

from typing import Literal

import numpy as np
import pandas as pd
from pydantic import BaseModel

from forewarn.errors import InputError
from forewarn.privacy import SMALLEST_GROUP
from forewarn.settings.data import Columns
from forewarn.tables.bands import Bands
from forewarn.tables.cohort import BAND
from forewarn.tables.formula import find_formula
from forewarn.tables.table import quote

TOO_GOOD = 0.99
FEWEST_MARKED = 30
FOLDS = 5


class Leak(BaseModel):
    columns: list[str]
    kind: Literal["auc", "blank", "formula"]
    strength: float
    description: str


def refuse_leaks(
    train: pd.DataFrame, columns: Columns, bands: Bands, allow: list[str]
) -> list[Leak]:
    """Stop on any leak in the training rows that is not allowed, and return the allowed ones."""
    allowed = set(allow)
    groups = _groups(train, columns, bands)
    at_risk = train[BAND].to_numpy() == 0
    found = (
        _separates(train[name], groups) or _blank_marks(train[name], at_risk)
        for name in columns.predictors
    )
    leaks = [leak for leak in found if leak]
    named = {leak.columns[0] for leak in leaks}
    numbers = columns.having("number")
    # A column already named, or an allowed formula, must not hide a second formula.
    while leak := _adds_up(train[numbers], train[columns.outcome]):
        if not named.issuperset(leak.columns):
            leaks.append(leak)
            if not allowed.issuperset(leak.columns):
                break
        numbers.remove(leak.columns[0])

    if refused := [leak for leak in leaks if not allowed.issuperset(leak.columns)]:
        raise InputError(
            "These columns give the outcome away:\n"
            + "".join(f"  - {leak.description}\n" for leak in refused)
            + "In params.yaml, give the role unusable to each that is not known by the time of "
            "the warning. If they are all known by then, list them under checks.allow."
        )
    return leaks


def _groups(train: pd.DataFrame, columns: Columns, bands: Bands) -> dict[str, np.ndarray]:
    """The members of each band, and of each outcome value that is too common for a fluke."""
    codes, outcome = train[BAND].to_numpy(), train[columns.outcome]
    groups = {name: codes == code for code, name in enumerate(bands.names)}
    if not pd.api.types.is_numeric_dtype(outcome):
        for value, count in outcome.value_counts().items():
            if count >= SMALLEST_GROUP:
                groups.setdefault(value, (outcome == value).to_numpy())
    return groups


def _separates(column: pd.Series, groups: dict[str, np.ndarray]) -> Leak | None:
    if pd.api.types.is_numeric_dtype(column):
        aucs = _number_aucs(column, groups)
    else:
        codes = pd.factorize(column, use_na_sentinel=False)[0]
        aucs = {name: _category_auc(codes, members) for name, members in groups.items()}
    group = max(aucs, key=aucs.__getitem__)
    if aucs[group] < TOO_GOOD:
        return None
    return Leak(
        columns=[str(column.name)],
        kind="auc",
        strength=aucs[group],
        description=f"'{column.name}' alone tells '{group}' from the rest (AUC {aucs[group]:.3f}).",
    )


def _auc(ranks: np.ndarray, members: np.ndarray) -> float:
    """Mann and Whitney's U as a share of all pairs."""
    inside, outside = int(members.sum()), int((~members).sum())
    if not inside or not outside:
        return 0.5
    return float((ranks[members].mean() - (inside + 1) / 2) / outside)


def _number_aucs(column: pd.Series, groups: dict[str, np.ndarray]) -> dict[str, float]:
    """The best AUC in either direction, with blanks lowest, highest or left out."""
    filled, ranks = column.notna().to_numpy(), column.rank().to_numpy()
    blanks = int((~filled).sum())
    lowest = np.where(filled, ranks + blanks, (blanks + 1) / 2)
    highest = np.where(filled, ranks, len(ranks) - (blanks - 1) / 2)
    best = {}
    for name, members in groups.items():
        aucs = [_auc(lowest, members), _auc(highest, members)]
        # A few lost records must not hide a copy of the outcome.
        if min(members[filled].sum(), (~members[filled]).sum()) >= FEWEST_MARKED:
            aucs.append(_auc(ranks[filled], members[filled]))
        best[name] = max(max(auc, 1 - auc) for auc in aucs)
    return best


def _category_auc(codes: np.ndarray, members: np.ndarray) -> float:
    """The AUC of each category's rate in the other folds, so that rare ones earn nothing."""
    folds = np.where(members, members.cumsum(), (~members).cumsum()) % FOLDS
    places, shape = codes * FOLDS + folds, (codes.max() + 1, FOLDS)
    sizes = np.bincount(places, minlength=shape[0] * FOLDS).reshape(shape)
    hits = np.bincount(places[members], minlength=shape[0] * FOLDS).reshape(shape)
    other_hits, other_sizes = (cell.sum(axis=1, keepdims=True) - cell for cell in (hits, sizes))
    rates = (other_hits + members.mean()) / (other_sizes + 1)
    return _auc(pd.Series(rates.ravel()[places]).rank().to_numpy(), members)


def _blank_marks(column: pd.Series, at_risk: np.ndarray) -> Leak | None:
    blank = column.isna().to_numpy()
    for state, marked in {"blank": blank, "filled": ~blank}.items():
        if FEWEST_MARKED <= marked.sum() < len(marked) and at_risk[marked].mean() >= TOO_GOOD:
            share = float(at_risk[marked].mean())
            return Leak(
                columns=[str(column.name)],
                kind="blank",
                strength=share,
                description=f"'{column.name}' is {state} for {marked.sum():,} students, of whom "
                f"{share:.0%} are at risk.",
            )
    return None


def _adds_up(numbers: pd.DataFrame, outcome: pd.Series) -> Leak | None:
    if not pd.api.types.is_numeric_dtype(outcome):
        return None
    names, r2 = find_formula(numbers, outcome, TOO_GOOD)
    if not names:
        return None
    return Leak(
        columns=names,
        kind="formula",
        strength=r2,
        description=f"'{outcome.name}' can be worked out from {quote(names, most=len(names))} "
        f"(R² {r2:.3f}).",
    )
