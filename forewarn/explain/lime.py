"""LIME: a weighted linear model of the risk around each student."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from forewarn.errors import InputError
from forewarn.explain.bins import bin_codes
from forewarn.explain.mixing import Mixer, aligned, ascending
from forewarn.rows import draw_rows

MOST_REFERENCE = 5000
QUARTILES = 4
KERNEL_WIDTH = 0.75
"""Times the square root of the number of columns, as in the `lime` package."""
RIDGE = 1 / 5000
"""For each neighbour: `lime` has a penalty of 1 on 5,000 of them."""
NEIGHBOURS = 2048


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


class Neighbourhood:
    """`neighbours` mixed from the rows of `reference`, and their risks.

    Tabular LIME draws neighbours without regard to the student, who enters only through the
    weights. So they are scored once, and `explain` never calls the model. They follow a Sobol
    sequence, which balances the quartiles of the columns against each other as chance does not.
    It is most even at a power of two.
    """

    def __init__(
        self, model: Any, reference: pd.DataFrame, *, neighbours: int = NEIGHBOURS, seed: int = 0
    ) -> None:
        # Imported here so that the report can read results without loading scipy.stats.
        from scipy.stats.qmc import Sobol

        if neighbours < 1:
            raise InputError("LIME needs at least one neighbour.")
        self.reference = reference.iloc[draw_rows(len(reference), MOST_REFERENCE, seed)]
        mixer = Mixer(model, self.reference)
        count, width = self.reference.shape
        points = Sobol(width, rng=seed).random_base2(int(neighbours - 1).bit_length())
        ranks = (points[:neighbours] * count).astype(int)
        self.sources = np.take_along_axis(ascending(self.reference), ranks, axis=0)
        self.risks = mixer.score((neighbours,), lambda row: self.sources[row])

    def explain(self, students: pd.DataFrame) -> Lime:
        students = aligned(students, self.reference.columns)
        codes = bin_codes(pd.concat([students, self.reference]), self.reference, QUARTILES)
        own, others = np.split(codes, [len(students)])
        neighbours = np.take_along_axis(others, self.sources, axis=0)
        fits = [_local_model(neighbours == student, self.risks) for student in own]
        weights, scores = zip(*fits, strict=True)
        return Lime(
            pd.DataFrame(np.array(weights), students.index, students.columns),
            pd.Series(scores, students.index, name="fit"),
        )


def lime_weights(
    model: Any,
    students: pd.DataFrame,
    reference: pd.DataFrame,
    *,
    neighbours: int = NEIGHBOURS,
    seed: int = 0,
) -> Lime:
    """Tabular LIME with quartile bins. For students who come one by one, keep a `Neighbourhood`."""
    columns = aligned(students, students.columns).columns
    around = Neighbourhood(model, aligned(reference, columns), neighbours=neighbours, seed=seed)
    return around.explain(students)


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
    penalty = RIDGE * len(risks) * np.eye(width)
    weights = np.linalg.solve(design.T @ design + penalty, target @ design)
    missed, spread = target - design @ weights, target @ target
    return weights, float(1 - missed @ missed / spread) if spread else 1.0
