"""The one search for similar students, behind KNN and GRA."""

import numba
import numpy as np

compiled = numba.njit(cache=True, nogil=True, error_model="numpy", fastmath={"contract"})
BLOCK = 256
"""Cases scored at a time, so that they stay in the processor's nearest caches."""
STUDENTS_AT_ONCE = 16
TOGETHER = 4
"""Variables added in one pass. Their grey coefficients share one division."""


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
    used, count = np.flatnonzero(weights), cases.shape[1]
    spare = -len(used) % TOGETHER
    weights = np.pad(weights[used] * (rho or 1), (0, spare))
    used = np.pad(used, (0, spare))
    students, caps = np.ascontiguousarray(students[:, used]), caps[used]
    padded = np.pad(cases[used], ((0, 0), (0, -count % BLOCK)))
    blocks = np.ascontiguousarray(padded.reshape(len(used), -1, BLOCK).transpose(1, 0, 2))
    found = np.zeros((len(students), k), dtype=np.int64)
    similarity = np.full((len(students), k), -np.inf, dtype=np.float32)
    for first in range(0, len(students), STUDENTS_AT_ONCE):
        rows = slice(first, first + STUDENTS_AT_ONCE)
        totals = _similarities(students[rows], blocks, weights, caps, rho)
        flat = totals.reshape(len(totals), -1)
        flat[:, count:] = -np.inf
        # The k-th best of the best in each position of a block: no case below it can be chosen.
        floors = np.sort(totals.max(axis=1))[:, -k] if k <= BLOCK else flat.min(axis=1)
        _choose(flat, floors.copy(), found[rows], similarity[rows])
    return found, similarity


@compiled
def _similarities(
    students: np.ndarray, blocks: np.ndarray, weights: np.ndarray, caps: np.ndarray, rho: np.float32
) -> np.ndarray:
    totals = np.zeros((len(students), len(blocks), BLOCK), dtype=np.float32)
    for block in range(len(blocks)):
        for first in range(0, len(weights), TOGETHER):
            four = slice(first, first + TOGETHER)
            w0, w1, w2, w3 = weights[four]
            c0, c1, c2, c3 = caps[four]
            theirs = blocks[block, four]
            for student in range(len(students)):
                x0, x1, x2, x3 = students[student, four]
                for case in range(BLOCK):
                    a, b = min(abs(theirs[0, case] - x0), c0), min(abs(theirs[1, case] - x1), c1)
                    c, d = min(abs(theirs[2, case] - x2), c2), min(abs(theirs[3, case] - x3), c3)
                    if rho > 0:
                        a, b, c, d = a + rho, b + rho, c + rho, d + rho
                        above = (w0 * b + w1 * a) * (c * d) + (w2 * d + w3 * c) * (a * b)
                        added = above / ((a * b) * (c * d))
                    else:
                        added = -(w0 * a * a + w1 * b * b) - (w2 * c * c + w3 * d * d)
                    totals[student, block, case] += added
    return totals


@compiled
def _choose(totals: np.ndarray, floors: np.ndarray, found: np.ndarray, best: np.ndarray) -> None:
    last = found.shape[1] - 1
    for student in range(len(totals)):
        floor, filled = floors[student], 0
        for case in range(totals.shape[1]):
            total = totals[student, case]
            if total >= floor and total > best[student, last]:
                place, filled = min(filled, last), filled + 1
                while place > 0 and best[student, place - 1] < total:
                    best[student, place] = best[student, place - 1]
                    found[student, place] = found[student, place - 1]
                    place -= 1
                best[student, place], found[student, place] = total, case
