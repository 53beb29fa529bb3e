"""Every score and test for several fitted models, on the same test students."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from pydantic import BaseModel

from forewarn.compare.mcnemar import Pair, compare_pairs
from forewarn.compare.metrics import Estimate, Scores, score_model
from forewarn.compare.ranks import FEWEST_MODELS, Ranking, rank_models

FEWEST_BLOCKS = 5
MOST_BLOCKS = 20
SMALLEST_BLOCK = 15


class Comparison(BaseModel, frozen=True):
    """`baseline` gives every student the training rows' band shares, so predicts the majority.

    `blocks` is how many blocks the test students fill. With under five, or under three models,
    `ranking` is None.
    """

    alpha: float
    scores: dict[str, Scores]
    baseline: Scores
    pairs: list[Pair]
    blocks: int
    ranking: Ranking | None

    def score_table(self) -> pd.DataFrame:
        """A row for each model. Each score has the columns `value`, `low` and `high`."""
        rows = {
            model: {
                (name, end): figure
                for name, score in scores
                if isinstance(score, Estimate)
                for end, figure in score
            }
            for model, scores in self.scores.items()
        }
        return pd.DataFrame.from_dict(rows, orient="index")

    def pair_table(self) -> pd.DataFrame:
        """McNemar's test, with a row for each pair of models."""
        columns = ["first", "second", "only_first", "only_second", "statistic", "p", "p_holm"]
        return pd.DataFrame(map(dict, self.pairs), columns=columns)


def compare_models(
    bands: ArrayLike,
    probabilities: Mapping[str, np.ndarray],
    *,
    training_shares: ArrayLike,
    control: str | None = None,
    alpha: float = 0.05,
    resamples: int = 1000,
    seed: int = 0,
) -> Comparison:
    """Score each model, test each pair, and rank the models by accuracy within blocks.

    `bands` are codes from 0, where 0 is at risk, and each model's `probabilities` have a column
    for each. The rank tests' `control` is the first model, unless another is named.
    """
    bands = np.asarray(bands)
    scores = {
        name: score_model(bands, given, resamples=resamples, seed=seed)
        for name, given in probabilities.items()
    }
    majority = np.tile(np.asarray(training_shares, dtype=float), (len(bands), 1))
    right = {name: np.argmax(given, axis=1) == bands for name, given in probabilities.items()}
    blocks = stratified_blocks(bands, seed=seed)
    ranking = None
    if len(blocks) >= FEWEST_BLOCKS and len(right) >= FEWEST_MODELS:
        accuracies = [[model[block].mean() for model in right.values()] for block in blocks]
        names = list(right)
        ranking = rank_models(accuracies, names, control=control or names[0], alpha=alpha)
    return Comparison(
        alpha=alpha,
        scores=scores,
        baseline=score_model(bands, majority, resamples=resamples, seed=seed),
        pairs=compare_pairs(right),
        blocks=len(blocks),
        ranking=ranking,
    )


def stratified_blocks(bands: np.ndarray, *, seed: int) -> list[np.ndarray]:
    """Deal the students' positions into as many blocks as they fill, band by band."""
    count = min(MOST_BLOCKS, len(bands) // SMALLEST_BLOCK)
    shuffled = np.random.default_rng(seed).permutation(len(bands))
    by_band = shuffled[np.argsort(bands[shuffled], kind="stable")]
    return [by_band[first::count] for first in range(count)]
