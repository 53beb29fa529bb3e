"""Strong triangular partitions: a student's degrees in a variable's sets add up to 1."""

import numpy as np

from forewarn.models.encoding import Encoder, Number
from forewarn.privacy import SMALLEST_GROUP

WORDS = {
    2: ["LOW", "HIGH"],
    3: ["LOW", "MEDIUM", "HIGH"],
    5: ["VERY LOW", "LOW", "MEDIUM", "HIGH", "VERY HIGH"],
}
TAIL = 0.05
"""The share of students beyond each end of a partition, so that outliers do not stretch it."""
SLACK, FEWEST = 1.25, 50
"""A partition is widened if a term of at least this many needs it to grow by over a quarter."""
SAMPLE = 4000
"""The ends come from this many of a term's students, whose order is scrambled."""


class Partitions:
    """Evenly spaced sets on each number, and two crisp ones on each level of a category."""

    def __init__(self, encoder: Encoder, sets: int) -> None:
        self.columns = encoder.owners
        self.words: list[list[str]] = []
        for feature in encoder.features:
            column = encoder.columns[feature.column]
            if isinstance(column, Number):
                self.words.append(WORDS[2 if len(column.knots) == 2 else sets])
            elif feature.level is not None:
                level = column.levels[feature.level]
                self.words.append([f"not {level}", level])
        self.words += [["not blank", "blank"] for _ in encoder.often_blank]
        self.widths = np.array([len(words) for words in self.words])
        self.starts = np.append(0, self.widths.cumsum())
        self.peaks: list[np.ndarray] = []
        """For each variable, the values that belong wholly to a set."""

    def stretch(self, variables: np.ndarray) -> dict[int, np.ndarray]:
        """Widens the partitions that a term overflows, or that have had one value only.

        Returns, for each, the degrees of its old peaks in its new sets.
        """
        ordered = np.sort(variables[:SAMPLE], axis=0).astype(float)
        # The report shows the ends, so they are never the most extreme students' values.
        few = min(SMALLEST_GROUP - 1, len(ordered) // 4)
        beyond = max(few, int(TAIL * len(ordered)))
        if not self.peaks:
            self.peaks = list(map(np.full, self.widths, ordered[beyond], strict=True))
        moves = {}
        for variable, (old, values) in enumerate(zip(self.peaks, ordered.T, strict=True)):
            low, high = min(old[0], values[beyond]), max(old[-1], values[-1 - beyond])
            if low == high:
                low, high = min(low, values[few]), max(high, values[-1 - few])
            span = old[-1] - old[0]
            if high - low > SLACK * span and (not span or len(values) >= FEWEST):
                new = self.peaks[variable] = np.linspace(low, high, len(old))
                moves[variable] = np.maximum(1 - abs(old[:, None] - new) / (new[1] - new[0]), 0)
        return moves

    def places(self, variables: np.ndarray) -> np.ndarray:
        """Each value's place among its sets, from 0 at the first one's peak."""
        low, step = np.array([(peaks[0], peaks[1] - peaks[0]) for peaks in self.peaks]).T
        places = variables - low.astype(np.float32)
        places /= np.where(step > 0, step, np.inf).astype(np.float32)
        return np.clip(places, 0, (self.widths - 1).astype(np.float32), out=places)
