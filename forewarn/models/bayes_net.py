"""A Bayesian network whose arrows are found by pyAgrum's PC algorithm."""

from collections.abc import Sequence
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field

from forewarn.errors import InputError, did_you_mean
from forewarn.models.base import StudentClassifier
from forewarn.models.description import Description, Edge, ranked
from forewarn.models.encoding import Encoder, Number
from forewarn.models.relevance import relevance
from forewarn.models.trees.decision_tree import SHRINKAGE
from forewarn.privacy import SMALLEST_GROUP
from forewarn.text import fits, fold

OUTCOME = "outcome"
MOST_STUDENTS, MOST_GIVEN, MOST_LEVELS = 10_000, 3, 8
"""Students in PC's tests, variables held fixed in one, and a category's states."""


class BayesNetClassifier(StudentClassifier):
    """A network over the `max_columns` most telling columns and the outcome (Spirtes and Glymour).

    Each pair in `forbidden` is an arrow, from and to, that may not be drawn. A name is a column
    or "outcome", and * stands for any text. No arrow leaves the outcome, which comes last in
    time, so the risk is read from the table of its parents.

    Numbers are cut into `bins`, PC tests at the level `alpha`, and a node keeps `max_parents`.
    The students may lack a column that is named in `optional`.
    """

    def __init__(
        self,
        forbidden: tuple[tuple[str, str], ...] = (),
        alpha: Annotated[float, Field(gt=0, lt=1)] = 0.07,
        bins: Annotated[int, Field(ge=2, le=7)] = 4,
        max_parents: Annotated[int, Field(ge=1, le=5)] = 4,
        max_columns: Annotated[int, Field(ge=1, le=50)] = 15,
        optional: tuple[str, ...] = (),
    ) -> None:
        self.forbidden = forbidden
        self.alpha = alpha
        self.bins = bins
        self.max_parents = max_parents
        self.max_columns = max_columns
        self.optional = optional

    def _fit(self, students: pd.DataFrame, bands: np.ndarray) -> None:
        self.encoder_ = Encoder(students)
        names = [*self.encoder_.names, OUTCOME]
        pairs = [[_named(name, names, self.optional) for name in pair] for pair in self.forbidden]
        self.cuts_ = [
            np.unique(np.quantile(column.filled(column.read(cells)), shares, method="lower"))
            if isinstance(column, Number)
            else np.argsort(np.argsort(-column.counts, kind="stable")).clip(max=MOST_LEVELS - 1)
            for column, (_, cells) in zip(self.encoder_.columns, students.items(), strict=True)
            for shares in [np.arange(1, self.bins) / self.bins]
        ]
        states = np.column_stack([*self._states(students, range(len(self.cuts_))), bands])
        telling = relevance(states[:, :-1], np.ones(len(self.cuts_), dtype=bool), bands)
        varied = [at for at in np.argsort(-telling, kind="stable") if np.ptp(states[:, at])]
        nodes = [*map(int, varied[: self.max_columns]), len(self.cuts_)]
        banned = {arrow for parents, children in pairs for arrow in product(parents, children)}
        arrows = _pc(states[:MOST_STUDENTS], nodes, banned, self.alpha)
        self.edges_ = []
        for child in nodes:  # The outcome is last, and its parents and table are the ones kept.
            given = [node for node in nodes if (node, child) in arrows]
            closeness = relevance(states[:, given], np.ones(len(given), bool), states[:, child])
            closest = np.argsort(-closeness, kind="stable")[: self.max_parents]
            self.parents_ = [given[at] for at in closest]
            sizes, self.table_ = _conditional(states[:, [*self.parents_, child]])
            for axis, parent in enumerate(self.parents_):
                mean, maximum = _influence(sizes, self.table_, axis)
                target = None if child == nodes[-1] else names[child]
                self.edges_.append(
                    Edge(parent=names[parent], child=target, mean=mean, maximum=maximum)
                )

    def _states(self, students: pd.DataFrame, positions: Sequence[int]) -> list[np.ndarray]:
        """Numbers by quantile, with a state for blanks if they are common, and levels by size."""
        states = []
        for at in positions:
            column, cuts = self.encoder_.columns[at], self.cuts_[at]
            values = column.read(students[column.name])
            if isinstance(column, Number):
                blank = np.isnan(values) & (at in self.encoder_.often_blank)
                states.append(
                    np.where(blank, len(cuts) + 1, cuts.searchsorted(column.filled(values)))
                )
            else:
                states.append(cuts[values.astype(int)])
        return states

    def _probabilities(self, students: pd.DataFrame) -> np.ndarray:
        self.encoder_.indicators(students)  # refuses a bad cell, whichever column it is in
        states = self._states(students, self.parents_)
        cells = tuple(map(np.minimum, states, np.array(self.table_.shape[:-1]) - 1, strict=True))
        return np.broadcast_to(self.table_[cells], (len(students), len(self.classes_))).copy()

    def describe(self) -> Description:
        direct = {edge.parent: edge.mean for edge in self.edges_ if edge.child is None}
        return Description(
            chosen={"arrows": str(len(self.edges_))},
            ranking=ranked(direct, direct.values()),
            edges=sorted(self.edges_, key=lambda edge: (edge.child is not None, -edge.maximum)),
        )


def _named(pattern: str, names: list[str], optional: tuple[str, ...]) -> list[int]:
    found = [at for at, name in enumerate(names) if fits(name, pattern)]
    if not found and "*" not in pattern and fold(pattern) not in map(fold, optional):
        raise InputError(
            f"params.yaml: models.bayes_net.forbidden names '{pattern}', which is not a predictor."
            + (did_you_mean(pattern, names) or f" Use a predictor's name, '{OUTCOME}' or '*'.")
        )
    return found


def _pc(
    states: np.ndarray, nodes: list[int], banned: set[tuple[int, int]], alpha: float
) -> list[tuple[int, int]]:
    """The arrows among the columns `nodes` of `states`. None leaves the last."""
    from pyagrum import BNLearner

    # Given a DataFrame, pyAgrum would leave a copy of it in the machine's temporary folder.
    with TemporaryDirectory() as folder:
        file = Path(folder, "states.csv")
        pd.DataFrame(states[:, nodes], columns=nodes).to_csv(file, index=False)
        learner = BNLearner(str(file))
    learner.setNumberOfThreads(1)
    learner.usePC().useG2Test().setPCAlpha(alpha).setPCMaxCondSetSize(MOST_GIVEN)
    learner.addNoChildrenNode(len(nodes) - 1)
    for parent, child in product(range(len(nodes)), repeat=2):
        if parent != child and (nodes[parent], nodes[child]) in banned:
            learner.addForbiddenArc(parent, child)
    return [(nodes[parent], nodes[child]) for parent, child in learner.learnDAG().arcs()]


def _conditional(states: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The students in each cell of the parents, and the last column's shares there.

    A cell leans towards the table without its last parent. Each parent has one spare state,
    which stands for any that training never saw.
    """
    counts = np.zeros(states.max(axis=0) + ([2] * (states.shape[1] - 1) + [1]))
    np.add.at(counts, tuple(states.T), 1)
    table = np.bincount(states[:, -1]) / len(states)
    for known in range(1, counts.ndim):
        leaning = counts.sum(axis=tuple(range(known, counts.ndim - 1)))
        leaning += SHRINKAGE * table[..., None, :]
        table = leaning / leaning.sum(axis=-1, keepdims=True)
    return counts.sum(axis=-1), table


def _influence(sizes: np.ndarray, table: np.ndarray, axis: int) -> tuple[float, float]:
    """How far the child's shares move between two states of one parent, with the others fixed.

    The distance is Euclidean, scaled to 1. Its mean is over pairs of students, and its maximum
    over cells of ten or more.
    """
    sizes, table = np.moveaxis(sizes, axis, 0), np.moveaxis(table, axis, 0)
    one, other = np.triu_indices(len(sizes), 1)
    distances = np.linalg.norm(table[one] - table[other], axis=-1) / np.sqrt(2)
    pairs = sizes[one] * sizes[other]
    mean = float((distances * pairs).sum() / max(pairs.sum(), 1))
    large = np.minimum(sizes[one], sizes[other]) >= SMALLEST_GROUP
    return mean, float(distances[large].max(initial=mean))
