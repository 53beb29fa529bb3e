"""CTGAN's conditional vector, and its training by sampling."""

import numpy as np


class Conditions:
    """What the generator is asked for: a band, and one category of one column.

    `cells` has a row per student and a column per categorical column. It holds each category's
    position among all `categories` of all those columns.
    """

    def __init__(self, bands: np.ndarray, cells: np.ndarray, categories: int) -> None:
        self.bands, self.cells = bands, cells
        self.first_category = int(bands.max()) + 1
        self.width = self.first_category + categories

    def for_training(self, n: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """`n` real rows and their conditions, each as likely as the logarithm of its frequency.

        So a rare band or category is practised far more often than its share.
        """
        asked = np.ones((len(self.bands), 1), int) if not self.cells.size else self.cells
        kinds = (asked * self.first_category + self.bands[:, None]).ravel()
        counts = np.bincount(kinds)[kinds]
        chances = np.log1p(counts) / counts
        return np.divmod(rng.choice(len(kinds), n, p=chances / chances.sum()), asked.shape[1])

    def for_band(
        self, band: int, n: int, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        """`n` conditions of one band, in their real shares."""
        rows = rng.choice(np.flatnonzero(self.bands == band), n)
        return rows, rng.integers(max(1, self.cells.shape[1]), size=n)

    def vectors(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        vectors, each = np.zeros((len(rows), self.width), np.float32), np.arange(len(rows))
        vectors[each, self.bands[rows]] = 1
        if self.cells.size:
            vectors[each, self.first_category + self.cells[rows, columns]] = 1
        return vectors
