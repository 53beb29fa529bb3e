"""The rules alone, for a course that has no past students to learn from."""

from collections.abc import Sequence
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import expit

from forewarn.errors import InputError
from forewarn.knowledge.network import RuleNetwork, informative
from forewarn.knowledge.parse import parse_rules
from forewarn.knowledge.rules import in_words

NEGLIGIBLE = 0.05
"""Log-odds of risk."""


class NoUsableRuleError(InputError):
    """Every rule needs a column that the students lack."""


class RulesAlone:
    """The untrained network. Its risk ranks students, and is no probability of any outcome.

    `optional` names the columns that may be absent, in which case their rules are left out.
    `left_out_` then says why.
    """

    def __init__(self, rules: str, optional: Sequence[str] = ()) -> None:
        self.rules, self.optional = rules, tuple(optional)

    def fit(self, students: pd.DataFrame) -> Self:
        """Takes the softness of each threshold from the spread of `students`."""
        written = parse_rules(self.rules)
        written.check(students.columns, self.optional)
        self.network_ = RuleNetwork(written, students)
        absent = written.absent(informative(students))
        self.left_out_ = f"the data gives no {' or '.join(absent)}" if absent else ""
        if not self.network_.rules:
            raise NoUsableRuleError(
                "rules.txt has no rule that this course's columns can answer"
                f"{f': {self.left_out_}' if absent else ''}. Add one on a column that has values."
            )
        return self

    def risk(self, students: pd.DataFrame) -> np.ndarray:
        return expit(self.network_.untrained(self._truths(students))[:, -1])

    def concepts(self, students: pd.DataFrame) -> pd.DataFrame:
        """How far each concept holds, from 0 to 1. AtRisk is the last."""
        return self.network_.named(self.network_.untrained(self._truths(students)), students.index)

    def reasons(self, students: pd.DataFrame, n: int = 3) -> list[list[tuple[str, str]]]:
        """For each student, the concept and column of the conditions that raise their risk most.

        A blank is never a reason, nor is a value on the safe side of both the rule and the class.
        """
        network, truths = self.network_, self._truths(students)
        risk, leanings = network.untrained(truths)[:, -1], network.rules.leanings
        raised, words = np.zeros(truths.shape), np.empty(truths.shape, dtype=object)
        for at, gauge in enumerate(network.gauges):
            alone = np.arange(truths.shape[1]) == at
            off, on = (network.untrained(np.where(alone, end, truths))[:, -1] for end in (0, 1))
            side = np.sign(on - off)
            met, worse = (side * (truths[:, at] - mark) > 1e-9 for mark in (0.5, gauge.usual))
            known = gauge.knows(students[gauge.column])
            raised[:, at] = (risk - np.minimum(off, on)) * ((met | worse) & known)
            concept = next(link.clause.concept for link in network.links if link.source == at)
            name = in_words(concept)
            if leanings[concept] < 0:
                words[:, at] = np.where(met, f"{name} (lacking)", f"{name} (borderline)")
            else:
                words[:, at] = np.where(met, name, f"{name} (borderline)")
        reasons = []
        for sizes, names in zip(raised, words, strict=True):
            by_column: dict[str, str] = {}
            for at in np.argsort(-sizes, kind="stable")[: (sizes > NEGLIGIBLE).sum()]:
                by_column.setdefault(network.gauges[at].column, str(names[at]))
            reasons.append([(name, column) for column, name in by_column.items()][:n])
        return reasons

    def _truths(self, students: pd.DataFrame) -> np.ndarray:
        return expit(self.network_.log_odds(students))
