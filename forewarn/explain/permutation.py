"""Permutation importance: how much worse the model does without each column."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from forewarn.errors import InputError
from forewarn.explain.mixing import Mixer


def permutation_importance(
    model: Any,
    students: pd.DataFrame,
    outcome: ArrayLike,
    *,
    repeats: int = 5,
    seed: int = 0,
    among: Collection[str] | None = None,
) -> pd.Series:
    """The rise in mean squared error when each column is shuffled among held-out `students`.

    `outcome` is True for those at risk, which makes the error the Brier score, or it is the
    number that a regressor predicts. Noise scores about zero, on either side. With `among`,
    only those columns are tried.
    """
    mixer = Mixer(model, students)
    count, width = students.shape
    truth = np.asarray(outcome, dtype=float)
    if truth.shape != (count,) or not np.isfinite(truth).all():
        raise InputError("Permutation importance needs one known outcome for each student.")
    if repeats < 1:
        raise InputError("Permutation importance needs at least one repeat.")
    shuffles = np.random.default_rng(seed).random((repeats, count)).argsort(axis=1)
    tried = np.flatnonzero(students.columns.isin(students.columns if among is None else among))
    risks = mixer.score(
        (count, len(tried), repeats),
        lambda row, column, repeat: np.where(
            np.arange(width) == tried[column, None], shuffles[repeat, row, None], row[:, None]
        ),
    )
    intact = (mixer.risk(students) - truth) ** 2
    rise = (risks - truth[:, None, None]) ** 2 - intact[:, None, None]
    return pd.Series(rise.mean(axis=(0, 2)), students.columns[tried])
