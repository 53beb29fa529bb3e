"""The fuzzy Hoeffding tree."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field, NonNegativeFloat, PositiveInt

from forewarn.models.description import Description, Rule, ranked
from forewarn.models.streams.base import Share, StreamClassifier
from forewarn.models.streams.fuzzy_nodes import LEAF, Limits, carried_over, move_sets, root_only
from forewarn.models.streams.fuzzy_sets import WORDS, Partitions
from forewarn.privacy import SMALLEST_GROUP


class FuzzyHoeffdingClassifier(StreamClassifier):
    """A Hoeffding tree that branches on LOW, MEDIUM and HIGH (Pecori, Ducange and Marcelloni 2019).

    A student goes down up to two branches of a split, weighted by membership. A leaf splits when
    the fuzzy information gain passes the Hoeffding bound on its fuzzy cardinality, and votes by
    naive Bayes, trusting each set as far as it has proved useful there.

    At each new term the earlier students' weight is multiplied by `retention`, and a split is
    replaced once another variable beats it by the bound. `max_leaves` fixes the memory, and each
    number has `sets` fuzzy sets. `grace_period`, `split_confidence`, `tie_threshold` and
    `min_fraction` are as in `HoeffdingClassifier`.
    """

    def __init__(
        self,
        sets: Literal[3, 5] = 5,
        max_leaves: Annotated[int, Field(ge=2, le=200)] = 15,
        retention: Annotated[float, Field(gt=0, le=1)] = 0.5,
        grace_period: PositiveInt = 200,
        split_confidence: Share = 0.01,
        tie_threshold: NonNegativeFloat = 0.1,
        min_fraction: Share = 0.01,
    ) -> None:
        self.sets = sets
        self.max_leaves = max_leaves
        self.retention = retention
        self.grace_period = grace_period
        self.split_confidence = split_confidence
        self.tie_threshold = tie_threshold
        self.min_fraction = min_fraction

    def _start(self) -> None:
        self.partitions_ = Partitions(self.encoder_, self.sets)
        self.nodes_ = root_only(self.max_leaves, self.sets, self.partitions_.starts[-1])

    def _learn(self, variables: np.ndarray, bands: np.ndarray) -> None:
        from forewarn.models.streams.fuzzy_loops import learn

        partitions = self.partitions_
        self.nodes_ = carried_over(self.nodes_, len(self.classes_), self.retention)
        for variable, degrees in partitions.stretch(variables).items():
            move_sets(self.nodes_, variable, partitions.starts[variable], degrees)
        limits = Limits(
            float(self.grace_period),
            float(self.split_confidence),
            float(self.tie_threshold),
            float(self.min_fraction),
            (len(self.nodes_.variable) + 1) // 2,
        )
        learn(self.nodes_, partitions.starts, partitions.places(variables), bands, limits)

    def _vote(self, variables: np.ndarray) -> np.ndarray:
        from forewarn.models.streams.fuzzy_loops import vote

        return vote(self.nodes_, self.partitions_.starts, self.partitions_.places(variables))

    @property
    def n_leaves_(self) -> int:
        return int((self.nodes_.variable == LEAF).sum())

    def describe(self) -> Description:
        """Counts are sums of memberships, after retention. Leaves under ten are left out."""
        nodes, partitions, names = self.nodes_, self.partitions_, self.encoder_.names
        sizes, splits = nodes.totals.sum(axis=1), np.flatnonzero(nodes.variable >= 0)
        owners = np.array(partitions.columns)[nodes.variable[splits]]
        sway = np.bincount(owners, (sizes * nodes.gain)[splits], minlength=len(names))
        return Description(
            chosen={"leaves": str(self.n_leaves_)},
            rules=[
                Rule.of(self._conditions(int(leaf)), self._by_class(nodes.totals[leaf]))
                for leaf in np.flatnonzero((nodes.variable == LEAF) & (sizes >= SMALLEST_GROUP))
            ],
            ranking=ranked(names, sway),
            matching="fuzzy",
            peaks={
                names[partitions.columns[variable]]: dict(
                    zip(partitions.words[variable], partitions.peaks[variable], strict=True)
                )
                for variable in nodes.variable[splits]
                if partitions.words[variable] in WORDS.values()
            },
        )

    def _conditions(self, node: int) -> list[str]:
        if node == 0:
            return []
        parent = self.nodes_.parent[node]
        variable = self.nodes_.variable[parent]
        column = self.encoder_.names[self.partitions_.columns[variable]]
        word = self.partitions_.words[variable][self.nodes_.children[parent].tolist().index(node)]
        return [*self._conditions(parent), f"{column} is {word}"]
