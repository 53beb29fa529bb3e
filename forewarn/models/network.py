"""DNN: a five-layer network with dropout and early stopping."""

from copy import copy
from typing import Annotated, Self

import numpy as np
import pandas as pd
from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from forewarn.models.base import StudentClassifier, deal_folds, generator
from forewarn.models.encoding import Encoder
from forewarn.models.layers import Activation, member_probabilities, starting_weights


class NetworkClassifier(StudentClassifier):
    """The mean of `members` networks, each of which holds out its own fold for early stopping.

    `sparsity` is a group-lasso pull on each input's weights, which lets the network ignore
    columns that are noise. Training needs torch; the fitted weights are NumPy arrays, so scoring
    does not.
    """

    def __init__(
        self,
        hidden: Annotated[tuple[PositiveInt, ...], Field(min_length=1)] = (48, 32, 32, 16),
        activation: Activation = "relu",
        dropout: Annotated[float, Field(ge=0, lt=1)] = 0.1,
        learning_rate: PositiveFloat = 0.005,
        sparsity: NonNegativeFloat = 0.4,
        members: Annotated[int, Field(ge=2)] = 5,
        max_steps: PositiveInt = 3000,
        patience: PositiveInt = 6,
        random_state: int | None = None,
    ) -> None:
        self.hidden = hidden
        self.activation = activation
        self.dropout = dropout
        self.learning_rate = learning_rate
        self.sparsity = sparsity
        self.members = members
        self.max_steps = max_steps
        self.patience = patience
        self.random_state = random_state

    def _fit(self, students: pd.DataFrame, bands: np.ndarray) -> None:
        rng = generator(self.random_state)
        self.encoder_ = Encoder(students)
        features = self.encoder_.standardised(students)
        members = min(self.members, len(bands))
        self.folds_ = deal_folds(bands, members, rng)
        widths = (features.shape[1], *self.hidden, len(self.classes_))
        self.weights_ = starting_weights(members, widths, rng)
        self._train(features, bands, self.learning_rate, self.patience)

    def _train(self, features: np.ndarray, bands: np.ndarray, rate: float, patience: int) -> None:
        from forewarn.models.backprop import Schedule, train

        schedule = Schedule(
            self.activation, self.dropout, rate, self.sparsity, self.max_steps, patience
        )
        rng = generator(self.random_state)
        self.weights_ = train(self.weights_, features, bands, self.folds_, schedule, rng)

    def _members(self, students: pd.DataFrame) -> np.ndarray:
        features = self.encoder_.standardised(students)
        return member_probabilities(self.weights_, features, self.activation)

    def _probabilities(self, students: pd.DataFrame) -> np.ndarray:
        return self._members(students).mean(axis=0)

    def held_out(self, students: pd.DataFrame) -> np.ndarray:
        """Probabilities for the rows last trained on, each by the member that did not learn it."""
        return self._members(students)[self.folds_, np.arange(len(students))]

    def specialised(self, students: pd.DataFrame, bands: np.ndarray, rows: np.ndarray) -> Self:
        """A copy fine-tuned on some `rows` of the training table."""
        local = copy(self)
        local.folds_ = self.folds_[rows]
        if len(np.unique(local.folds_)) == len(self.weights_[0]):  # else a member cannot stop
            features = self.encoder_.standardised(students.iloc[rows])
            local._train(features, bands[rows], self.learning_rate / 3, patience=3)
        return local
