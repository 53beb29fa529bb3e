"""CTGAN (Xu et al. 2019) on ranks, and on a budget of training steps.

A short run leaves a GAN's distributions rough, so it is asked only how the columns go together.
It learns the numbers' ranks and the categories, given the band. The order that it puts a band's new
rows in, column by column, is then filled with that band's real distribution.
"""

import numpy as np
from scipy.stats import rankdata
from sklearn.preprocessing import scale

from forewarn.settings.synthesis import Ctgan, Preset
from forewarn.synthesis.gan import Architecture, Gan
from forewarn.synthesis.generator import StudentGenerator, associations
from forewarn.threads import one_blas_thread

PRESETS: dict[Preset, Architecture] = {
    "small": Architecture(noise=32, generator=(96,), critic=(96, 96)),
    "wide": Architecture(noise=128, generator=(256, 256), critic=(256, 256)),
    "deep": Architecture(noise=32, generator=(96, 96, 96), critic=(96, 96, 96)),
}
CATEGORY_BINS = 12
MOST_COLUMNS = 100
"""A step's cost grows with the columns. Those that go least with others are drawn independently."""

FEW_STUDENTS = 500
"""Training stops at one step for each student, but a table of fewer gets this many."""


class CtganGenerator(StudentGenerator):
    """A CTGAN of the architecture that `preset` names, trained for up to `steps` batches."""

    limits = Ctgan

    def __init__(
        self,
        preset: Preset = "small",
        steps: int = 3000,
        max_rows: int = 10_000,
        random_state: int | None = None,
    ) -> None:
        self.preset = preset
        self.steps = steps
        self.max_rows = max_rows
        self.random_state = random_state

    def _fit(self, by_band: list[np.ndarray], rng: np.random.Generator) -> None:
        self.distributions_ = [np.sort(codes, axis=0) for codes in by_band]
        codes = np.vstack(by_band)
        strongest = associations(codes).max(axis=1)
        learnt = np.sort(np.argsort(-strongest, kind="stable")[:MOST_COLUMNS])
        is_number = self.is_number_[learnt]
        self.numbers_, self.categories_ = learnt[is_number], learnt[~is_number]
        bins = np.empty((len(codes), len(self.categories_)), dtype=int)
        for position, column in enumerate(self.categories_):
            bins[:, position] = _bin(codes[:, column])
        bands = np.repeat(np.arange(len(by_band)), [len(codes) for codes in by_band])
        self.gan_ = Gan(_standing(codes[:, self.numbers_]), bins, bands, PRESETS[self.preset], rng)
        with one_blas_thread():
            self.gan_.train(min(self.steps, max(FEW_STUDENTS, len(codes))), rng)

    def _sample(self, band: int, n: int, rng: np.random.Generator) -> np.ndarray:
        with one_blas_thread():
            numbers, bins = self.gan_.sample(band, n, rng)
        drawn = dict(zip([*self.numbers_, *self.categories_], [*numbers.T, *bins.T], strict=True))
        codes = np.empty((n, len(self.columns_)), dtype=np.int32, order="F")
        for column, real in enumerate(self.distributions_[band].T):
            # Noise below one bin's width breaks ties, and orders a column that was not learnt.
            noise = 0 if column in self.numbers_ else rng.random(n)
            lowest_first = np.argsort(drawn.get(column, 0) + noise)
            quantiles = (np.arange(n) * len(real) + rng.integers(len(real), size=n)) // n
            codes[lowest_first, column] = real[quantiles]
        return codes


def _standing(codes: np.ndarray) -> np.ndarray:
    """Each column's ranks, standardised. Blanks come lowest."""
    return scale(rankdata(codes, axis=0)) if codes.size else codes


def _bin(codes: np.ndarray) -> np.ndarray:
    """Up to `CATEGORY_BINS` bins of about equal size, in the codes' order."""
    if len(np.unique(codes)) > CATEGORY_BINS:
        codes = (rankdata(codes) - 0.5) * CATEGORY_BINS // len(codes)
    return np.unique(codes, return_inverse=True)[1]
