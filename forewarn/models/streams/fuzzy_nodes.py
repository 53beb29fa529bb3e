"""The fuzzy Hoeffding tree's whole state: arrays whose size is fixed before the first student."""

from typing import NamedTuple

import numpy as np

LEAF, FREE = -1, -2
"""What `Nodes.variable` holds for a leaf, and for a row that is not in the tree."""
FIRST_TRUST = 0.3
"""Columns overlap, so plain naive Bayes counts the same evidence several times."""


class Limits(NamedTuple):
    grace_period: float
    split_confidence: float
    tie_threshold: float
    min_fraction: float
    max_leaves: int


class Nodes(NamedTuple):
    """One row a node. The root is row 0."""

    variable: np.ndarray
    parent: np.ndarray
    children: np.ndarray
    gain: np.ndarray
    waited: np.ndarray
    """The weight of students since the node was last reviewed."""
    trust: np.ndarray
    """Each set's power in the likelihood. All 1 is plain naive Bayes, and all 0 the band shares."""
    firmness: np.ndarray
    """How much evidence stands behind `trust`."""
    totals: np.ndarray
    """By band, with the students whom the parent had seen on this branch before it split."""
    priors: np.ndarray
    counts: np.ndarray
    """Fuzzy counts by band and set, since the node was made."""
    shares: np.ndarray
    logs: np.ndarray


def root_only(max_leaves: int, branches: int, sets: int) -> Nodes:
    """Room for the largest tree, with no band yet."""
    rows = 2 * max_leaves - 1
    return Nodes(
        variable=np.array([LEAF] + [FREE] * (rows - 1)),
        parent=np.full(rows, -1),
        children=np.full((rows, branches), -1),
        gain=np.zeros(rows),
        waited=np.zeros(rows),
        trust=np.full((rows, sets), FIRST_TRUST, np.float32),
        firmness=np.zeros((rows, sets), np.float32),
        totals=np.zeros((rows, 0)),
        priors=np.zeros((rows, 0)),
        counts=np.zeros((rows, 0, sets)),
        shares=np.zeros((rows, 0, sets)),
        logs=np.zeros((rows, 0, sets), np.float32),
    )


def carried_over(nodes: Nodes, bands: int, retention: float) -> Nodes:
    """A copy for a new term: older students count for less, and new bands start empty."""

    def widened(array: np.ndarray) -> np.ndarray:
        wide = np.zeros((len(array), bands, *array.shape[2:]), array.dtype)
        wide[:, : array.shape[1]] = array
        return wide

    new = Nodes(*(array.copy() for array in nodes[:7]), *map(widened, nodes[7:]))
    for weights in (new.firmness, new.totals, new.counts):
        weights *= retention
    return new


def move_sets(nodes: Nodes, variable: int, first: int, degrees: np.ndarray) -> None:
    """Carries a variable's counts over to its new sets, and takes back the splits on it."""
    sets = slice(first, first + len(degrees))
    nodes.counts[..., sets] = nodes.counts[..., sets] @ degrees
    nodes.trust[:, sets], nodes.firmness[:, sets] = FIRST_TRUST, 0
    while len(splits := np.flatnonzero(nodes.variable == variable)):
        below = nodes.children[splits[0]]
        while len(below := below[below >= 0]):
            nodes.variable[below], below = FREE, nodes.children[below].ravel()
        nodes.variable[splits[0]], nodes.children[splits[0]] = LEAF, -1
