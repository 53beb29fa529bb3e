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
        self.rules = rules = rules.over(students.columns)
        tests = {(test.name, test.test, test.value): test for test in reversed(rules.tests)}
        self.gauges = [Gauge(test, students[test.name], crisp) for test in tests.values()][::-1]
        gauged = {key: at for at, key in enumerate(reversed(tests))}
        self.concepts: dict[str, int] = {}
        self.links: list[Link] = []
        # Each unit's sources, whether each is negated, and how many of them must be met.
        units: list[tuple[list[tuple[int, bool]], int]] = []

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
        self._weigh(units, crisp)

    def _weigh(self, units: list[tuple[list[tuple[int, bool]], int]], crisp: bool) -> None:
        """A unit gets half a weight above zero when just enough is met, and half below if not."""
        gauges, widest = len(self.gauges), max(len(inputs) for inputs, _ in units)
        # This keeps every crisp unit within 1 / (100 widest) of 0 or 1, however deep it lies.
        weight = 4 * math.log(100 * max(widest, 1)) if crisp else RULE_WEIGHT
        # A unit that is off still gives this much, and several such would add up to a yes.
        off = float(expit(-weight / 2))
        self.weights, self.biases = (
            np.zeros((gauges + len(units), len(units))),
            np.zeros(len(units)),
        )
        depths = [0] * gauges
        for unit, (inputs, needed) in enumerate(units):
            self.biases[unit] = weight * (len(inputs) / 2 - needed + 0.5)
            for source, negated in inputs:
                link = (-weight if negated else weight) / (1 - 2 * off * (source >= gauges))
                self.weights[source, unit] += link
                self.biases[unit] -= link / 2
            depths.append(1 + max((depths[source] for source, _ in inputs), default=0))
        self.depth = depths[-1]

    def log_odds(self, students: pd.DataFrame) -> np.ndarray:
        """Of each gauge, shaped (students, gauges)."""
        odds = [gauge.log_odds(students[gauge.column]) for gauge in self.gauges]
        return np.array(odds).reshape(len(odds), len(students)).T

    def untrained(self, truths: np.ndarray) -> np.ndarray:
        """Each unit's log-odds under the rules as written, from the gauges' `truths`."""
        return propagate(truths, self.weights, self.biases, self.depth, expit)


def propagate(
    truths: Any, weights: Any, offsets: Any, depth: int, sigmoid: Callable[[Any], Any]
) -> Any:
    """Each unit's log-odds, in torch or NumPy. Every pass settles one more layer of units."""
    gauges = truths.shape[1]
    odds = direct = truths @ weights[:gauges] + offsets
    for _ in range(depth - 1):
        odds = direct + sigmoid(odds) @ weights[gauges:]
    return odds
