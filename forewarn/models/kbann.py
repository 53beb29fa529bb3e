"""KBANN: a network that starts as a teacher's rules, and is refined on past students."""

from collections.abc import Hashable, Sequence
from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field, NonNegativeInt, PositiveFloat
from scipy.special import expit, softmax
from scipy.stats import mannwhitneyu

from forewarn.errors import InputError
from forewarn.knowledge.network import RuleNetwork
from forewarn.knowledge.parse import parse_rules
from forewarn.knowledge.refined import Signals, as_written, forward
from forewarn.labels import position_at_risk
from forewarn.models.base import StudentClassifier, Students, generator
from forewarn.models.encoding import Encoder
from forewarn.threads import one_torch_thread

MOST_CELLS = 4_000_000
"""Students times columns that training looks at. So few weights gain nothing from more."""
CERTAIN = 30.0
PLAINLY = 0.01
"""The p below which rules are taken to warn of another class than the default one."""


class KBANNClassifier(StudentClassifier):
    """A knowledge-based network (Towell and Shavlik 1994).

    `rules` is the text of a rules file, and `optional` names columns that it may use and the
    students may lack. Every column also gets a weak link to every unit, and `free_units` learn
    what no rule says. `trust` is how hard the weights are pulled back to the rules. With `crisp`
    thresholds and no `steps` of training, the network computes the rules exactly.

    `at_risk` is the class that the concept AtRisk stands for. Without it that is True, or else 0,
    and rules that plainly warn of another class are refused.
    """

    def __init__(
        self,
        rules: str = "",
        optional: Sequence[str] = (),
        free_units: Annotated[int, Field(ge=0, le=16)] = 1,
        trust: PositiveFloat = 1.0,
        steps: NonNegativeInt = 100,
        crisp: bool = False,
        at_risk: Hashable | None = None,
        random_state: int | None = None,
    ) -> None:
        self.rules = rules
        self.optional = optional
        self.free_units = free_units
        self.trust = trust
        self.steps = steps
        self.crisp = crisp
        self.at_risk = at_risk
        self.random_state = random_state

    def _fit(self, students: pd.DataFrame, bands: np.ndarray) -> None:
        rules = parse_rules(self.rules)
        rules.check(students.columns, self.optional)
        # The rows come scrambled. A student of each band stays, however rare the band.
        rows = np.arange(len(bands)) < MOST_CELLS // max(students.shape[1], 80)
        rows[np.unique(bands, return_index=True)[1]] = True
        students, bands = students[rows], bands[rows]
        self.encoder_ = Encoder(students)
        self.network_ = network = RuleNetwork(rules, students, self.crisp)
        gauged, features = network.log_odds(students), self.encoder_.standardised(students)
        self.band_ = self._band_at_risk(gauged, bands)
        # In the network, the band at risk comes first.
        bands = np.where(bands == self.band_, 0, bands + (bands < self.band_))
        self.weights_ = as_written(network, features.shape[1], self.free_units, len(self.classes_))
        if self.steps:
            from forewarn.knowledge.training import refine

            rng = generator(self.random_state)
            with one_torch_thread():
                self.weights_ = refine(
                    network, self.weights_, gauged, features, bands, self.trust, self.steps, rng
                )

    def _band_at_risk(self, gauged: np.ndarray, bands: np.ndarray) -> int:
        if self.at_risk is None and not self.network_.rules:
            return 0
        remedy = "Say which class the rules warn of, as in KBANNClassifier(rules, at_risk=...)."
        band = position_at_risk(self.classes_, self.at_risk, remedy)
        if self.at_risk is not None:
            return band
        risks = pd.Series(self.network_.untrained(expit(gauged))[:, -1])
        warned = int(risks.rank().groupby(bands).mean().argmax())
        above = mannwhitneyu(risks[bands == warned], risks[bands == band], alternative="greater")
        if above.pvalue < PLAINLY:
            labels = self.classes_.tolist()
            raise InputError(
                f"Class {labels[band]!r} is at risk by default, but the rules point to the "
                f"students of class {labels[warned]!r}. {remedy}"
            )
        return band

    def signals(self, X: Students) -> Signals:
        """The log-odds of every unit."""
        return self._signals(self._table(X, reset=False))

    def concepts(self, students: pd.DataFrame) -> pd.DataFrame:
        """How far each concept holds after training, from 0 to 1. AtRisk is the last."""
        return self.network_.named(self.signals(students).units, students.index)

    def column_weights(self, students: pd.DataFrame, weights: np.ndarray) -> dict[str, float]:
        """How far each column moves a unit that has these `weights`, as an SD of its log-odds."""
        owners = np.array(self.encoder_.owners)
        added = self.encoder_.standardised(students) * weights
        return {
            name: float(added[:, owners == at].sum(axis=1).std())
            for at, name in enumerate(self.encoder_.names)
        }

    def _signals(self, students: pd.DataFrame) -> Signals:
        features = self.encoder_.standardised(students).astype(float)
        gauged = self.network_.log_odds(students)
        return forward(self.weights_, gauged, features, self.network_.depth, expit)

    def _probabilities(self, students: pd.DataFrame) -> np.ndarray:
        signals = self._signals(students)
        risk = signals.units[:, -1].clip(-CERTAIN, CERTAIN)
        others = expit(-risk)[:, None] * softmax(signals.others, axis=1)
        return np.insert(others, self.band_, expit(risk), axis=1)
