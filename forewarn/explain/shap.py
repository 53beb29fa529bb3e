"""SHAP: each column's share of the gap between a student's risk and the average."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import comb

from forewarn.errors import InputError
from forewarn.explain.mixing import Mixer

FEW_COLUMNS = 6
MOST_EXACT_COLUMNS = 16
RISKS_AT_ONCE = 1_000_000


@dataclass(frozen=True)
class Shap:
    """`base`, the background's mean risk, plus a row of `values` is that student's risk."""

    values: pd.DataFrame
    base: float

    @property
    def importance(self) -> pd.Series:
        """Each column's mean absolute value."""
        return self.values.abs().mean()


def shap_values(
    model: Any,
    students: pd.DataFrame,
    background: pd.DataFrame,
    *,
    orders: int = 1,
    exact: bool | None = None,
    seed: int = 0,
    among: Collection[str] | None = None,
) -> Shap:
    """Interventional Shapley values against every row of `background`.

    Each background student is turned into the student one column at a time, in `orders` random
    orders and their reverses. A reversed pair is exact for two-way interactions, and giving each
    background student orders of their own averages the remaining error away at no extra cost.
    With `exact`, the default up to six columns, every subset of the columns is scored instead.
    Otherwise, columns that are not `among` those named turn in one step, and share its value.
    See `typical_students` for a small background.
    """
    mixer = Mixer(model, students, background)
    count, width = students.shape
    exact = width <= FEW_COLUMNS if exact is None else exact
    if exact and width > MOST_EXACT_COLUMNS:
        raise InputError(f"Exact SHAP takes {MOST_EXACT_COLUMNS} columns at most, not {width}.")
    if orders < 1:
        raise InputError("SHAP needs at least one order of the columns.")
    donors = count + np.arange(len(background))
    apart = students.columns.isin(students.columns if among is None else among)
    players = np.where(apart, apart.cumsum() - 1, apart.sum())
    cost = len(donors) * (2**width if exact else 2 * orders * (width + 1))
    batches = np.array_split(np.arange(count), min(count, count * cost // RISKS_AT_ONCE + 1))
    values = [
        _by_subsets(mixer, rows, donors)
        if exact
        else _by_orders(mixer, rows, donors, players, orders, seed)
        for rows in batches
    ]
    base = float(mixer.risk(background[students.columns]).mean())
    return Shap(pd.DataFrame(np.vstack(values), students.index, students.columns), base)


def _by_subsets(mixer: Mixer, rows: np.ndarray, donors: np.ndarray) -> np.ndarray:
    width = len(mixer.columns)
    kept = (np.arange(2**width)[:, None] >> np.arange(width) & 1).astype(bool)
    worth = mixer.score(
        (len(rows), len(kept), len(donors)),
        lambda row, subset, donor: np.where(kept[subset], rows[row, None], donors[donor, None]),
    ).mean(axis=2)
    others = kept.sum(axis=1, keepdims=True) - kept
    gains = worth - worth[:, :1]  # so that a constant risk gives exact zeros
    return gains @ (np.where(kept, 1, -1) / (width * comb(width - 1, others)))


def _by_orders(
    mixer: Mixer, rows: np.ndarray, donors: np.ndarray, players: np.ndarray, orders: int, seed: int
) -> np.ndarray:
    """Columns with the same number in `players` turn together."""
    width = players.max() + 1
    # All students get the same orders, so that nobody's values depend on who else is explained.
    forward = np.random.default_rng(seed).random((len(donors) * orders, width)).argsort(axis=1)
    turns = np.vstack([forward, width - 1 - forward])
    column_turns, starts = turns[:, players], np.tile(donors, 2 * orders)
    risks = mixer.score(
        (len(rows), len(turns), width + 1),
        lambda row, walk, step: np.where(
            column_turns[walk] < step[:, None], rows[row, None], starts[walk, None]
        ),
    )
    values = np.take_along_axis(np.diff(risks), turns[None], axis=2).mean(axis=1)
    return (values / np.bincount(players))[:, players]
