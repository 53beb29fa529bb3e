"""Compare CTGAN's three presets on a table of students.

    python examples/ctgan_presets.py FILE --target Target --at-risk Dropout --exclude '2nd sem'

Each generator is fitted on a stratified 70% of the rows. A tree learns from a sample three times
that size, and is tested on the other 30%. Real rows, CART and an untrained CTGAN are yardsticks.
"""

import argparse
from pathlib import Path
from time import process_time

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.model_selection import train_test_split
from threadpoolctl import threadpool_limits

from forewarn.errors import InputError
from forewarn.models.trees.decision_tree import TreeClassifier
from forewarn.synthesis.cart import CartGenerator
from forewarn.synthesis.ctgan import PRESETS, CtganGenerator
from forewarn.synthesis.quality import score_sample
from forewarn.tables.bands import discretise
from forewarn.tables.choices import Choices
from forewarn.tables.propose import propose


def compare_presets(students: pd.DataFrame, bands: np.ndarray, seeds: int) -> pd.DataFrame:
    """One row of figures for each source of training rows and each seed."""
    train, test, train_bands, test_bands = train_test_split(
        students, bands, test_size=0.3, stratify=bands, random_state=0
    )
    generators = {
        "cart": CartGenerator(),
        "ctgan, 1 step": CtganGenerator(steps=1),
        **{f"ctgan, {preset}": CtganGenerator(preset) for preset in PRESETS},
    }
    figures = []
    for seed in range(seeds):
        tree = TreeClassifier(random_state=seed)
        accuracy = tree.fit(train, train_bands).score(test, test_bands)
        figures.append({"source": "real rows", "accuracy": accuracy})
        for name, unfitted in generators.items():
            generator = clone(unfitted).set_params(random_state=seed)
            started = process_time()
            sample = generator.fit(train, train_bands).sample(3 * len(train))
            seconds = process_time() - started
            scores = score_sample(train, train_bands, test, *sample, seed=seed)
            figures.append(
                {
                    "source": name,
                    "accuracy": tree.fit(*sample).score(test, test_bands),
                    "CPU s": seconds,
                    "quality": scores.fidelity.quality,
                    "correlations kept": scores.fidelity.correlations_kept,
                    "copies": scores.privacy.copy_share,
                    "closer to training": scores.privacy.closer_to_training,
                }
            )
    return pd.DataFrame(figures)


def main() -> None:
    parser = argparse.ArgumentParser(description="Compare CTGAN's three presets on a table.")
    parser.add_argument("table", type=Path)
    parser.add_argument("--target", required=True, help="the outcome column")
    parser.add_argument("--at-risk", action="append", default=[], help="an outcome that is at risk")
    parser.add_argument("--cuts", help="where a numeric outcome's bands meet, such as 60,80")
    parser.add_argument("--exclude", action="append", default=[], help="columns to leave out")
    parser.add_argument("--seeds", type=int, default=3, help="how many runs to average")
    given = parser.parse_args()
    if given.seeds < 1:
        parser.error("--seeds must be at least 1")
    choices = Choices(given.target, given.at_risk, cuts=given.cuts, exclude=given.exclude)
    try:
        proposal = propose(given.table, choices)
        bands, _ = discretise(proposal.cohort.past, proposal.settings)
    except InputError as error:
        parser.error(str(error))
    past, predictors = proposal.cohort.past, proposal.settings.columns.predictors
    print(f"{len(past)} students, {len(predictors)} predictors, mean of {given.seeds} seeds")
    with threadpool_limits(1):
        figures = compare_presets(past[predictors], bands, given.seeds)
    by_source = figures.groupby("source", sort=False)
    means = by_source.mean()
    means.insert(1, "lowest", by_source["accuracy"].min())
    print(means.round(3).to_string(na_rep="-"))


if __name__ == "__main__":
    main()
