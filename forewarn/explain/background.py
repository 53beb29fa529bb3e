"""A few real students who stand for the whole class."""

from typing import Any

import numpy as np
import pandas as pd

from forewarn.explain.bins import bin_codes
from forewarn.explain.mixing import aligned
from forewarn.explain.risk import risk_of
from forewarn.rows import draw_rows

MOST_CANDIDATES = 2000
RESOLUTIONS = (2, 4, 8, 16)


def typical_students(
    model: Any, students: pd.DataFrame, size: int = 32, *, seed: int = 0
) -> pd.DataFrame:
    """`size` rows whose columns and risks are spread as in `students`.

    SHAP's cost grows with its background, and a small random one skews every student's values
    the same way. This is kernel herding: each pick fills the bins that are furthest behind.
    """
    students = aligned(students, students.columns)
    if len(students) <= size:
        return students
    candidates = students.iloc[draw_rows(len(students), max(size, MOST_CANDIDATES), seed)]
    risks = pd.DataFrame({"risk": risk_of(model)(candidates)})
    tables = (candidates, risks)
    codes = np.hstack([bin_codes(table, table, bins) for table in tables for bins in RESOLUTIONS])
    weights = np.ones(codes.shape[1])
    weights[-len(RESOLUTIONS) :] = np.sqrt(students.shape[1])
    codes += np.r_[0, np.cumsum(codes.max(axis=0) + 1)[:-1]]
    shares = np.bincount(codes.ravel()) / len(codes)
    excess = np.zeros_like(shares)
    picks: list[int] = []
    for _ in range(size):
        excess -= shares
        crowding = excess[codes] @ weights
        crowding[picks] = np.inf
        picks.append(int(crowding.argmin()))
        excess[codes[picks[-1]]] += 1
    return candidates.iloc[picks]
