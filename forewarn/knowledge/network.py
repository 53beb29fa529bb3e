"""Rules as a network of sigmoid units, with the weights of Towell and Shavlik (1994)."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from forewarn.knowledge.conditions import Gauge
from forewarn.knowledge.rules import TOP, Clause, Condition, RuleSet

RULE_WEIGHT = 4.0

type Unit = tuple[list[tuple[int, bool]], int]
"""Its sources, each with whether it is negated, and how many of them must be met."""


@dataclass(frozen=True)
class Link:
    """Where a condition enters the network. Sources count the gauges first, and then the units."""

    clause: Clause
    condition: Condition
    source: int
    unit: int


class RuleNetwork:
    """One unit for each concept, and one for each of its alternatives that has several conditions.

    `weights` is shaped (gauges + units, units). The last unit is AtRisk, even with no rules.
    """

    def __init__(self, rules: RuleSet, students: pd.DataFrame, crisp: bool = False) -> None:
        self.rules = rules = rules.over(informative(students))
        tests = {(test.name, test.test, test.value): test for test in reversed(rules.tests)}
        self.gauges = [Gauge(test, students[test.name], crisp) for test in tests.values()][::-1]
        gauged = {key: at for at, key in enumerate(reversed(tests))}
        self.concepts: dict[str, int] = {}
        self.links: list[Link] = []
        units: list[Unit] = []

        def linked(clause: Clause) -> list[tuple[int, bool]]:
            """Joins a clause's conditions to the unit that comes next."""
            start = len(self.links)
            for each in clause.conditions:
                key = each.name, each.test, each.value
                source = len(gauged) + self.concepts[each.name] if each.is_concept else gauged[key]
                self.links.append(Link(clause, each, source, len(units)))
            return [(link.source, link.condition.negated) for link in self.links[start:]]

        for concept in rules.concepts or [TOP]:
            clauses = [clause for clause in rules.clauses if clause.concept == concept]
            inputs: list[tuple[int, bool]] = []
            for clause in clauses:
                if len(clauses) > 1 and len(clause.conditions) > 1:
                    units.append((linked(clause), len(clause.conditions)))
                    inputs.append((len(gauged) + len(units) - 1, False))
            for clause in clauses:
                if len(clauses) == 1 or len(clause.conditions) == 1:
                    inputs += linked(clause)
            self.concepts[concept] = len(units)
            units.append((inputs, len(inputs) if len(clauses) == 1 else 1))
        self._weigh(units, list(expit(self.log_odds(students)).T), len(students), crisp)

    def _weigh(self, units: list[Unit], signals: list[np.ndarray], size: int, crisp: bool) -> None:
        """A unit gets half a weight above zero when just enough is met, and half below if not."""
        widest = max(len(inputs) for inputs, _ in units)
        # This keeps every crisp unit within 1 / (100 widest) of 0 or 1, however deep it lies.
        weight = 4 * math.log(100 * max(widest, 1)) if crisp else RULE_WEIGHT
        self.weights = np.zeros((len(signals) + len(units), len(units)))
        self.biases = np.zeros(len(units))
        depths = [0] * len(signals)
        for unit, (inputs, needed) in enumerate(units):
            self.biases[unit] = weight * (len(inputs) / 2 - needed + 0.5)
            odds = np.zeros(size)
            for source, negated in inputs:
                off, on = _levels(signals[source])
                link = (-weight if negated else weight) / (on - off)
                self.weights[source, unit] += link
                self.biases[unit] -= link * (on + off) / 2
                odds += link * signals[source]
            signals.append(expit(odds + self.biases[unit]))
            depths.append(1 + max((depths[source] for source, _ in inputs), default=0))
        self.depth = depths[-1]

    def log_odds(self, students: pd.DataFrame) -> np.ndarray:
        """Of each gauge, shaped (students, gauges)."""
        odds = [gauge.log_odds(students[gauge.column]) for gauge in self.gauges]
        return np.array(odds).reshape(len(odds), len(students)).T

    def untrained(self, truths: np.ndarray) -> np.ndarray:
        """Each unit's log-odds under the rules as written, from the gauges' `truths`."""
        return propagate(truths, self.weights, self.biases, self.depth, expit)

    def named(self, units: np.ndarray, index: pd.Index) -> pd.DataFrame:
        """How far each concept holds, from the log-odds of all `units`."""
        return pd.DataFrame(
            expit(units[:, list(self.concepts.values())]), index, list(self.concepts)
        )


def informative(students: pd.DataFrame) -> list[str]:
    """A column that is blank for all, such as a mark still to come, counts as absent."""
    return list(students.columns[students.notna().any()])


def _levels(signal: np.ndarray) -> tuple[float, float]:
    """A soft source's usual value when off and when on, which stand for 0 and 1.

    Otherwise several sources that are each well short of a yes would add up to one.
    """
    off, on = signal[signal <= 0.5], signal[signal > 0.5]
    return min(off.sum() / max(len(off), 1), 0.3), max(1 - (1 - on).sum() / max(len(on), 1), 0.7)


def propagate(
    truths: Any, weights: Any, offsets: Any, depth: int, sigmoid: Callable[[Any], Any]
) -> Any:
    """Each unit's log-odds, in torch or NumPy. Every pass settles one more layer of units."""
    gauges = truths.shape[1]
    odds = direct = truths @ weights[:gauges] + offsets
    for _ in range(depth - 1):
        odds = direct + sigmoid(odds) @ weights[gauges:]
    return odds
