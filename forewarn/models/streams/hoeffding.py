"""The Hoeffding tree, from river."""

from collections.abc import Iterator
from types import SimpleNamespace

import numpy as np
import pandas as pd
from pydantic import NonNegativeFloat, PositiveInt
from scipy.stats import entropy

from forewarn.models.description import Description, Rule, ranked
from forewarn.models.encoding import Number
from forewarn.models.streams.base import Share, StreamClassifier
from forewarn.models.trees.conditions import leaf_conditions
from forewarn.privacy import SMALLEST_GROUP

DOUBT = 1e-4
"""Shared among the bands, since river's naive Bayes can call a student certain."""
BLUR = 0.45
"""river fits a Gaussian to each column, and one with no spread overrules all others. So half of
the students learn a category's 0 or 1 moved this far towards the other."""


class HoeffdingClassifier(StreamClassifier):
    """A tree that splits once enough students agree (Domingos and Hulten 2000).

    A leaf tries to split after every `grace_period` students, and accepts a chance of
    `split_confidence` that it picks the wrong column. It settles a tie once the bound is under
    `tie_threshold`, and needs `min_fraction` of its students on each of two branches.

    The defaults are river's. A category's levels are columns of 0 and 1, which keeps river on its
    compiled path.
    """

    def __init__(
        self,
        grace_period: PositiveInt = 200,
        split_confidence: Share = 1e-7,
        tie_threshold: NonNegativeFloat = 0.05,
        min_fraction: Share = 0.01,
    ) -> None:
        self.grace_period = grace_period
        self.split_confidence = split_confidence
        self.tie_threshold = tie_threshold
        self.min_fraction = min_fraction

    def _start(self) -> None:
        from river.tree import HoeffdingTreeClassifier

        self.tree_ = HoeffdingTreeClassifier(
            grace_period=self.grace_period,
            delta=self.split_confidence,
            tau=self.tie_threshold,
            min_branch_fraction=self.min_fraction,
        )
        self.counts_ = np.zeros(0)

    def _learn(self, variables: np.ndarray, bands: np.ndarray) -> None:
        levels = [at for at, part in enumerate(self.encoder_.features) if part.level is not None]
        variables[1::2, levels] = abs(variables[1::2, levels] - BLUR)
        for row, band in zip(self._rows(variables), bands.tolist(), strict=True):
            self.tree_.learn_one(row, band)
        earlier = np.pad(self.counts_, (0, len(self.classes_) - len(self.counts_)))
        self.counts_ = earlier + np.bincount(bands, minlength=len(earlier))

    def _vote(self, variables: np.ndarray) -> np.ndarray:
        votes = np.full((len(variables), len(self.classes_)), DOUBT)
        for vote, row in zip(votes, self._rows(variables), strict=True):
            for band, chance in self.tree_.predict_proba_one(row).items():
                vote[band] += chance
        return votes / votes.sum(axis=1, keepdims=True)

    def _rows(self, variables: np.ndarray) -> Iterator[dict[int, float]]:
        """Without the flags for blanks, which a rule could not tell apart from their columns."""
        kept = variables[:, : len(self.encoder_.features)]
        return (dict(enumerate(row.tolist())) for row in kept)

    @property
    def n_leaves_(self) -> int:
        return self.tree_.n_leaves or 1

    def describe(self) -> Description:
        """A leaf's count includes river's estimate of those who came before it was made."""
        encoder, table = self.encoder_, self.tree_.to_dataframe()
        sway = np.zeros(len(encoder.names))
        counts, conditions = self.counts_[None], {0: list[str]()}
        if table is not None:
            bands = range(len(self.classes_))
            counts = np.array([[seen.get(band, 0) for band in bands] for seen in table["stats"]])
            nodes = self._as_cart(table)
            conditions = leaf_conditions(nodes, encoder)
            for node in np.flatnonzero(nodes.children_left >= 0)[::-1]:
                sides = counts[[nodes.children_left[node], nodes.children_right[node]]]
                counts[node] = sides.sum(axis=0)
                gain = _information(counts[node]) - sum(map(_information, sides))
                sway[encoder.features[nodes.feature[node]].column] += max(gain, 0)
        return Description(
            chosen={"leaves": str(self.n_leaves_)},
            rules=[
                Rule.of(words, self._by_class(counts[leaf]))
                for leaf, words in conditions.items()
                if counts[leaf].sum() >= SMALLEST_GROUP
            ],
            ranking=ranked(encoder.names, sway),
        )

    def _as_cart(self, table: pd.DataFrame) -> SimpleNamespace:
        """river's table of nodes, breadth first, in the layout of a scikit-learn tree."""
        children = np.full((len(table), 2), -1)
        children[~table["is_leaf"].to_numpy()] = np.arange(1, len(table)).reshape(-1, 2)
        features = table["feature"].fillna(0).to_numpy(dtype=int)
        columns = [self.encoder_.columns[self.encoder_.features[at].column] for at in features]
        medians = [column.median if isinstance(column, Number) else 0 for column in columns]
        return SimpleNamespace(
            children_left=children[:, 0],
            children_right=children[:, 1],
            feature=features,
            threshold=table["threshold"].to_numpy(),
            missing_go_to_left=table["threshold"].to_numpy() >= medians,
        )


def _information(counts: np.ndarray) -> float:
    return counts.sum() * entropy(counts) if counts.any() else 0.0
