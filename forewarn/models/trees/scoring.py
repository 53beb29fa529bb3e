"""Many trees packed for fast scoring. Reasons and explanations score millions of rows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

LARGEST = np.finfo(np.float32).max
CELLS_AT_ONCE = 50_000
"""Every tree reads a batch again, so it must fit in the processor's cache."""
MOST_ROWS = 1024


@dataclass(frozen=True)
class Splits:
    """A tree, in scikit-learn's terms. Parents come first, and siblings are side by side."""

    children_left: np.ndarray
    feature: np.ndarray
    threshold: np.ndarray
    missing_go_to_left: np.ndarray


class Grove:
    """The sum over `trees` of the value in the leaf reached. `values[tree]` is (nodes, outputs)."""

    def __init__(self, trees: Sequence[Splits], values: Sequence[np.ndarray]) -> None:
        sizes = [len(tree.feature) for tree in trees]
        self.roots = np.cumsum([0, *sizes[:-1]], dtype=np.uint32)
        left, feature, threshold, blanks_left = (
            np.concatenate([getattr(tree, part) for tree in trees])
            for part in ("children_left", "feature", "threshold", "missing_go_to_left")
        )
        leaf = left < 0
        # A leaf leads to itself, so a student who arrives early waits there for the others.
        self.left = np.where(leaf, np.arange(len(left)), left + self.roots.repeat(sizes)).astype(
            np.uint32
        )
        self.threshold = np.where(leaf, np.inf, threshold.clip(max=LARGEST)).astype(np.float32)
        self.slot = np.where(leaf, 0, 2 * feature + blanks_left).astype(np.uint32)
        self.values = np.concatenate(values, dtype=np.float32)

    def total(self, features: np.ndarray) -> np.ndarray:
        from forewarn.models.trees.cart_loops import add_leaves

        totals = np.zeros((len(features), self.values.shape[1]))
        batch = min(MOST_ROWS, CELLS_AT_ONCE // features.shape[1] + 1)
        for first in range(0, len(features), batch):
            rows = slice(first, first + batch)
            nodes = (self.roots, self.left, self.slot, self.threshold, self.values)
            add_leaves(features[rows], *nodes, totals[rows])
        return totals
