"""Partial dependence (PDP), and the line of each student behind it (ICE)."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from pydantic import BaseModel

from forewarn.errors import InputError, did_you_mean
from forewarn.explain.bins import is_number
from forewarn.explain.mixing import Mixer, aligned
from forewarn.privacy import SMALLEST_GROUP

TAIL = 0.02
CODED_SHARE = 0.8
"""A number is read as a coded answer when this share of students hold one of its common values."""


class Curve(BaseModel, frozen=True):
    """The mean risk with `column` set to each of `values`, and to blank where blanks are common."""

    column: str
    numeric: bool
    values: list[float] | list[str]
    risks: list[float]
    blank_risk: float | None


@dataclass(frozen=True)
class Dependence:
    """`curve` may be shared. `ice` has a row per student and a column per value, blank last."""

    curve: Curve
    ice: pd.DataFrame


def partial_dependence(
    model: Any, students: pd.DataFrame, column: str, reference: pd.DataFrame, *, points: int = 12
) -> Dependence:
    """The risk of `students` as `column` takes up to `points` real values of `reference`.

    The grid leaves out rare categories and codes, and the ten most extreme students at each end.
    It is empty where nothing is left.
    """
    if column not in students.columns:
        hint = did_you_mean(str(column), map(str, students.columns))
        raise InputError(f"There is no column '{column}'.{hint}")
    cells = aligned(reference, students.columns)[column]
    numeric = is_number(cells)
    values = (_number_grid if numeric else _category_grid)(cells.dropna(), points)
    rows = [int(cells.isin([value]).to_numpy().argmax()) for value in values]
    if cells.isna().sum() >= SMALLEST_GROUP:
        rows.append(int(cells.isna().to_numpy().argmax()))
    risks = np.empty((len(students), 0))
    if rows:
        varied = students.columns == column
        risks = Mixer(model, students, reference.iloc[rows]).score(
            (len(students), len(rows)),
            lambda row, point: np.where(varied, len(students) + point[:, None], row[:, None]),
        )
    means = risks.mean(axis=0).tolist()
    curve = Curve(
        column=str(column),
        numeric=numeric,
        values=list(map(float, values)) if numeric else list(map(str, values)),
        risks=means[: len(values)],
        blank_risk=means[-1] if len(rows) > len(values) else None,
    )
    return Dependence(curve, pd.DataFrame(risks, students.index, cells.iloc[rows]))


def _category_grid(known: pd.Series, points: int) -> list[Any]:
    counts = known.value_counts()
    return sorted(counts[counts >= SMALLEST_GROUP].index[:points], key=str)


def _number_grid(known: pd.Series, points: int) -> list[Any]:
    counts = known.value_counts()
    common = counts[counts >= SMALLEST_GROUP]
    if common.sum() >= CODED_SHARE * len(known):
        if len(common) <= points:
            return sorted(common.index)
        known = known[known.isin(common.index)]
    tail = max(SMALLEST_GROUP, int(TAIL * len(known)))
    inner = np.sort(known.to_numpy())[tail:-tail]
    if not len(inner):
        return []
    return list(np.unique(inner[np.linspace(0, len(inner) - 1, points).astype(int)]))
