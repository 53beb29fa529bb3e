"""McNemar's test: is one of two models right more often, on the same students?"""

from collections.abc import Mapping
from itertools import combinations

import numpy as np
from pydantic import BaseModel
from scipy.stats import binom, chi2

from forewarn.compare.ranks import holm

EXACT_BELOW = 25
"""With fewer disagreements than this, the chi-square approximation is too rough."""


class McNemar(BaseModel, frozen=True):
    """The continuity-corrected chi-square, None where the exact binomial test gave `p`."""

    statistic: float | None
    p: float


class Pair(McNemar, frozen=True):
    """Two models, and how many students only the first or only the second got right."""

    first: str
    second: str
    only_first: int
    only_second: int
    p_holm: float


def mcnemar(only_first: int, only_second: int) -> McNemar:
    """The two-sided test, from the counts of students whom just one model got right.

    >>> round(mcnemar(38, 31).p, 4)
    0.4701
    """
    discordant = only_first + only_second
    if discordant < EXACT_BELOW:
        tail = binom.cdf(min(only_first, only_second), discordant, 0.5)
        return McNemar(statistic=None, p=min(1.0, 2 * tail))
    # The correction stops at zero, so that equal counts are no evidence of a difference.
    statistic = max(abs(only_first - only_second) - 1, 0) ** 2 / discordant
    return McNemar(statistic=statistic, p=chi2.sf(statistic, df=1))


def compare_pairs(right: Mapping[str, np.ndarray]) -> list[Pair]:
    """Test every pair of models, given whether each was right about each student."""
    names = list(combinations(right, 2))
    counts = [
        (int((right[first] > right[second]).sum()), int((right[first] < right[second]).sum()))
        for first, second in names
    ]
    tests = [mcnemar(*discordant) for discordant in counts]
    adjusted = holm([test.p for test in tests])
    return [
        Pair(
            first=first,
            second=second,
            only_first=only_first,
            only_second=only_second,
            statistic=test.statistic,
            p=test.p,
            p_holm=p_holm,
        )
        for (first, second), (only_first, only_second), test, p_holm in zip(
            names, counts, tests, adjusted, strict=True
        )
    ]
