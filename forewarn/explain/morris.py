"""Morris screening: how the risk moves when one column at a time takes a large step."""

from typing import Any

import numpy as np
import pandas as pd
from pydantic import BaseModel

from forewarn.errors import InputError
from forewarn.explain.mixing import Mixer, aligned, ascending
from forewarn.rows import draw_rows

MOST_REFERENCE = 5000
LEVELS = 50
"""Far more than the customary four, which would never visit a category held by a tenth."""


class MorrisEffect(BaseModel, frozen=True):
    """One column's elementary effects: risk per unit of the column's percentile scale, 0 to 1.

    `low` and `high` are the 95% interval of `mu_star`, their mean size. A large `sigma` means a
    curve or an interaction. The sign of `mu` has no meaning for a category.
    """

    column: str
    mu: float
    mu_star: float
    sigma: float
    low: float
    high: float


def morris_effects(
    model: Any, reference: pd.DataFrame, *, trajectories: int = 200, seed: int = 0
) -> list[MorrisEffect]:
    """SALib's design and analysis, with each level read as a percentile of `reference`.

    Categories are taken in alphabetical order, and blanks come last.
    """
    from SALib.analyze.morris import analyze
    from SALib.sample.morris import sample

    if trajectories < 2:
        raise InputError("Morris screening needs at least two trajectories.")
    reference = reference.iloc[draw_rows(len(reference), MOST_REFERENCE, seed)]
    reference = aligned(reference, reference.columns)
    count, width = reference.shape
    ladder = ascending(reference)[((np.arange(LEVELS) + 0.5) / LEVELS * count).astype(int)]
    problem = {
        "num_vars": width,
        "names": [f"x{position}" for position in range(width)],
        "bounds": [[0, 1]] * width,
    }
    design = sample(problem, trajectories, num_levels=LEVELS, seed=seed)
    risks = Mixer(model, reference).score(
        (len(design),),
        lambda row: np.take_along_axis(ladder, np.rint(design[row] * (LEVELS - 1)).astype(int), 0),
    )
    found = analyze(problem, design, risks, num_levels=LEVELS, seed=seed)
    figures = (found[name] for name in ("mu", "mu_star", "sigma", "mu_star_conf"))
    return [
        MorrisEffect(
            column=str(name),
            mu=mu,
            mu_star=mu_star,
            sigma=sigma,
            low=max(0.0, mu_star - margin),
            high=mu_star + margin,
        )
        for name, mu, mu_star, sigma, margin in zip(reference.columns, *figures, strict=True)
    ]
