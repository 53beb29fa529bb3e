"""The fuzzy Hoeffding tree's compiled loop over students.

A variable's value arrives as a place among its sets: 1.25 is three quarters the second set and one
quarter the third. The sets of all variables lie side by side, and `starts` marks each one's first.
"""

import math

import numba
import numpy as np

from forewarn.models.streams.fuzzy_nodes import LEAF, Limits, Nodes
from forewarn.models.streams.fuzzy_splits import review

RATE, MOST_TRUST = np.float32(0.3), np.float32(3)
ZERO, ONE = np.float32(0), np.float32(1)


def learn(
    nodes: Nodes, starts: np.ndarray, places: np.ndarray, bands: np.ndarray, limits: Limits
) -> None:
    _pass(nodes, starts, np.ascontiguousarray(places), bands.astype(np.int64), limits)


def vote(nodes: Nodes, starts: np.ndarray, places: np.ndarray) -> np.ndarray:
    """The mean of the leaves' probabilities, weighted by how far each student belongs to them."""
    # A model that was loaded from a memory map is read-only, which numba would refuse.
    nodes = Nodes(*map(np.array, nodes))
    no_bands, no_limits = np.zeros(0, np.int64), Limits(0.0, 0.0, 0.0, 0.0, 0)
    return _pass(nodes, np.array(starts), np.ascontiguousarray(places), no_bands, no_limits)


@numba.njit(cache=True, nogil=True, error_model="numpy", fastmath={"reassoc", "nnan", "nsz"})
def _pass(
    nodes: Nodes, starts: np.ndarray, places: np.ndarray, bands: np.ndarray, limits: Limits
) -> np.ndarray:
    """Votes on each student, and then learns from them unless `bands` is empty."""
    counts, totals, logs, priors = nodes.counts, nodes.totals, nodes.logs, nodes.priors
    variable, children, waited = nodes.variable, nodes.children, nodes.waited
    trust, firmness, (room, n_bands, n_sets) = nodes.trust, nodes.firmness, counts.shape
    degrees, slopes = np.empty(n_sets, np.float32), np.empty(n_sets, np.float32)
    reached, weights = np.empty(room, np.int64), np.empty(room, np.float64)
    votes, chances = np.zeros((len(places), n_bands)), np.empty(n_bands, np.float64)
    learning = len(bands) > 0
    if learning:
        review(nodes, starts, limits, reached, not learning)
    for student in range(len(places)):
        for at in range(n_sets):
            degrees[at] = 0
        for column in range(places.shape[1]):
            place = places[student, column]
            lower = min(int(place), starts[column + 1] - starts[column] - 2)
            upper = place - np.float32(lower)
            degrees[np.uint64(starts[column] + lower)] = ONE - upper
            degrees[np.uint64(starts[column] + lower + 1)] = upper

        reached[0], weights[0], step, found, due = 0, 1, 0, 1, False
        while step < found:
            node, weight, step = reached[step], weights[step], step + 1
            split = variable[node]
            if split != LEAF:
                for branch in range(starts[split + 1] - starts[split]):
                    if degrees[starts[split] + branch] > 0:
                        reached[found] = children[node, branch]
                        weights[found] = weight * degrees[starts[split] + branch]
                        found += 1
            else:
                top, total = -1e300, 0.0
                for band in range(n_bands):
                    likelihood = ZERO
                    for at in range(n_sets):
                        likelihood += trust[node, at] * logs[node, band, at] * degrees[at]
                    chances[band] = priors[node, band] + likelihood
                    top = max(top, chances[band])
                for band in range(n_bands):
                    behind = max(chances[band] - top, -30)
                    chances[band] = math.exp(behind) if behind else 1.0
                    total += chances[band]
                for band in range(n_bands):
                    chances[band] /= total
                    votes[student, band] += weight * chances[band]
            if not learning:
                continue

            truth = bands[student]
            if split == LEAF:  # One step of AdaGrad on the leaf's log loss.
                for at in range(n_sets):
                    slopes[at] = 0
                for band in range(n_bands):
                    error = np.float32(weight * ((band == truth) - chances[band]))
                    for at in range(n_sets):
                        slopes[at] += error * logs[node, band, at] * degrees[at]
                for at in range(n_sets):
                    firmness[node, at] += slopes[at] * slopes[at]
                    move = RATE * slopes[at] / np.sqrt(firmness[node, at] + ONE)
                    trust[node, at] = min(max(trust[node, at] + move, ZERO), MOST_TRUST)
            for at in range(n_sets):
                counts[node, truth, at] += weight * degrees[at]
            totals[node, truth] += weight
            waited[node] += weight
            due |= waited[node] >= limits.grace_period
        if due:
            review(nodes, starts, limits, reached, due)
    if learning:
        review(nodes, starts, limits, reached, not learning)
    return votes
