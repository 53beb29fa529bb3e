"""DNN: a five-layer network with dropout and early stopping."""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Self

import numpy as np
import pandas as pd
from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from forewarn.models.base import StudentClassifier, generator
from forewarn.models.encoding import Encoder
from forewarn.models.networks.layers import Activation, member_probabilities, starting_weights
from forewarn.rows import deal_folds

if TYPE_CHECKING:
    from forewarn.models.networks.gradient_step import Schedule

STEADY = 4000
"""Students times networks in each fold. The larger the table, the less averaging adds."""


class NetworkClassifier(StudentClassifier):
    """The mean of `members` networks, each of which holds out its own fold for early stopping.

    `hidden` gives the layers' widths, each followed by `activation` and `dropout`. AdamW trains at
    `learning_rate` for `max_steps` batches, or until `patience` checks bring no gain.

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
        from forewarn.models.networks.early_stopping import team_of, train_teams

        rng = generator(self.random_state)
        self.encoder_ = Encoder(students)
        features = self.encoder_.standardised(students)
        members = min(self.members, len(bands))
        self.folds_ = deal_folds(bands, members, rng)
        start = self._start(members, features, bands, rng)
        team = team_of(start, self.folds_, np.arange(len(bands)))
        [self.weights_] = train_teams([team], features, bands, self._schedule(), rng)

    def _fit_across(
        self, students: pd.DataFrame, bands: np.ndarray, folds: np.ndarray
    ) -> np.ndarray:
        self._fit(students, bands)
        return np.array([self.out_of_fold(students, bands, repeat) for repeat in folds])

    def out_of_fold(
        self, students: pd.DataFrame, bands: np.ndarray, folds: np.ndarray
    ) -> np.ndarray:
        """Each student's probabilities from networks that learnt from the other `folds`.

        All the folds' networks train as one batch. Each fold has its own encoder, and keeps the
        step that is best for the other folds. The model itself need not be fitted.
        """
        from forewarn.models.networks.early_stopping import Team, train_teams

        rng = generator(self.random_state)
        held = [folds == fold for fold in np.unique(folds)]
        encoders = [Encoder(students[~rows]) for rows in held]
        # Folds can differ in the levels that they saw. The narrower ones are padded with zeros.
        widths = [len(encoder.owners) for encoder in encoders]
        features = np.zeros((len(held), len(bands), max(widths)), dtype=np.float32)
        for fold, encoder in enumerate(encoders):
            features[fold, :, : widths[fold]] = encoder.standardised(students)
        each = int(np.clip(round(STEADY / len(bands)), 2, self.members))
        owners = np.arange(len(held)).repeat(each)
        team = Team(
            self._start(len(owners), features, bands, rng),
            [fold * len(bands) + np.flatnonzero(~held[fold]) for fold in owners],
            [fold * len(bands) + np.flatnonzero(held[fold]) for fold in owners],
            judges=owners[:, None] != owners,
        )
        stacked = features.reshape(-1, features.shape[2]), np.tile(bands, len(held))
        [weights] = train_teams([team], *stacked, self._schedule(), rng)
        chances = np.empty((len(bands), bands.max() + 1))
        for fold, rows in enumerate(held):
            own = [layer[owners == fold] for layer in weights]
            chances[rows] = member_probabilities(own, features[fold, rows], self.activation).mean(0)
        return chances

    def _start(
        self, members: int, features: np.ndarray, bands: np.ndarray, rng: np.random.Generator
    ) -> list[np.ndarray]:
        return starting_weights(members, (features.shape[-1], *self.hidden, bands.max() + 1), rng)

    def _schedule(self) -> Schedule:
        from forewarn.models.networks.gradient_step import Schedule

        return Schedule(
            self.activation,
            self.dropout,
            self.learning_rate,
            self.sparsity,
            self.max_steps,
            self.patience,
        )

    def _probabilities(self, students: pd.DataFrame) -> np.ndarray:
        features = self.encoder_.standardised(students)
        return member_probabilities(self.weights_, features, self.activation).mean(axis=0)

    def held_out(self, students: pd.DataFrame) -> np.ndarray:
        """Probabilities for the rows last trained on, each by the member that did not learn it."""
        features = self.encoder_.standardised(students)
        chances = np.empty((len(students), len(self.classes_)))
        for member in np.unique(self.folds_):
            own, rows = [layer[[member]] for layer in self.weights_], self.folds_ == member
            chances[rows] = member_probabilities(own, features[rows], self.activation)[0]
        return chances

    def specialised(
        self, students: pd.DataFrame, bands: np.ndarray, groups: Sequence[np.ndarray]
    ) -> list[Self]:
        """For each group of rows of the training table, a copy fine-tuned on them."""
        from forewarn.models.networks.early_stopping import team_of, train_teams

        copies, tuned, teams = [copy(self) for _ in groups], [], []
        for local, rows in zip(copies, groups, strict=True):
            local.folds_ = self.folds_[rows]
            if len(np.unique(local.folds_)) == len(self.weights_[0]):  # else a member cannot stop
                tuned.append(local)
                teams.append(team_of(self.weights_, self.folds_, rows))
        if teams:
            gentle = replace(self._schedule(), learning_rate=self.learning_rate / 3, patience=3)
            features, rng = self.encoder_.standardised(students), generator(self.random_state)
            trained = train_teams(teams, features, bands, gentle, rng)
            for local, weights in zip(tuned, trained, strict=True):
                local.weights_ = weights
        return copies
