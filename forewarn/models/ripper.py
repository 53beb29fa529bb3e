"""Rule induction: RIPPER, from wittgenstein."""

import random
import warnings
from types import SimpleNamespace
from typing import NamedTuple

import numpy as np
import pandas as pd
from pydantic import NonNegativeInt, PositiveInt

from forewarn.models.base import StudentClassifier, band_shares, generator
from forewarn.models.description import Description, Rule
from forewarn.models.encoding import Encoder
from forewarn.models.relevance import relevance
from forewarn.models.trees.conditions import leaf_conditions
from forewarn.models.trees.decision_tree import SHRINKAGE
from forewarn.privacy import SMALLEST_GROUP

CUTS = np.linspace(0.1, 0.9, 9)
"""The quantiles at which a number may be cut."""
MOST_QUESTIONS, MOST_STUDENTS = 80, 3000
"""What rules are grown from. They bound the time, and all students count in a rule's shares."""


class Condition(NamedTuple):
    feature: int
    cut: float
    at_most: bool


class RipperClassifier(StudentClassifier):
    """An ordered list of rules (Cohen 1995). A student gets the shares of the first that fits.

    Rules are grown for the rarest band first, and the commonest is what remains. One that
    decides for under ten training students is dropped. A band gets up to `max_rules` rules of up
    to `max_conditions` conditions, which are revised `passes` times.
    """

    def __init__(
        self,
        max_rules: PositiveInt = 8,
        max_conditions: PositiveInt = 4,
        passes: NonNegativeInt = 2,
        random_state: int | None = None,
    ) -> None:
        self.max_rules = max_rules
        self.max_conditions = max_conditions
        self.passes = passes
        self.random_state = random_state

    def _fit(self, students: pd.DataFrame, bands: np.ndarray) -> None:
        self.encoder_ = Encoder(students)
        features = self.encoder_.indicators(students)
        seed = int(generator(self.random_state).integers(2**30))
        self.rules_: list[list[Condition]] = []
        left = np.ones(len(bands), dtype=bool)
        for band in np.argsort(np.bincount(bands), kind="stable")[:-1]:
            rows = np.flatnonzero(left)[:MOST_STUDENTS]
            for rule in self._grow(features[rows], bands[rows] == band, seed):
                taken = left & _fits(rule, features)
                if SMALLEST_GROUP <= taken.sum() <= left.sum() - SMALLEST_GROUP:
                    self.rules_.append(rule)
                    left &= ~taken
        self.rules_.append([])
        self.counts_ = np.zeros((len(self.rules_), len(self.classes_)))
        np.add.at(self.counts_, (self._first_fit(features), bands), 1)
        leaning = self.counts_ + SHRINKAGE * band_shares(bands)
        self.shares_ = leaning / leaning.sum(axis=1, keepdims=True)

    def _grow(self, features: np.ndarray, inside: np.ndarray, seed: int) -> list[list[Condition]]:
        """wittgenstein only tests for equality, so it is given the answers to "at most?"."""
        from wittgenstein import RIPPER

        if inside.all() or not inside.any() or not (questions := _questions(features, inside)):
            return []
        answers = pd.DataFrame(
            {str(at): _fits([question], features) * 1 for at, question in enumerate(questions)}
        )
        ripper = RIPPER(
            k=self.passes,
            max_rules=self.max_rules,
            max_rule_conds=self.max_conditions,
            random_state=seed,
        )
        state = random.getstate()  # It seeds Python's own generator.
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", RuntimeWarning)  # that no rule was found
            ripper.fit(answers, inside * 1, pos_class=1)
        random.setstate(state)
        return [
            [questions[int(test.feature)]._replace(at_most=bool(test.val)) for test in rule.conds]
            for rule in ripper.ruleset_.rules[: self.max_rules]
            if len(rule.conds) <= self.max_conditions
        ]

    def _first_fit(self, features: np.ndarray) -> np.ndarray:
        return np.array([_fits(rule, features) for rule in self.rules_]).argmax(axis=0)

    def _probabilities(self, students: pd.DataFrame) -> np.ndarray:
        return self.shares_[self._first_fit(self.encoder_.indicators(students))]

    def describe(self) -> Description:
        return Description(
            chosen={"rules": str(len(self.rules_) - 1)},
            rules=[
                Rule.of(_in_words(rule, self.encoder_), counts)
                for rule, counts in zip(self.rules_, self.counts_, strict=True)
            ],
            matching="first",
        )


def _fits(rule: list[Condition], features: np.ndarray) -> np.ndarray:
    fits = np.ones(len(features), dtype=bool)
    for feature, cut, at_most in rule:
        fits &= (features[:, feature] <= cut) == at_most
    return fits


def _questions(features: np.ndarray, inside: np.ndarray) -> list[Condition]:
    """The cuts that tell most about the band, each with ten students or more on both sides."""
    questions = []
    for feature, values in enumerate(features.T):
        known = values[~np.isnan(values)]
        if len(known):
            ends = [known.min()] + [known.max()] * (len(known) < len(values))
            for cut in np.unique([*np.quantile(known, CUTS, method="lower"), *ends]).tolist():
                if SMALLEST_GROUP <= (known <= cut).sum() <= len(values) - SMALLEST_GROUP:
                    questions.append(Condition(feature, cut, at_most=True))
    if len(questions) <= MOST_QUESTIONS:
        return questions
    answers = np.array([_fits([question], features) for question in questions]).T
    telling = relevance(answers, np.ones(len(questions), dtype=bool), inside * 1)
    return [questions[at] for at in np.argsort(-telling, kind="stable")[:MOST_QUESTIONS]]


def _in_words(rule: list[Condition], encoder: Encoder) -> list[str]:
    """A rule is the one long path of a tree whose other branches end at once."""
    end, aside = len(rule), len(rule) + 1
    onward = [(at + 1, aside) if test.at_most else (aside, at + 1) for at, test in enumerate(rule)]
    left, right = zip(*onward, (-1, -1), (-1, -1), strict=True)
    path = SimpleNamespace(
        children_left=left,
        children_right=right,
        feature=[test.feature for test in rule],
        threshold=[test.cut for test in rule],
        missing_go_to_left=[False] * end,
    )
    return leaf_conditions(path, encoder)[end]
