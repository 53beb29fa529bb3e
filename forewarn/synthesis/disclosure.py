"""Whether synthetic students give away the real ones that they were learnt from.

Real students resemble each other too, so each figure has held-out students as its yardstick.
Good figures do not make a table anonymous.
"""

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype
from pydantic import BaseModel

MOST_ROWS = 2_000
"""Distances are between random sets of at most this many rows, which bounds their cost."""


class Privacy(BaseModel, frozen=True):
    """Copies and distances, over the predictors.

    `exact_copies` synthetic rows, or `copy_share` of them, equal a training row, as
    `held_out_copy_share` of held-out rows do. The distances are medians of the Gower distance
    from a synthetic row to its nearest real one, among `reference_rows` of each kind.
    `closer_to_training` is 0.5 when the generator has learnt no row by heart.
    """

    exact_copies: int
    copy_share: float
    held_out_copy_share: float
    distance_to_training: float
    distance_to_held_out: float
    closer_to_training: float
    reference_rows: int


def score_privacy(
    train: pd.DataFrame, held_out: pd.DataFrame, synthetic: pd.DataFrame, rng: np.random.Generator
) -> Privacy:
    """Count copies among all rows, and measure distances on random ones."""
    copies = is_copy(synthetic, train)
    # A larger set has nearer neighbours, so the two must be of one size.
    size = min(len(train), len(held_out), MOST_ROWS)
    probes = synthetic.sample(min(len(synthetic), MOST_ROWS), random_state=rng)
    to_training, to_held_out = (
        nearest_distances(probes, real.sample(size, random_state=rng), scale=train)
        for real in (train, held_out)
    )
    return Privacy(
        exact_copies=int(copies.sum()),
        copy_share=copies.mean(),
        held_out_copy_share=is_copy(held_out, train).mean(),
        distance_to_training=float(np.median(to_training)),
        distance_to_held_out=float(np.median(to_held_out)),
        closer_to_training=(1 + np.sign(to_held_out - to_training).mean(dtype=float)) / 2,
        reference_rows=size,
    )


def is_copy(students: pd.DataFrame, real: pd.DataFrame) -> np.ndarray:
    """Whether each student equals some real one in every column. A blank equals a blank."""
    group = np.zeros(len(real) + len(students), dtype=np.int64)
    for name in real:
        codes, levels = pd.factorize(pd.concat([real[name], students[name]]), use_na_sentinel=False)
        group, _ = pd.factorize(group * len(levels) + codes)
    return np.isin(group[len(real) :], group[: len(real)])


def nearest_distances(
    students: pd.DataFrame, real: pd.DataFrame, *, scale: pd.DataFrame
) -> np.ndarray:
    """Each student's Gower distance, from 0 to 1, to the nearest real one.

    Numbers differ by their share of the column's range in `scale`. Unequal categories differ by
    1, as does a blank from any value.
    """
    total = np.zeros((len(students), len(real)), dtype=np.float32)
    for name, column in scale.items():
        both = pd.concat([students[name], real[name]])
        if is_numeric_dtype(column) and column.max() > column.min():
            scaled = (both - column.min()) / (column.max() - column.min())
            # Two ranges below the lowest value, a blank is at least 1 from every number.
            positions = scaled.clip(-1, 2).fillna(-2).to_numpy(dtype=np.float32)
        else:
            positions = pd.factorize(both)[0].astype(np.float32)
        gaps = positions[: len(students), None] - positions[len(students) :]
        total += np.minimum(np.abs(gaps, out=gaps), 1, out=gaps)
    return total.min(axis=1) / scale.shape[1]
