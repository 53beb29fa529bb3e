"""The graft (XAI-1): a readable tree with a local model in each leaf."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field, PositiveInt

from forewarn.models.base import StudentClassifier, seeded
from forewarn.models.description import Description
from forewarn.models.neighbours.vote import NeighbourVote
from forewarn.models.networks.dnn import NetworkClassifier
from forewarn.models.trees.decision_tree import TreeClassifier
from forewarn.privacy import SMALLEST_GROUP
from forewarn.rows import content_order

type LocalModel = NetworkClassifier | NeighbourVote


@dataclass(frozen=True)
class Leaf:
    """Who decides in one leaf: `model` gets `trust`, and the leaf's own band shares the rest."""

    decided_by: str
    model: LocalModel
    trust: float


class GraftClassifier(StudentClassifier):
    """A shallow tree routes each student, by a rule, to a local model (Chou 2023).

    `local` is a `NetworkClassifier` (the default), `KNNClassifier` or `GRAClassifier`. It learns
    from all students and is then specialised to each leaf. Held-out rows decide, leaf by leaf,
    between the general model, the specialised one, the leaf's band shares and a mix.

    The tree has up to `depth` levels, and at least `min_leaf` students in a leaf.
    """

    def __init__(
        self,
        local: LocalModel | None = None,
        depth: PositiveInt = 3,
        min_leaf: Annotated[int, Field(ge=SMALLEST_GROUP)] = 30,
        random_state: int | None = None,
    ) -> None:
        self.local = local
        self.depth = depth
        self.min_leaf = min_leaf
        self.random_state = random_state

    def _fit(self, students: pd.DataFrame, bands: np.ndarray) -> None:
        # `held_out` and `specialised` count rows in the order that the local model sees them.
        order = content_order(students, bands)
        students, bands = students.iloc[order], bands[order]
        self.tree_ = TreeClassifier(
            max_depth=self.depth, min_leaf=self.min_leaf, random_state=self.random_state
        ).fit(students, bands)
        general = seeded(self.local or NetworkClassifier(), self.random_state).fit(students, bands)
        by_general = general.held_out(students)
        by_tree = self.tree_.held_out_
        reached = self.tree_.leaves(students)
        self.leaves_: dict[int, Leaf] = {}
        groups = {leaf: np.flatnonzero(reached == leaf) for leaf in np.unique(reached).tolist()}
        specialised = general.specialised(students, bands, list(groups.values()))
        for (leaf, rows), local in zip(groups.items(), specialised, strict=True):
            by_local = local.held_out(students.iloc[rows])
            by_shares = by_tree[rows]
            options = [
                (Leaf("the general model", general, 1), by_general[rows]),
                (Leaf("the general model and the shares", general, 0.5), by_general[rows]),
                (Leaf("a local model", local, 1), by_local),
                (Leaf("a local model and the shares", local, 0.5), by_local),
                (Leaf("the shares alone", general, 0), by_shares),
            ]
            mixed = np.array([_mix(option, held_out, by_shares) for option, held_out in options])
            losses = -np.log(mixed[:, np.arange(len(rows)), bands[rows]].clip(1e-6))
            self.leaves_[leaf] = options[_surest_gain(losses)][0]

    def _probabilities(self, students: pd.DataFrame) -> np.ndarray:
        reached = self.tree_.leaves(students)
        probabilities = self.tree_.shares_[reached]
        for leaf, option in self.leaves_.items():
            rows = np.flatnonzero(reached == leaf)
            if len(rows) and option.trust:
                by_model = option.model.predict_proba(students.iloc[rows])
                probabilities[rows] = _mix(option, by_model, probabilities[rows])
        return probabilities

    def describe(self) -> Description:
        rules = [
            rule.model_copy(update={"decided_by": self.leaves_[leaf].decided_by})
            for leaf, rule in self.tree_.rules().items()
        ]
        return Description(rules=rules, ranking=self.tree_.describe().ranking)


def _mix(option: Leaf, by_model: np.ndarray, by_shares: np.ndarray) -> np.ndarray:
    return option.trust * by_model + (1 - option.trust) * by_shares


def _surest_gain(losses: np.ndarray) -> int:
    """The option that beats the first by most, less one standard error; leaves are small."""
    gains = losses[0] - losses
    return int((gains.mean(axis=1) - gains.std(axis=1) / np.sqrt(losses.shape[1])).argmax())
