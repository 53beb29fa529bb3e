"""DT: a CART tree, pruned by cross-validation."""

from typing import Annotated, Any

import numpy as np
import pandas as pd
from pydantic import Field, PositiveInt
from sklearn.tree import DecisionTreeClassifier

from forewarn.models.base import StudentClassifier, band_shares, deal_folds, generator
from forewarn.models.description import Description, Rule, ranked
from forewarn.models.encoding import Encoder
from forewarn.models.rules import leaf_conditions
from forewarn.privacy import SMALLEST_GROUP

Complexity = Annotated[float, Field(gt=0, lt=1)]
FOLDS = 5
SHRINKAGE = 5.0
"""A node's band shares lean towards its parent's, as if it held this many more students."""


class TreeClassifier(StudentClassifier):
    """A decision tree whose rules read in the table's own names and units (Breiman et al. 1984).

    Cross-validation picks the pruning between the two ends of `complexity`, which are shares of
    the root's impurity.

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
        grower = DecisionTreeClassifier(
            max_depth=self.max_depth,
            min_samples_leaf=self.min_leaf,
            # Splits this weak never outlive pruning, and on large tables they are most of them.
            min_impurity_decrease=alphas[-1] / 10,
            ccp_alpha=alphas[-1],
            random_state=int(rng.integers(2**31)),
        )
        held_out = np.empty((len(alphas), len(bands), len(self.classes_)))
        folds = deal_folds(bands, FOLDS, rng)
        for fold in np.unique(folds):
            held = folds == fold
            grower.fit(features[~held], bands[~held])
            shares = _shrunk_shares(grower, len(self.classes_))
            leaves = grower.apply(features[held])
            for step, alpha in enumerate(alphas):
                held_out[step, held] = shares[_pruned_nodes(grower.tree_, alpha)[leaves]]
        best = np.log(held_out[:, np.arange(len(bands)), bands]).sum(axis=1).argmax()
        self.complexity_, self.held_out_ = float(complexities[best]), held_out[best].copy()
        self.cart_ = grower.set_params(ccp_alpha=alphas[best]).fit(features, bands)
        self.shares_ = _shrunk_shares(self.cart_, len(self.classes_))

    def leaves(self, students: pd.DataFrame) -> np.ndarray:
        """The leaf that each student reaches, as a key of `rules()`."""
        return self.cart_.apply(self.encoder_.indicators(students))

    def _probabilities(self, students: pd.DataFrame) -> np.ndarray:
        return self.shares_[self.leaves(students)]

    def rules(self) -> dict[int, Rule]:
        nodes = self.cart_.tree_
        return {
            leaf: Rule(
                conditions=conditions,
                students=nodes.n_node_samples[leaf],
                shares=nodes.value[leaf, 0].tolist(),
            )
            for leaf, conditions in leaf_conditions(nodes, self.encoder_).items()
        }

    def describe(self) -> Description:
        owners = [feature.column for feature in self.encoder_.features]
        return Description(
            chosen={"complexity": round(self.complexity_, 5)},
            rules=list(self.rules().values()),
            ranking=ranked(
                self.encoder_.names, np.bincount(owners, self.cart_.feature_importances_)
            ),
        )


def _shrunk_shares(cart: DecisionTreeClassifier, n_bands: int) -> np.ndarray:
    """Band shares per node. None is zero, so no student is ever called certain."""
    nodes = cart.tree_
    counts = np.zeros((nodes.node_count, n_bands))
    counts[:, cart.classes_] = nodes.value[:, 0] * nodes.n_node_samples[:, None]
    shares = np.empty_like(counts)
    shares[0] = (counts[0] + 0.5) / (counts[0] + 0.5).sum()
    for node in np.flatnonzero(nodes.children_left >= 0):  # parents come before their children
        for child in (nodes.children_left[node], nodes.children_right[node]):
            leaning = counts[child] + SHRINKAGE * shares[node]
            shares[child] = leaning / leaning.sum()
    return shares


def _pruned_nodes(nodes: Any, alpha: float) -> np.ndarray:
    """For each node, the leaf that stands for it once the tree is pruned at `alpha`.

    scikit-learn can only prune by growing the tree again, once for each alpha.
    """
    left, right = nodes.children_left, nodes.children_right
    splits = np.flatnonzero(left >= 0)
    as_leaf = nodes.impurity * nodes.n_node_samples / nodes.n_node_samples[0] + alpha
    cost = as_leaf.copy()
    for node in splits[::-1]:
        cost[node] = min(as_leaf[node], cost[left[node]] + cost[right[node]])
    standing = np.arange(nodes.node_count)
    for node in splits:
        if standing[node] != node or cost[node] == as_leaf[node]:
            standing[[left[node], right[node]]] = standing[node]
    return standing
