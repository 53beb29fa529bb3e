"""How far each student meets each condition on a column."""

import math
import operator

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from forewarn.errors import did_you_mean
from forewarn.knowledge.rules import Condition, RuleSet, quoted, refusal
from forewarn.privacy import SMALLEST_GROUP
from forewarn.tables.cells import category_key
from forewarn.text import ANSWERS, NO, YES, fold

COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
STEEPNESS = 2.0
"""A soft threshold is the sigmoid of this many times the distance from it, in SDs."""
CERTAIN = 40.0
"""Log-odds whose sigmoid rounds to 1."""


class Gauge:
    """One condition, without its negation, scaled to the `cells` of a class.

    A bare column of numbers asks for more than its mean, and one of yes and no for a yes. A blank
    is no evidence: it meets the condition as far as the average student does.
    """

    def __init__(self, condition: Condition, cells: pd.Series, crisp: bool) -> None:
        self.column, self.test, self.value = condition.name, condition.test, condition.value
        self.numeric = pd.api.types.is_numeric_dtype(cells)
        known = cells.dropna()
        if len(known):
            _refuse_mismatch(condition, known, self.numeric)
        self.threshold = self.centre = self.slope = 0.0
        if self.numeric and len(known) and self.test in ("high", *COMPARISONS):
            self._scale(known.to_numpy(dtype=float), crisp)
        usual = float(expit(self._known(known)).mean()) if len(known) else 0.5
        self.usual = float(usual > 0.5) if crisp else usual

    def _scale(self, values: np.ndarray, crisp: bool) -> None:
        self.threshold = self.centre = float(values.mean() if self.test == "high" else self.value)
        # `missed > 0` must not be half true of all who missed nothing, so the centre moves off a
        # value that students have, towards the next one.
        side = -1 if self.test in ("<", ">=") else 1
        gaps = side * (values - self.threshold)
        if (gaps == 0).any():
            self.centre += side * gaps[gaps > 0].min(initial=1.0) / 2
        if not crisp and np.ptp(values) > 0:
            self.slope = (-1 if self.test in ("<", "<=") else 1) * STEEPNESS / float(values.std())

    def log_odds(self, cells: pd.Series) -> np.ndarray:
        blank = cells.isna().to_numpy()
        if self.test == "blank":
            return np.where(blank, CERTAIN, -CERTAIN)
        odds = np.full(len(cells), np.clip(logit(self.usual), -CERTAIN, CERTAIN))
        odds[~blank] = self._known(cells[~blank])
        return odds

    def _known(self, cells: pd.Series) -> np.ndarray:
        if self.slope:
            distance = cells.to_numpy(dtype=float) - self.centre
            return np.clip(self.slope * distance, -CERTAIN, CERTAIN)
        return np.where(self.holds(cells), CERTAIN, -CERTAIN)

    def knows(self, cells: pd.Series) -> np.ndarray:
        return cells.notna().to_numpy() | (self.test == "blank")

    def holds(self, cells: pd.Series) -> np.ndarray:
        """As plain logic, in which a blank meets no condition but `is blank`."""
        if self.test == "blank":
            return cells.isna().to_numpy()
        if not self.numeric:
            wanted = YES if self.test == "high" else {category_key(self.value)}
            codes, spellings = pd.factorize(cells)
            held = [category_key(str(each)) in wanted for each in spellings]
            return np.array([*held, False])[codes]
        values = cells.to_numpy(dtype=float, na_value=np.nan)
        if self.test == "=":
            return values == _number(self.value)
        return COMPARISONS.get(self.test, operator.gt)(values, self.threshold)


def check_categories(rules: RuleSet, students: pd.DataFrame) -> None:
    """Refuses a category that none of `students` has, which is nearly always a slip.

    A yes is no slip where all have the no that goes with it, nor the other way round.
    """
    texts = {
        fold(str(name)): cells
        for name, cells in students.items()
        if not pd.api.types.is_numeric_dtype(cells) and cells.notna().any()
    }
    for test in rules.tests:
        if test.test == "=" and (cells := texts.get(fold(test.name))) is not None:
            counts = cells.value_counts()
            held = {category_key(str(each)) for each in counts.index}
            value = category_key(test.value)
            if value not in held and held | {value} not in map(set, ANSWERS):
                common = [str(level) for level in counts.index[counts >= SMALLEST_GROUP]]
                such = f", such as '{common[0]}'" if common else ""
                remedy = f" Write it as the data has it{such}, or take it out of the rule."
                raise refusal(
                    test.line,
                    f"no student has '{test.value}' in the column '{test.name}'."
                    + (did_you_mean(test.value, common) or remedy),
                )


def _refuse_mismatch(condition: Condition, known: pd.Series, numeric: bool) -> None:
    name, test = condition.name, condition.test
    if numeric and test == "=" and not math.isfinite(_number(condition.value)):
        raise refusal(condition.line, f"'{name}' holds numbers, so compare it with a number.")
    if numeric or test in ("=", "blank"):
        return
    if test != "high" or any(category_key(str(each)) not in YES | NO for each in known.unique()):
        raise refusal(
            condition.line,
            f"'{name}' holds categories, so name one of them, as in: {quoted(name)} = \"a value\".",
        )


def _number(text: str) -> float:
    return float(pd.to_numeric(text, errors="coerce"))
