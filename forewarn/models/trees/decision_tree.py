"""DT: a CART tree, pruned by cross-validation."""

from functools import partial
from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field, PositiveInt

from forewarn.models.base import StudentClassifier, band_shares, generator
from forewarn.models.description import Description, Rule, ranked
from forewarn.models.encoding import Encoder
from forewarn.models.trees.cart import Grower, Nodes
from forewarn.models.trees.conditions import leaf_conditions
from forewarn.privacy import SMALLEST_GROUP
from forewarn.rows import deal_folds

Complexity = Annotated[float, Field(gt=0, lt=1)]
FOLDS = 5
SHRINKAGE = 5.0
"""A node's band shares lean towards its parent's, as if it held this many more students."""


class TreeClassifier(StudentClassifier):
    """A decision tree whose rules read in the table's own names and units (Breiman et al. 1984).

    Cross-validation picks the pruning between the two ends of `complexity`, which are shares of
    the root's impurity. It has up to `max_depth` levels, and `min_leaf` students or more in a leaf.

    >>> from forewarn.simulate import simulate_course
    >>> past = simulate_course().dropna(subset="final_score")
    >>> tree = TreeClassifier(max_depth=1, random_state=0)
    >>> _ = tree.fit(past[["roll_calls", "homework"]], past["final_score"] < 60)
    >>> [rule.conditions for rule in tree.describe().rules]
    [['homework is 54 or less'], ['homework is 55 or more']]
    """

    def __init__(
        self,
        complexity: tuple[Complexity, Complexity] = (0.001, 0.01),
        max_depth: PositiveInt | None = None,
        min_leaf: Annotated[int, Field(ge=SMALLEST_GROUP)] = SMALLEST_GROUP,
        random_state: int | None = None,
    ) -> None:
        self.complexity = complexity
        self.max_depth = max_depth
        self.min_leaf = min_leaf
        self.random_state = random_state

    def _fit(self, students: pd.DataFrame, bands: np.ndarray) -> None:
        rng = generator(self.random_state)
        self.encoder_ = Encoder(students)
        features = self.encoder_.indicators(students)
        root_impurity = 1 - np.square(band_shares(bands)).sum()
        # Largest first, so that a tie goes to the smaller tree.
        complexities = np.geomspace(max(self.complexity), min(self.complexity), 7)
        alphas = complexities * root_impurity
        grow = partial(
            Grower(features, bands).grow,
            rng=rng,
            max_depth=self.max_depth,
            min_leaf=self.min_leaf,
            # Splits this weak never outlive pruning, and on large tables they are most of them.
            least_gain=alphas[-1] / 10,
        )
        held_out = np.empty((len(alphas), len(bands), len(self.classes_)))
        folds = deal_folds(bands, FOLDS, rng)
        for fold in np.unique(folds):
            held = folds == fold
            nodes = grow(np.flatnonzero(~held))
            reached = nodes.standing(alphas)[:, nodes.leaves(features[held])]
            held_out[:, held] = _shrunk_shares(nodes)[reached]
        best = np.log(held_out[:, np.arange(len(bands)), bands]).sum(axis=1).argmax()
        self.complexity_, self.held_out_ = float(complexities[best]), held_out[best].copy()
        self.nodes_ = grow(np.arange(len(bands))).pruned(alphas[best])
        self.shares_ = _shrunk_shares(self.nodes_)

    def leaves(self, students: pd.DataFrame) -> np.ndarray:
        """The leaf that each student reaches, as a key of `rules()`."""
        return self.nodes_.leaves(self.encoder_.indicators(students))

    def _probabilities(self, students: pd.DataFrame) -> np.ndarray:
        return self.shares_[self.leaves(students)]

    def rules(self) -> dict[int, Rule]:
        return {
            leaf: Rule.of(conditions, self.nodes_.counts[leaf])
            for leaf, conditions in leaf_conditions(self.nodes_, self.encoder_).items()
        }

    def describe(self) -> Description:
        importances = self.nodes_.importances(len(self.encoder_.features))
        return Description(
            chosen={"complexity": round(self.complexity_, 5)},
            rules=list(self.rules().values()),
            ranking=ranked(self.encoder_.names, self.encoder_.by_column(importances)),
        )


def _shrunk_shares(nodes: Nodes) -> np.ndarray:
    """Band shares per node. None is zero, so no student is ever called certain."""
    shares = np.empty(nodes.counts.shape)
    shares[0] = (nodes.counts[0] + 0.5) / (nodes.counts[0] + 0.5).sum()
    for parents in nodes.levels():
        for children in (nodes.children_left[parents], nodes.children_left[parents] + 1):
            leaning = nodes.counts[children] + SHRINKAGE * shares[parents]
            shares[children] = leaning / leaning.sum(axis=1, keepdims=True)
    return shares
