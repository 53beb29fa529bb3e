"""Whether the columns that an explanation names are the ones that move the risk."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from pydantic import BaseModel
from scipy.special import stdtrit

from forewarn.errors import InputError
from forewarn.explain.mixing import Mixer

RANDOM_DRAWS = 4


class Faithfulness(BaseModel, frozen=True):
    """The mean size of the change in risk on replacing `replaced` columns of each student.

    `top` is for the columns that `method` ranks first, and `random` for columns drawn by chance.
    `low` and `high` are the 95% interval of top minus random, so `low > 0` beats chance.
    """

    method: str
    replaced: int
    top: float
    random: float
    low: float
    high: float


def faithfulness(
    model: Any,
    students: pd.DataFrame,
    attributions: Mapping[str, pd.DataFrame],
    background: pd.DataFrame,
    *,
    replaced: int = 3,
    seed: int = 0,
) -> list[Faithfulness]:
    """Tests each named table of `attributions`, whose rows are in the order of `students`.

    Columns rank by absolute attribution; absent and blank ones count as zero, and ties fall at
    random. The new risk is the mean over taking those columns from each `background` student.
    At least one column stays where there are several, or every method would equal chance.
    """
    mixer = Mixer(model, students, background)
    count, width = students.shape
    if count < 2:
        raise InputError("Faithfulness needs at least two students.")
    replaced = max(1, min(replaced, width - 1))
    chance = np.random.default_rng(seed).random((1 + RANDOM_DRAWS, count, width))
    orders = [
        np.lexsort((chance[0], -_sizes(method, table, students)))
        for method, table in attributions.items()
    ]
    chosen = np.array([*orders, *chance[1:].argsort()]).argsort() < replaced
    risks = mixer.score(
        (count, len(chosen), len(background)),
        lambda row, choice, donor: np.where(
            chosen[choice, row], count + donor[:, None], row[:, None]
        ),
    )
    changes = np.abs(risks.mean(axis=2).T - mixer.risk(students))
    random = changes[len(orders) :].mean(axis=0)
    results = []
    for method, top in zip(attributions, changes[: len(orders)], strict=True):
        gain = top - random
        margin = stdtrit(count - 1, 0.975) * gain.std(ddof=1) / np.sqrt(count)
        results.append(
            Faithfulness(
                method=method,
                replaced=replaced,
                top=top.mean(),
                random=random.mean(),
                low=gain.mean() - margin,
                high=gain.mean() + margin,
            )
        )
    return results


def _sizes(method: str, table: pd.DataFrame, students: pd.DataFrame) -> np.ndarray:
    if len(table) != len(students) or not table.columns.isin(students.columns).all():
        raise InputError(
            f"The attributions '{method}' need one row per student, and only the students' columns."
        )
    return table.reindex(columns=students.columns).astype(float).fillna(0).abs().to_numpy()
