"""`np.interp` for unsorted values, whose search would mislead the processor at every step."""

import numba
import numpy as np


@numba.njit(cache=True, nogil=True, error_model="numpy")
def interpolate(values: np.ndarray, knots: np.ndarray, scores: np.ndarray) -> np.ndarray:
    found = np.empty(len(values))
    below = np.zeros(len(values), np.uint32)
    span = len(knots) - 1
    while span > 1:
        half = np.uint32(span // 2)
        for row in range(len(values)):
            below[row] += half * (knots[below[row] + half] <= values[row])
        span -= int(half)
    for row in range(len(values)):
        low, high = below[row], np.uint32(below[row] + span)
        share = (values[row] - knots[low]) / (knots[high] - knots[low]) if span else 0.0
        found[row] = scores[low] + min(max(share, 0.0), 1.0) * (scores[high] - scores[low])
    return found
