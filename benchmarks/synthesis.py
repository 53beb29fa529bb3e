"""CTGAN beside SDV's stock CTGANSynthesizer, and beside no generator at all.

A time covers fitting and a sample of three times the training rows. A tree learns from the sample
and is tested on real students whom no generator saw.
"""

import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from sklearn.model_selection import train_test_split

from benchmarks.harness import DATA, Row, oulad_study, peer, scratch, timed
from forewarn.models.trees.decision_tree import TreeClassifier
from forewarn.study import paths
from forewarn.study.store import Workspace
from forewarn.synthesis.ctgan import CtganGenerator
from forewarn.synthesis.quality import score_sample
from forewarn.tables.bands import discretise
from forewarn.tables.choices import Choices
from forewarn.tables.propose import propose
from forewarn.tasks.sides import read_side

TABLES = {
    "xAPI-Edu": ("xapi_edu/xAPI-Edu-Data.csv", Choices("Class", ["L"])),
    "dropout": ("uci_dropout/data.csv", Choices("Target", ["Dropout"], exclude=["2nd sem"])),
}
MULTIPLE = 3
STOCK_EPOCHS = 300
PEER = ("sdv==2.0.0", "pyarrow")

type Sample = tuple[pd.DataFrame, np.ndarray]


@dataclass(frozen=True)
class Split:
    train: pd.DataFrame
    test: pd.DataFrame
    train_bands: np.ndarray
    test_bands: np.ndarray

    def accuracy(self, students: pd.DataFrame, bands: np.ndarray) -> float:
        return TreeClassifier(random_state=0).fit(students, bands).score(self.test, self.test_bands)

    def figures(self, samples: list[Sample]) -> str:
        """Means over the samples."""
        scores = [score_sample(self.train, self.train_bands, self.test, *each) for each in samples]
        return (
            f"tree {np.mean([self.accuracy(*each) for each in samples]):.3f}, "
            f"quality {np.mean([each.fidelity.quality for each in scores]):.3f}, "
            f"correlations {np.mean([each.fidelity.correlations_kept for each in scores]):.0%}"
        )


def _ours(split: Split, seed: int) -> Sample:
    generator = CtganGenerator(random_state=seed).fit(split.train, split.train_bands)
    return generator.sample(MULTIPLE * len(split.train))


def _no_generator(split: Split, seed: int) -> Sample:
    """The real rows repeated, with each column shuffled within each band."""
    rng = np.random.default_rng(seed)
    rows = np.argsort(split.train_bands, kind="stable").repeat(MULTIPLE)
    bands = split.train_bands[rows]
    shuffled = {
        name: cells.array[rows[np.lexsort((rng.random(len(rows)), bands))]]
        for name, cells in split.train.items()
    }
    return pd.DataFrame(shuffled), bands


def _stock(split: Split, epochs: int) -> tuple[Sample, float]:
    command = [*peer("sdv_ctgan", *PEER), str(epochs), str(MULTIPLE * len(split.train))]
    with scratch() as folder:
        table = split.train.assign(band=split.train_bands.astype(str))
        table.to_parquet(folder / "real.parquet", index=False)
        seconds = float(subprocess.check_output(command, cwd=folder))
        made = pd.read_parquet(folder / "made.parquet")
    return (made.drop(columns="band"), made["band"].to_numpy(dtype=int)), seconds


def _compare(name: str, split: Split, seeds: int, epochs: int) -> Row:
    samples, times = zip(*(timed(partial(_ours, split, s)) for s in range(seeds)), strict=True)
    quality = (
        f"{split.figures(list(samples))}. "
        f"Real rows: tree {split.accuracy(split.train, split.train_bands):.3f}. "
        f"No generator: {split.figures([_no_generator(split, seed) for seed in range(seeds)])}"
    )
    theirs, their_seconds = _stock(split, epochs)
    if epochs < STOCK_EPOCHS:
        peer = f"stock CTGAN, only {epochs} of its {STOCK_EPOCHS} epochs: a lower bound"
    else:
        peer, quality = "stock CTGAN", f"{quality}. Stock: {split.figures([theirs])}"
    what = f"CTGAN, {name} ({len(split.train):,} x {split.train.shape[1]})"
    return Row(what, float(np.mean(times)), peer, their_seconds, quality)


def measure() -> Iterator[Row]:
    for name, (file, choices) in TABLES.items():
        proposal = propose(DATA / file, choices)
        students = proposal.cohort.past[proposal.settings.columns.predictors]
        bands, _ = discretise(proposal.cohort.past, proposal.settings)
        split = train_test_split(students, bands, test_size=0.3, stratify=bands, random_state=0)
        yield _compare(name, Split(*split), seeds=3, epochs=STOCK_EPOCHS)
    study = Workspace(oulad_study())
    train, test = read_side(study, paths.TRAIN), read_side(study, paths.TEST)
    split = Split(train.students, test.students, train.bands, test.bands)
    yield _compare("OULAD day 28", split, seeds=1, epochs=2)
