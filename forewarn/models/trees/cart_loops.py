"""The compiled loops that grow trees and send students down them."""

import numba
import numpy as np

compiled = numba.njit(cache=True, nogil=True, error_model="numpy")
IN_STEP = 32
"""Students who go down a tree together, so that the processor need not guess any one's turn."""


@compiled
def grow(
    codes: np.ndarray,
    bins: np.ndarray,
    bands: np.ndarray,
    rows: np.ndarray,
    terms: np.ndarray,
    entropy: bool,
    limits: tuple[int, int, int, float],
    seed: int,
    splits: np.ndarray,
    counts: np.ndarray,
) -> int:
    """Grows a tree on `rows` into `splits` and `counts`, and returns its number of nodes.

    `codes[feature]` holds each student's bin, where `bins[feature]` stands for a blank. A row of
    `splits` is the left child, the feature, the last bin to go left, and whether blanks do.
    `terms[n]` is n log n for `entropy`, and n² for Gini's impurity.
    """
    max_depth, min_leaf, competing, least_gain = limits
    n_bands = counts.shape[1]
    np.random.seed(seed)
    features = np.arange(len(codes))
    spans = np.zeros((len(splits), 3), np.int64)  # of `rows`, and then the depth
    spans[0, 1], grown = len(rows), 1
    tally = np.zeros((256, n_bands), np.uint32)
    sizes, filled = np.zeros(256, np.uint32), np.zeros(256, np.uint32)
    left, theirs = np.zeros(n_bands, np.uint32), np.empty(len(rows), np.uint32)
    for node in range(len(splits)):
        if node == grown:
            break
        first, end, depth = spans[node, 0], spans[node, 1], spans[node, 2]
        here, size, total = rows[first:end], end - first, counts[node]
        for place in range(size):
            theirs[place] = bands[here[place]]
            total[theirs[place]] += 1
        if depth == max_depth or size < 2 * min_leaf or total[bands[here[0]]] == size:
            continue
        best = 0.0
        for band in range(n_bands):
            best += terms[total[band]]
        best = least_gain + (best - terms[size] if entropy else best / size)
        chosen, last, blanks_left = -1, 0, False
        for tried in range(len(features)):
            if tried >= competing and chosen >= 0:
                break
            drawn = tried + int(np.random.random() * (len(features) - tried))
            features[tried], features[drawn] = features[drawn], features[tried]
            feature = features[tried]
            for place in range(size):
                code = codes[feature, here[place]]
                tally[code, theirs[place]] += 1
                sizes[code] += 1
            blank, count = bins[feature], np.uint32(0)
            for code in range(blank + 1):
                filled[count] = code
                count = np.uint32(count + (sizes[code] > 0))
            for side in range(2 if sizes[blank] else 1):
                on_left = side * sizes[blank]
                for band in range(n_bands):
                    left[band] = side * tally[blank, band]
                for place in range(count - 1 - side):
                    code = filled[place]
                    on_left += sizes[code]
                    on_right = size - on_left
                    by_left = by_right = 0.0
                    for band in range(n_bands):
                        left[band] += tally[code, band]
                        by_left += terms[left[band]]
                        by_right += terms[np.uint32(total[band] - left[band])]
                    if entropy:
                        purity = by_left + by_right - terms[on_left] - terms[on_right]
                    else:
                        purity = by_left / on_left + by_right / on_right
                    if purity > best and min(on_left, on_right) >= min_leaf:
                        best, chosen, above = purity, feature, filled[place + 1]
                        last = blank - 1 if above == blank else (code + above - 1) // 2
                        blanks_left = side == 1 if sizes[blank] else on_left > on_right
            for place in range(count):
                sizes[filled[place]] = 0
                for band in range(n_bands):
                    tally[filled[place], band] = 0
        if chosen < 0:
            continue
        middle = first
        for position in range(first, end):
            row = rows[position]
            code = codes[chosen, row]
            rows[position], rows[middle] = rows[middle], row
            middle += (code <= last) | (blanks_left & (code == bins[chosen]))
        splits[node, 0], splits[node, 1] = grown, chosen
        splits[node, 2], splits[node, 3] = last, blanks_left
        spans[grown, 0], spans[grown, 1], spans[grown, 2] = first, middle, depth + 1
        spans[grown + 1, 0], spans[grown + 1, 1], spans[grown + 1, 2] = middle, end, depth + 1
        grown += 2
    return grown


@compiled
def add_leaves(
    features: np.ndarray,
    roots: np.ndarray,
    left: np.ndarray,
    slot: np.ndarray,
    threshold: np.ndarray,
    values: np.ndarray,
    totals: np.ndarray,
) -> None:
    """Adds to `totals` the values of the leaves that each row of `features` reaches."""
    # Each feature has two slots: a blank is above every threshold in one, and below in the other.
    width = np.uint32(2 * features.shape[1])
    slots = np.empty(len(features) * width, np.float32)
    for row in range(len(features)):
        for feature in range(features.shape[1]):
            value, place = features[row, feature], row * width + 2 * feature
            slots[place] = np.inf if np.isnan(value) else value
            slots[place + 1] = -np.inf if np.isnan(value) else value
    reached = np.empty(IN_STEP, np.uint32)
    for root in roots:
        for first in range(0, len(features), IN_STEP):
            count = min(IN_STEP, len(features) - first)
            reached[:] = root
            moved = np.uint32(1)
            while moved:
                moved, start = np.uint32(0), np.uint64(first * width)
                for student in range(count):
                    node = reached[student]
                    child = np.uint32(left[node] + (slots[start + slot[node]] > threshold[node]))
                    reached[student], moved = child, np.uint32(moved | (child ^ left[child]))
                    start += width
            for student in range(count):
                for output in range(values.shape[1]):
                    totals[np.uint64(first + student), output] += values[reached[student], output]
