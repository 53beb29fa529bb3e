"""Preprocessing: fitted on training rows, and stored inside each model."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtri

from forewarn.privacy import SMALLEST_GROUP
from forewarn.text import fold, spelt, tidy, unused

MOST_LEVELS = 50
QUANTILES = np.linspace(0, 1, 65)
OTHER, BLANK = "other", "blank"


class Number:
    """A numeric column, as seen in training."""

    def __init__(self, cells: pd.Series) -> None:
        self.name = str(cells.name)
        values = self.read(cells)
        known = np.sort(values[~np.isnan(values)])
        self.blanks = len(values) - len(known)
        known = known if len(known) else np.zeros(1)
        self.whole = bool((known == known.round()).all())
        self.median = float(known[(len(known) - 1) // 2] + known[len(known) // 2]) / 2
        self.knots = np.unique(known[np.rint(QUANTILES * (len(known) - 1)).astype(int)])
        # Half z-score and half normal score: distances keep their meaning, yet a few students
        # with thousands of clicks do not flatten everyone else.
        ranks = np.searchsorted(known, self.knots) + np.searchsorted(known, self.knots, "right")
        z = np.clip((self.knots - known.mean()) / (known.std() or 1.0), -3, 3)
        self.scores = (z + ndtri(ranks / (2 * len(known)))) / 2

    def read(self, cells: pd.Series) -> np.ndarray:
        try:
            values = cells.to_numpy(dtype=float, na_value=np.nan)
        except ValueError:  # NumPy's own message would quote the cell
            raise ValueError(
                f"Column '{self.name}' holds text, where training had numbers."
            ) from None
        if np.isinf(values).any():
            raise ValueError(f"Column '{self.name}' holds an infinite number.")
        return values

    def filled(self, values: np.ndarray) -> np.ndarray:
        return np.where(np.isnan(values), self.median, values)

    def standardised(self, values: np.ndarray) -> np.ndarray:
        from forewarn.models.interpolation import interpolate

        return interpolate(self.filled(values), self.knots, self.scores)

    def unit(self, values: np.ndarray) -> np.ndarray:
        return np.interp(self.filled(values), self.knots[[0, -1]], [0, 1])


class Category:
    """A text column. Levels too rare to name, and unseen ones, share the level "other"."""

    def __init__(self, cells: pd.Series) -> None:
        self.name = str(cells.name)
        codes, distinct = pd.factorize(cells)
        counts = np.bincount(codes[codes >= 0], minlength=len(distinct)).tolist()
        totals: Counter[str] = Counter()
        commonest = {}
        for count, spelling in sorted(zip(counts, map(spelt, distinct.tolist()), strict=True)):
            totals[fold(spelling)] += count
            commonest[fold(spelling)] = spelling
        common = totals.most_common(MOST_LEVELS)
        self.keys = sorted(key for key, count in common if count >= SMALLEST_GROUP)
        self.levels = [tidy(commonest[key]) for key in self.keys]
        self.levels += [unused(OTHER, self.keys), unused(BLANK, self.keys)]
        self.counts = np.bincount(self.read(cells).astype(int), minlength=len(self.levels))

    def read(self, cells: pd.Series) -> np.ndarray:
        """Each cell's position in `levels`."""
        codes, spellings = pd.factorize(cells)
        position = {key: code for code, key in enumerate(self.keys)}
        other = len(self.keys)
        known = [position.get(fold(spelt(spelling)), other) for spelling in spellings.tolist()]
        return np.array([*known, other + 1], dtype=float)[codes]


@dataclass(frozen=True)
class Feature:
    """One column of an encoded matrix: a number, or one level of a category."""

    column: int
    level: int | None = None


class Encoder:
    """Turns students into the matrices that the different kinds of model need."""

    def __init__(self, students: pd.DataFrame) -> None:
        self.columns = [
            Number(cells) if pd.api.types.is_numeric_dtype(cells) else Category(cells)
            for _, cells in students.items()
        ]
        self.names = [column.name for column in self.columns]
        self.features: list[Feature] = []
        for position, column in enumerate(self.columns):
            if isinstance(column, Number):
                self.features.append(Feature(position))
            else:
                seen = np.flatnonzero(column.counts).tolist()
                self.features += [Feature(position, level) for level in seen]
        # Being blank can itself be a sign, but only where enough students show what it means.
        self.often_blank = [
            position
            for position, column in enumerate(self.columns)
            if isinstance(column, Number) and column.blanks >= SMALLEST_GROUP
        ]

    def indicators(self, students: pd.DataFrame) -> np.ndarray:
        """For trees: numbers in their own units, and 0 or 1 for each level.

        A blank number stays blank where training saw enough of them, and is the median elsewhere.
        """
        matrix = _matrix(self._spread(self._read(students)))
        for place in np.flatnonzero(np.isnan(matrix).any(axis=0)):
            position = self.features[place].column
            column = self.columns[position]
            if isinstance(column, Number) and position not in self.often_blank:
                matrix[:, place] = column.filled(matrix[:, place])
        return matrix

    def standardised(self, students: pd.DataFrame) -> np.ndarray:
        """For networks and linear models: centred numbers, levels, and flags for blanks."""
        values = self._read(students)
        flags = self._blank_flags(values)
        for position, column in enumerate(self.columns):
            if isinstance(column, Number):
                values[position] = column.standardised(values[position])
        return _matrix(self._spread(values) + flags)

    def profiles(self, students: pd.DataFrame, *, unit: bool) -> np.ndarray:
        """For neighbours: one variable per column, then flags for blanks.

        Categories are codes. Numbers span 0 to 1 if `unit`, and are standardised otherwise.
        """
        values = self._read(students)
        flags = self._blank_flags(values)
        for position, column in enumerate(self.columns):
            if isinstance(column, Number):
                values[position] = (column.unit if unit else column.standardised)(values[position])
        return _matrix(values + flags)

    @property
    def owners(self) -> list[int]:
        """The column behind each variable of `standardised`."""
        return [feature.column for feature in self.features] + self.often_blank

    def by_column(self, weights: np.ndarray) -> np.ndarray:
        """Each column's sum of `weights`, which are those of `indicators` or `standardised`."""
        return np.bincount(self.owners[: len(weights)], weights)

    @property
    def categorical(self) -> np.ndarray:
        """Which variables of `profiles` are codes."""
        kinds = [isinstance(column, Category) for column in self.columns]
        return np.array(kinds + [True] * len(self.often_blank))

    def _read(self, students: pd.DataFrame) -> list[np.ndarray]:
        """Numbers are read as one block. If that is faulty, its columns say which and why."""
        names = [column.name for column in self.columns if isinstance(column, Number)]
        numbers = {}
        with suppress(ValueError):
            block = students[names].to_numpy(dtype=float, na_value=np.nan)
            if not np.isinf(block).any():
                numbers = dict(zip(names, block.T, strict=True))
        return [
            numbers[column.name] if column.name in numbers else column.read(students[column.name])
            for column in self.columns
        ]

    def _blank_flags(self, values: list[np.ndarray]) -> list[np.ndarray]:
        return [np.isnan(values[position]) for position in self.often_blank]

    def _spread(self, values: list[np.ndarray]) -> list[np.ndarray]:
        return [
            values[part.column] if part.level is None else values[part.column] == part.level
            for part in self.features
        ]


def _matrix(columns: list[np.ndarray]) -> np.ndarray:
    return np.ascontiguousarray(np.array(columns, dtype=np.float32).T)
