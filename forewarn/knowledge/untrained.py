"""The rules alone, for a course that has no past students to learn from."""

from collections.abc import Sequence
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import expit

from forewarn.errors import InputError
from forewarn.knowledge.network import Link, RuleNetwork, informative
from forewarn.knowledge.parse import parse_rules
from forewarn.knowledge.rules import in_words

NEGLIGIBLE = 0.05
"""Log-odds of risk."""
NEARLY = 0.25
"""A soft condition that is met this far is about half a standard deviation short."""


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

        A blank is never a reason, nor is a value on the safe side of both the rule and the class,
        nor one part of a warning whose other parts are far from met.
        """
        network, truths = self.network_, self._truths(students)
        units, leanings = network.untrained(truths), network.rules.leanings
        signals = np.hstack([truths, expit(units)])
        links = [link for link in network.links if not link.condition.is_concept]
        columns = [network.gauges[link.source].column for link in links]
        raised = np.zeros((len(students), len(links)))
        words = np.empty(raised.shape, dtype=object)
        for at, link in enumerate(links):
            gauge, truth = network.gauges[link.source], truths[:, link.source]
            alone = np.arange(truths.shape[1]) == link.source
            off, on = (network.untrained(np.where(alone, end, truths))[:, -1] for end in (0, 1))
            side = np.sign(on - off)
            met, worse = (side * (truth - mark) > 1e-9 for mark in (0.5, gauge.usual))
            counts = (met | worse) & gauge.knows(students[gauge.column])
            name = in_words(link.clause.concept)
            if leanings[link.clause.concept] < 0:
                words[:, at] = np.where(met, f"{name} (lacking)", f"{name} (borderline)")
            else:
                rest = self._rest_of_clause(link, signals)
                counts &= rest > NEARLY
                words[:, at] = np.where(met & (rest > 0.5), name, f"{name} (borderline)")
            raised[:, at] = (units[:, -1] - np.minimum(off, on)) * counts
        reasons = []
        for sizes, names in zip(raised, words, strict=True):
            by_column: dict[str, str] = {}
            for at in np.argsort(-sizes, kind="stable")[: (sizes > NEGLIGIBLE).sum()]:
                by_column.setdefault(columns[at], str(names[at]))
            reasons.append([(name, column) for column, name in by_column.items()][:n])
        return reasons

    def _rest_of_clause(self, link: Link, signals: np.ndarray) -> np.ndarray:
        """How far each student meets the least met of the conditions beside that of `link`."""
        rest = np.ones(len(signals))
        for other in self.network_.links:
            if other.clause == link.clause and other != link:
                truth = signals[:, other.source]
                rest = np.minimum(rest, 1 - truth if other.condition.negated else truth)
        return rest

    def _truths(self, students: pd.DataFrame) -> np.ndarray:
        return expit(self.network_.log_odds(students))
