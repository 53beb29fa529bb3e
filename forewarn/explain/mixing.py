"""Scoring made-up students, each of whose cells is copied from a real one."""

from collections.abc import Callable
from math import prod
from typing import Any

import numpy as np
import pandas as pd

from forewarn.errors import InputError
from forewarn.explain.risk import risk_of

MOST_ROWS, MOST_CELLS = 50_000, 4_000_000
"""The most that the model is given in one call."""


class Mixer:
    """Scores mixtures of the rows of `tables`, which are numbered as if stacked.

    A mixture names a source row for each column. Copying cells keeps types, categories, codes
    and blanks as they are, so no explainer can hand the model a value that nobody has.
    """

    def __init__(self, model: Any, *tables: pd.DataFrame) -> None:
        self.risk = risk_of(model)
        self.columns = tables[0].columns
        pool = pd.concat([aligned(table, self.columns) for table in tables], ignore_index=True)
        self.cells = [cells.array for _, cells in pool.items()]
        # Many mixtures coincide. A random 64-bit key per distinct value finds them in one pass.
        rng = np.random.default_rng(0)
        self.keys = [
            rng.integers(2**64, size=len(pool) + 1, dtype=np.uint64)[pd.factorize(cells)[0]]
            for cells in self.cells
        ]

    def score(self, shape: tuple[int, ...], sources: Callable[..., np.ndarray]) -> np.ndarray:
        """An array of `shape`, holding the risk of one mixture at each position.

        `sources` gets a batch of positions, one array per axis, and returns their source rows,
        shaped (batch, columns). Only one batch of mixtures is ever in memory.
        """
        risks = np.empty(prod(shape))
        batch = max(1, min(MOST_ROWS, MOST_CELLS // len(self.columns)))
        for start in range(0, len(risks), batch):
            positions = np.arange(start, min(start + batch, len(risks)))
            risks[positions] = self._score(sources(*np.unravel_index(positions, shape)).T)
        return risks.reshape(shape)

    def _score(self, sources: np.ndarray) -> np.ndarray:
        keys = sum(key[rows] for key, rows in zip(self.keys, sources, strict=True))
        _, distinct, copies = np.unique(keys, return_index=True, return_inverse=True)
        mixed = {
            name: cells.take(rows[distinct])
            for name, cells, rows in zip(self.columns, self.cells, sources, strict=True)
        }
        return self.risk(pd.DataFrame(mixed))[copies]


def aligned(students: pd.DataFrame, columns: pd.Index) -> pd.DataFrame:
    """`students` with just `columns`, in that order."""
    if students.empty:
        raise InputError("An explanation needs at least one student and one column.")
    if students.columns.has_duplicates:
        repeated = students.columns[students.columns.duplicated()][0]
        raise InputError(f"Column '{repeated}' appears twice. Rename or drop one.")
    if missing := [name for name in columns if name not in students.columns]:
        raise InputError(f"Column '{missing[0]}' is in one table of students and not the other.")
    return students[columns]


def ascending(students: pd.DataFrame) -> np.ndarray:
    """Each column's rows from its lowest value up. Categories are alphabetical, and blanks last."""
    coded = [pd.factorize(cells, sort=True) for _, cells in students.items()]
    ranks = np.column_stack([codes % (len(values) + 1) for codes, values in coded])
    return ranks.argsort(axis=0, kind="stable")
