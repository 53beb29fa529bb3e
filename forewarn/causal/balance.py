"""How alike the treated and the untreated are, before and after matching."""

import numpy as np
from pydantic import BaseModel

from forewarn.causal.sample import Sample

BALANCED = 0.2


class Balance(BaseModel, frozen=True):
    """Standardised mean differences, treated less untreated, of a covariate or one `value` of it.

    Both are in the pooled standard deviation before matching. With no pairs, `after` is `before`.
    """

    column: str
    value: str | None
    before: float
    after: float


def balance_of(sample: Sample, pairs: np.ndarray) -> list[Balance]:
    treated, untreated = sample.design[sample.treated], sample.design[~sample.treated]
    spread = np.sqrt((treated.var(axis=0, ddof=1) + untreated.var(axis=0, ddof=1)) / 2)
    # A covariate that parts the groups entirely has no spread within either.
    spread = np.maximum(spread, 0.01)
    before = after = (treated.mean(axis=0) - untreated.mean(axis=0)) / spread
    if len(pairs):
        after = (sample.design[pairs[:, 0]] - sample.design[pairs[:, 1]]).mean(axis=0) / spread
    return [
        Balance(column=column, value=value, before=first, after=then)
        for (column, value), first, then in zip(sample.terms, before, after, strict=True)
    ]
