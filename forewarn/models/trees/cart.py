"""CART's growing and pruning (Breiman et al. 1984), behind the tree and the forest.

Numbers are binned once, so that no node has to sort its students.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import xlogy

from forewarn.models.trees.scoring import Grove, Splits


@dataclass(frozen=True)
class Nodes(Splits):
    """A grown tree."""

    counts: np.ndarray
    """Of students, shaped (nodes, bands)."""

    @property
    def children_right(self) -> np.ndarray:
        return self.children_left + (self.children_left >= 0)

    @property
    def splits(self) -> np.ndarray:
        return np.flatnonzero(self.children_left >= 0)

    def leaves(self, features: np.ndarray) -> np.ndarray:
        numbers = np.arange(len(self.feature), dtype=np.float32)[:, None]
        return Grove([self], [numbers]).total(features)[:, 0].astype(int)

    def impurities(self) -> np.ndarray:
        """Each node's Gini impurity, times its share of the students."""
        sizes = self.counts.sum(axis=1)
        return (sizes - np.square(self.counts, dtype=float).sum(axis=1) / sizes) / sizes[0]

    def importances(self, features: int) -> np.ndarray:
        """The impurity that each feature's splits remove."""
        impurities, left = self.impurities(), self.children_left[self.splits]
        gains = impurities[self.splits] - impurities[left] - impurities[left + 1]
        return np.bincount(self.feature[self.splits], gains, features)

    def levels(self) -> list[np.ndarray]:
        """The nodes that split, from the root down."""
        levels, nodes = [], np.zeros(1, dtype=int)
        while len(nodes := nodes[self.children_left[nodes] >= 0]):
            levels.append(nodes)
            nodes = (self.children_left[nodes, None] + [0, 1]).ravel()
        return levels

    def standing(self, alphas: np.ndarray) -> np.ndarray:
        """Shaped (alphas, nodes): what stands for each node once the tree is pruned at alpha."""
        as_leaf = self.impurities() + alphas[:, None]
        cost, levels = as_leaf.copy(), self.levels()
        for nodes in reversed(levels):
            left = self.children_left[nodes]
            cost[:, nodes] = np.minimum(as_leaf[:, nodes], cost[:, left] + cost[:, left + 1])
        standing = np.tile(np.arange(len(self.counts)), (len(alphas), 1))
        for nodes in levels:
            cut = (standing[:, nodes] != nodes) | (cost[:, nodes] == as_leaf[:, nodes])
            for child in (self.children_left[nodes], self.children_left[nodes] + 1):
                standing[:, child] = np.where(cut, standing[:, nodes], child)
        return standing

    def pruned(self, alpha: float) -> Self:
        kept = self.standing(np.array([alpha]))[0] == np.arange(len(self.counts))
        left = self.children_left[kept]
        renumbered = np.where((left >= 0) & kept[left], np.cumsum(kept)[left] - 1, -1)
        parts = (self.feature, self.threshold, self.missing_go_to_left, self.counts)
        return type(self)(renumbered.astype(np.int32), *(part[kept] for part in parts))


class Grower:
    """Grows trees on any rows of one table.

    A feature with over `most_bins` values, 255 at most, is cut only at that many quantiles.
    """

    def __init__(self, features: np.ndarray, bands: np.ndarray, most_bins: int = 255) -> None:
        self.bands, self.n_bands = bands.astype(np.uint32), int(bands.max()) + 1
        self.codes = np.empty(features.T.shape, dtype=np.uint8)
        self.bins = np.empty(len(self.codes), dtype=np.int64)
        self.cuts = np.full((len(self.codes), most_bins), np.inf)
        for position, values in enumerate(np.ascontiguousarray(features.T)):
            blank = np.isnan(values)
            known = np.sort(values[~blank])
            rises = np.flatnonzero(known[1:] > known[:-1])
            if len(rises) >= most_bins:
                nearest = np.searchsorted(rises, np.arange(1, most_bins) * len(known) / most_bins)
                rises = rises[np.unique(nearest.clip(max=len(rises) - 1))]
            self.bins[position] = len(rises) + 1
            below, above = known[rises], known[rises + 1]
            middle = below / 2 + above / 2
            self.cuts[position, : len(rises)] = np.where(middle < above, middle, below)
            codes = np.searchsorted(below, values)
            self.codes[position] = np.where(blank, self.bins[position], codes)
        whole = np.arange(len(bands) + 1.0)
        self.xlogx, self.squares = xlogy(whole, whole), whole**2

    def grow(
        self,
        rows: np.ndarray,
        rng: np.random.Generator,
        *,
        min_leaf: int,
        max_depth: int | None = None,
        column_share: float = 1.0,
        least_gain: float = 0.0,
        entropy: bool = False,
    ) -> Nodes:
        """`least_gain` is the fall in `Nodes.impurities` that a split must bring."""
        from forewarn.models.trees.cart_loops import grow

        room = 2 * (len(rows) // min_leaf) + 1
        splits = np.full((room, 4), -1, dtype=np.int32)
        counts = np.zeros((room, self.n_bands), dtype=np.int32)
        competing = max(1, int(column_share * len(self.codes)))
        limits = (int(max_depth or room), int(min_leaf), competing, least_gain * len(rows) + 1e-9)
        terms = self.xlogx if entropy else self.squares
        seed, rows = int(rng.integers(2**31)), rows.astype(np.uint32)
        grown = grow(
            self.codes, self.bins, self.bands, rows, terms, entropy, limits, seed, splits, counts
        )
        left, feature, last, blanks_left = splits[:grown].T.copy()
        threshold = self.cuts[feature, last]
        return Nodes(left, feature, threshold, blanks_left == 1, counts[:grown].copy())
