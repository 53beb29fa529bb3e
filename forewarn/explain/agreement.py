"""How far the explainers agree on which columns matter."""

import numpy as np
import pandas as pd
from pydantic import BaseModel


class Agreement(BaseModel, frozen=True):
    """`spearman[i][j]` compares two `methods`. It is None if either rates all columns alike."""

    methods: list[str]
    spearman: list[list[float | None]]


def rank_agreement(importance: pd.DataFrame) -> Agreement:
    """Rank correlations in a table that has a row per predictor and a column per method."""
    matrix = importance.corr(method="spearman").to_numpy()
    return Agreement(
        methods=[str(method) for method in importance.columns],
        spearman=[[None if np.isnan(rho) else rho for rho in row] for row in matrix],
    )
