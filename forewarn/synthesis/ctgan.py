"""CTGAN (Xu et al. 2019) through SDV, on a budget of training steps.

A short run leaves CTGAN's distributions rough, so it is asked only how the columns go together.
Each band has its own network, which learns coarse bins. The order that it puts its rows in,
column by column, is then filled with the band's real distribution.
"""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
import pandas as pd
import torch
from joblib import parallel_config
from scipy.stats import rankdata
from sdv.metadata import Metadata
from sdv.single_table import CTGANSynthesizer

from forewarn.settings.synthesis import Ctgan, Preset
from forewarn.synthesis.generator import BLANK, StudentGenerator, associations


@dataclass(frozen=True)
class Architecture:
    """The length of the generator's noise, and the widths of both networks' hidden layers."""

    noise: int
    generator: tuple[int, ...]
    discriminator: tuple[int, ...]


PRESETS: dict[Preset, Architecture] = {
    "small": Architecture(noise=32, generator=(96,), discriminator=(96,)),
    "wide": Architecture(noise=128, generator=(256, 256), discriminator=(256, 256)),
    "deep": Architecture(noise=32, generator=(96, 96, 96), discriminator=(96, 96, 96)),
}

BATCH = 200
GENERATOR_RATE = 3e-3
DISCRIMINATOR_RATE = 3e-3
NUMBER_BINS = 6
CATEGORY_BINS = 12

FEWEST_STUDENTS = 20
"""A network could only learn fewer by heart. A smaller band's columns are drawn independently."""

MOST_COLUMNS = 40
"""A step's cost grows with the columns. Those that go least with others are drawn independently."""

ROWS_AT_ONCE = 20_000
"""CTGAN holds the rows that it samples one-hot, so a large sample is drawn in parts."""


class CtganGenerator(StudentGenerator):
    """One CTGAN per band, of the architecture that `preset` names.

    The bands share `steps` training steps equally, however many rows the table has.
    """

    def __init__(
        self,
        preset: Preset = "small",
        steps: int = 900,
        max_rows: int = 10_000,
        random_state: int | None = None,
    ) -> None:
        self.preset = preset
        self.steps = steps
        self.max_rows = max_rows
        self.random_state = random_state

    def _fit_band(self, codes: np.ndarray, rng: np.random.Generator) -> "_Network":
        Ctgan(preset=self.preset, steps=self.steps, max_rows=self.max_rows)
        ordered = np.sort(codes, axis=0)
        varying = np.flatnonzero(ordered[0] != ordered[-1])
        if len(codes) < FEWEST_STUDENTS or len(varying) < 2:
            return _Network(ordered, synthesizer=None)
        strongest = associations(codes[:, varying]).max(axis=1)
        learnt = np.sort(varying[np.argsort(-strongest, kind="stable")[:MOST_COLUMNS]])
        most_bins = np.where(self.is_number_, NUMBER_BINS, CATEGORY_BINS)
        # SDV crashes on pandas' categories and unsigned integers, so it is given text.
        bins = pd.DataFrame(
            {str(column): _bin(codes[:, column], most_bins[column]) for column in learnt}
        ).astype(str)
        steps = max(1, self.steps // int((self.counts_ >= FEWEST_STUDENTS).sum()))
        return _Network(ordered, _train(bins, PRESETS[self.preset], steps, rng))


@dataclass(frozen=True)
class _Network:
    """One band's real codes, each column sorted on its own, and its trained CTGAN."""

    ordered: np.ndarray
    synthesizer: CTGANSynthesizer | None

    def sample(self, n: int, rng: np.random.Generator) -> np.ndarray:
        bins = self._sample_bins(n, rng)
        codes = np.empty(bins.shape, dtype=np.int32, order="F")
        for column, real in enumerate(self.ordered.T):
            # Noise below one bin's width breaks ties, and keeps the order of the bins.
            lowest_first = np.argsort(bins[:, column] + rng.random(n))
            quantiles = (np.arange(n) * len(real) + rng.integers(len(real), size=n)) // n
            codes[lowest_first, column] = real[quantiles]
        return codes

    def _sample_bins(self, n: int, rng: np.random.Generator) -> np.ndarray:
        """A column that the network did not learn has one bin, and so a random order."""
        bins = np.zeros((n, self.ordered.shape[1]), dtype=np.int8, order="F")
        if self.synthesizer is not None:
            with _contained(rng):
                self.synthesizer.reset_sampling()
                for start in range(0, n, ROWS_AT_ONCE):
                    part = self.synthesizer.sample(min(ROWS_AT_ONCE, n - start))
                    bins[start : start + len(part), part.columns.astype(int)] = part.astype(np.int8)
        return bins


def _bin(codes: np.ndarray, most: int) -> np.ndarray:
    """Up to `most` bins of about equal size, in the codes' order. Blanks have one more."""
    filled = codes != BLANK
    levels, position = np.unique(codes[filled], return_inverse=True)
    if len(levels) > most:
        position = (rankdata(position) - 0.5) * most // len(position)
    bins = np.full(len(codes), BLANK)
    bins[filled] = position
    return bins


def _train(
    bins: pd.DataFrame, architecture: Architecture, steps: int, rng: np.random.Generator
) -> CTGANSynthesizer:
    # CTGAN counts in epochs of one step per whole batch. Even one must fit in the budget.
    bins = bins.head(steps * BATCH)
    epochs = steps // max(1, len(bins) // BATCH)
    columns = {name: {"sdtype": "categorical"} for name in bins}
    with _contained(rng):
        synthesizer = CTGANSynthesizer(
            Metadata.load_from_dict({"tables": {"band": {"columns": columns}}}),
            embedding_dim=architecture.noise,
            generator_dim=architecture.generator,
            discriminator_dim=architecture.discriminator,
            generator_lr=GENERATOR_RATE,
            discriminator_lr=DISCRIMINATOR_RATE,
            batch_size=BATCH,
            epochs=epochs,
            pac=1,
            # Left on, this makes rare bins commoner in the sample than they are.
            log_frequency=False,
            enable_gpu=False,
        )
        synthesizer.fit(bins)
    return synthesizer


@contextmanager
def _contained(rng: np.random.Generator) -> Iterator[None]:
    """Run SDV seeded, on one thread and with no pool, then put back the global state it uses."""
    seed = int(rng.integers(2**31))
    numpy_state, threads = np.random.get_state(), torch.get_num_threads()
    with (
        torch.random.fork_rng(devices=[]),
        parallel_config(backend="sequential"),
        warnings.catch_warnings(),
    ):
        warnings.filterwarnings("ignore", message="We strongly recommend saving the metadata")
        np.random.seed(seed)
        torch.default_generator.manual_seed(seed)
        torch.set_num_threads(1)
        try:
            yield
        finally:
            np.random.set_state(numpy_state)
            torch.set_num_threads(threads)
