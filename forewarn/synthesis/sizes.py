"""How many synthetic rows a model learns from, and which.

A size is `"3x"` (three times the real rows; any whole multiple will do) or `"balanced"` (a 5x
sample, cut down to equal bands). Samples come in random order, so one sample serves every size.
"""

import re
from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from forewarn.errors import InputError

BALANCED = "balanced"
BALANCED_FROM = 5


def rows_needed(sizes: Iterable[str], n_real: int) -> int:
    """The length of a sample that serves all of `sizes`.

    >>> rows_needed(["3x", "balanced"], 100)
    500
    """
    return n_real * max(map(_multiple, sizes), default=1)


def pick_rows(synthetic_bands: ArrayLike, n_real: int, size: str) -> np.ndarray:
    """The positions, in rising order, of the sample's rows that `size` uses."""
    needed = rows_needed([size], n_real)
    bands = np.asarray(synthetic_bands)[:needed]
    if len(bands) < needed:
        raise ValueError(f"Size '{size}' needs {needed} synthetic rows, not {len(bands)}.")
    if size != BALANCED:
        return np.arange(needed)
    by_band = [np.flatnonzero(bands == band) for band in np.unique(bands)]
    smallest = min(map(len, by_band))
    return np.sort(np.concatenate([rows[:smallest] for rows in by_band]))


def _multiple(size: str) -> int:
    if size == BALANCED:
        return BALANCED_FROM
    if not re.fullmatch(r"[1-9][0-9]*x", str(size)):
        raise InputError(f"'{size}' is not a size. Write a multiple such as 3x, or {BALANCED}.")
    return int(size[:-1])
