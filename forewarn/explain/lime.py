"""LIME: a weighted linear model of the risk around each student."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from forewarn.errors import InputError
from forewarn.explain.bins import bin_codes
from forewarn.explain.mixing import Mixer, aligned, draw_rows

MOST_REFERENCE = 5000
QUARTILES = 4
KERNEL_WIDTH = 0.75
"""Times the square root of the number of columns, as in the `lime` package."""
RIDGE = 1.0


@dataclass(frozen=True)
class Lime:
    """`weights` are the risk added by being in the student's own quartile or category.

    `fit` is the weighted R² of each student's linear model. Distrust weights where it is low.
    """

    weights: pd.DataFrame
    fit: pd.Series

    @property
    def importance(self) -> pd.Series:
        """Each column's mean absolute weight."""
        return self.weights.abs().mean()


def lime_weights(
    model: Any,
    students: pd.DataFrame,
    reference: pd.DataFrame,
    *,
    neighbours: int = 5000,
    seed: int = 0,
) -> Lime:
    """Tabular LIME with quartile bins, over `neighbours` mixed from the rows of `reference`.

    Tabular LIME draws neighbours without regard to the student, who enters only through the
    weights. So they are drawn and scored once, for all students.
    """
    if neighbours < 1:
        raise InputError("LIME needs at least one neighbour.")
    reference = reference.iloc[draw_rows(len(reference), MOST_REFERENCE, seed)]
    reference = aligned(reference, students.columns)
    mixer = Mixer(model, students, reference)
    count, width = students.shape
    drawn = count + np.random.default_rng(seed).integers(len(reference), size=(neighbours, width))
    sources = np.vstack([np.repeat(np.arange(count)[:, None], width, axis=1), drawn])
    own_risks, risks = np.split(mixer.score((len(sources),), lambda row: sources[row]), [count])
    codes = bin_codes(pd.concat([students, reference]), reference, QUARTILES)
    neighbour_codes = np.take_along_axis(codes, drawn, axis=0)
    fits = [
        _local_model(np.vstack([own, neighbour_codes]) == own, np.r_[own_risk, risks])
        for own, own_risk in zip(codes[:count], own_risks, strict=True)
    ]
    weights, scores = zip(*fits, strict=True)
    return Lime(
        pd.DataFrame(np.array(weights), students.index, students.columns),
        pd.Series(scores, students.index, name="fit"),
    )


def _local_model(alike: np.ndarray, risks: np.ndarray) -> tuple[np.ndarray, float]:
    width = alike.shape[1]
    design = alike.astype(float)
    squared_distance = width - design @ np.ones(width)
    closeness = np.exp(-squared_distance / (2 * KERNEL_WIDTH**2 * width))
    root, total = np.sqrt(closeness), closeness.sum()
    design -= closeness @ design / total
    design *= root[:, None]
    risks = risks - risks[0]  # so that a constant risk centres to exactly zero
    target = (risks - closeness @ risks / total) * root
    weights = np.linalg.solve(design.T @ design + RIDGE * np.eye(width), target @ design)
    missed, spread = target - design @ weights, target @ target
    return weights, float(1 - missed @ missed / spread) if spread else 1.0
