"""CTGAN (Xu et al. 2019) through SDV, on a budget of training steps.

A short run leaves CTGAN's distributions rough, so it is asked only how the columns go together.
It learns each student's standing within their own band, in coarse bins, so that every step
serves all bands. The order that it puts a band's new rows in, column by column, is then filled
with that band's real distribution.
"""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from math import ceil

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

BATCH = 100
GENERATOR_RATE = 3e-3
DISCRIMINATOR_RATE = 3e-3
NUMBER_BINS = 6
CATEGORY_BINS = 12

MOST_COLUMNS = 40
"""A step's cost grows with the columns. Those that go least with others are drawn independently."""

ROWS_AT_ONCE = 20_000
"""CTGAN holds the rows that it samples one-hot, so a large sample is drawn in parts."""


class CtganGenerator(StudentGenerator):
    """A CTGAN of the architecture that `preset` names, trained for about `steps` batches."""

    def __init__(
        self,
        preset: Preset = "small",
        steps: int = 400,
        max_rows: int = 10_000,
        random_state: int | None = None,
    ) -> None:
        self.preset = preset
        self.steps = steps
        self.max_rows = max_rows
        self.random_state = random_state

    def _fit(self, by_band: list[np.ndarray], rng: np.random.Generator) -> None:
        Ctgan(preset=self.preset, steps=self.steps, max_rows=self.max_rows)
        self.distributions_ = [np.sort(codes, axis=0) for codes in by_band]
        most_bins = np.where(self.is_number_, NUMBER_BINS, CATEGORY_BINS)
        bins = np.vstack([np.transpose([*map(_bin, codes.T, most_bins)]) for codes in by_band])
        varying = np.flatnonzero(np.ptp(bins, axis=0))
        self.synthesizer_ = None
        if len(varying) > 1:
            strongest = associations(bins[:, varying]).max(axis=1)
            learnt = np.sort(varying[np.argsort(-strongest, kind="stable")[:MOST_COLUMNS]])
            # SDV crashes on pandas' categories and unsigned integers, so it is given text.
            table = pd.DataFrame(rng.permutation(bins[:, learnt]), columns=learnt.astype(str))
            self.synthesizer_ = _train(table.astype(str), PRESETS[self.preset], self.steps, rng)

    def _sample(self, band: int, n: int, rng: np.random.Generator) -> np.ndarray:
        bins = self._sample_bins(n, rng)
        codes = np.empty(bins.shape, dtype=np.int32, order="F")
        for column, real in enumerate(self.distributions_[band].T):
            # Noise below one bin's width breaks ties, and keeps the order of the bins.
            lowest_first = np.argsort(bins[:, column] + rng.random(n))
            quantiles = (np.arange(n) * len(real) + rng.integers(len(real), size=n)) // n
            codes[lowest_first, column] = real[quantiles]
        return codes

    def _sample_bins(self, n: int, rng: np.random.Generator) -> np.ndarray:
        """A column that the network did not learn has one bin, and so a random order."""
        bins = np.zeros((n, len(self.columns_)), dtype=np.int8, order="F")
        if self.synthesizer_ is not None:
            with _contained(rng):
                # SDV samples from one fixed seed unless this is called, and has no public way.
                self.synthesizer_._set_random_state(int(rng.integers(2**31)))
                for start in range(0, n, ROWS_AT_ONCE):
                    part = self.synthesizer_.sample(min(ROWS_AT_ONCE, n - start))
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
    # CTGAN counts in epochs of one step per whole batch, so the rows are trimmed to fit the budget.
    epochs = ceil(steps / max(1, len(bins) // BATCH))
    bins = bins.head((ceil(steps / epochs) + 1) * BATCH - 1)
    columns = {name: {"sdtype": "categorical"} for name in bins}
    with _contained(rng):
        synthesizer = CTGANSynthesizer(
            Metadata.load_from_dict({"tables": {"bins": {"columns": columns}}}),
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
