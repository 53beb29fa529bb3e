"""The one search for similar students, behind KNN and GRA."""

import numba
import numpy as np

BLOCK = 512
"""Cases scored at a time, so that their running totals stay in the processor's nearest cache."""


@numba.njit(cache=True, nogil=True, error_model="numpy")
def most_similar(
    students: np.ndarray,
    cases: np.ndarray,
    weights: np.ndarray,
    caps: np.ndarray,
    rho: np.float32,
    k: int,
) -> tuple[np.ndarray, np.ndarray]:
    """Each student's `k` most similar cases and their similarities, best first.

    `cases` has one row per variable. A difference d stops at that variable's cap, and counts
    rho / (d + rho), the grey relational coefficient, or -d² where `rho` is 0. Ties go to the
    earlier case.
    """
    found = np.zeros((len(students), k), dtype=np.int64)
    similarity = np.full((len(students), k), -np.inf, dtype=np.float32)
    for first in range(0, cases.shape[1], BLOCK):
        block = np.ascontiguousarray(cases[:, first : first + BLOCK])
        totals = np.empty(block.shape[1], dtype=np.float32)
        for student in range(len(students)):
            totals[:] = 0
            for variable in range(len(block)):
                weight, cap = weights[variable], caps[variable]
                value, row = students[student, variable], block[variable]
                if weight == 0:
                    continue
                if rho > 0:
                    for case in range(len(row)):
                        totals[case] += weight * rho / (min(abs(row[case] - value), cap) + rho)
                else:
                    for case in range(len(row)):
                        difference = min(abs(row[case] - value), cap)
                        totals[case] -= weight * difference * difference
            best, best_cases = similarity[student], found[student]
            for case in range(len(totals)):
                place = k - 1
                if totals[case] > best[place]:
                    while place > 0 and best[place - 1] < totals[case]:
                        best[place], best_cases[place] = best[place - 1], best_cases[place - 1]
                        place -= 1
                    best[place], best_cases[place] = totals[case], first + case
    return found, similarity
