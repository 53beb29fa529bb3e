"""Everything that is measured of one synthetic sample, but for what a model learns from it."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from pydantic import BaseModel

from forewarn.synthesis.disclosure import Privacy, score_privacy
from forewarn.synthesis.fidelity import Fidelity, score_fidelity
from forewarn.synthesis.profiles import Profile, profile_columns

MOST_ROWS = 20_000
"""Fidelity is measured on at most this many rows of each table. More barely move it."""


class SampleScores(BaseModel, frozen=True):
    """Aggregates only, so they may go in the report. `rows` is the sample's length."""

    rows: int
    fidelity: Fidelity
    privacy: Privacy
    profiles: list[Profile]


def score_sample(
    train: pd.DataFrame,
    train_bands: ArrayLike,
    held_out: pd.DataFrame,
    synthetic: pd.DataFrame,
    synthetic_bands: ArrayLike,
    *,
    seed: int = 0,
) -> SampleScores:
    """Score a sample against the rows that its generator saw, and real ones that it did not."""
    if train.empty or held_out.empty or synthetic.empty:
        raise ValueError("Scoring a sample needs training, held-out and synthetic students.")
    train_bands, synthetic_bands = np.asarray(train_bands), np.asarray(synthetic_bands)
    held_out, synthetic = held_out[train.columns], synthetic[train.columns]
    rng = np.random.default_rng(seed)
    real, made = (np.sort(rng.permutation(len(rows))[:MOST_ROWS]) for rows in (train, synthetic))
    real_part, made_part = train.iloc[real], synthetic.iloc[made]
    return SampleScores(
        rows=len(synthetic),
        fidelity=score_fidelity(
            real_part, train_bands[real], made_part, synthetic_bands[made], rng
        ),
        privacy=score_privacy(train, held_out, synthetic, rng),
        profiles=profile_columns(real_part, train_bands[real], made_part),
    )
