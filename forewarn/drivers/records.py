"""What a drivers study finds. All of it is aggregate, and a withheld figure is not here at all."""

from typing import Literal

from pydantic import BaseModel

from forewarn.causal.analysis import Doubt
from forewarn.causal.balance import Balance
from forewarn.causal.estimates import Effect
from forewarn.causal.matching import Side
from forewarn.causal.treatment import Treatment
from forewarn.drivers.families import FAMILIES
from forewarn.explain.agreement import Agreement

type Options = dict[str, int | float]


class Target(BaseModel, frozen=True):
    """The score in `column`, or else 1 for at risk and 0 for not. `blanks` have no score."""

    column: str
    is_score: bool
    blanks: int

    @property
    def name(self) -> str:
        return self.column if self.is_score else "chance at risk"


class Errors(BaseModel, frozen=True):
    mse: float
    rmse: float
    mae: float
    r2: float | None
    pearson: float | None


class Regressor(BaseModel, frozen=True):
    """`mean`, `sd` and `variation` (their ratio) are of the mean squared error over folds."""

    family: str
    options: Options
    mean: float
    sd: float
    variation: float
    test: Errors | None = None

    @property
    def title(self) -> str:
        return FAMILIES[self.family].title


class Regression(BaseModel, frozen=True):
    """`baseline` is the mean squared error, over the same folds, of always predicting the mean."""

    models: list[Regressor]
    chosen: str
    baseline: float
    trials: int
    folds: list[int]
    tuned_on: int
    compared_on: int
    tested_on: int = 0

    @property
    def best(self) -> Regressor:
        return next(model for model in self.models if model.family == self.chosen)


class Factor(BaseModel, frozen=True):
    """`shares` are of each method's total. `stability` is how often resamples put it on top."""

    column: str
    shares: dict[str, float]
    mean_rank: float
    stability: float | None


class FactorRanking(BaseModel, frozen=True):
    """`factors` are the predictors not screened out, in the order of the consensus."""

    students: int
    screened_out: int
    resamples: int
    own_method: str
    factors: list[Factor]
    top: list[str]
    agreement: Agreement


class Matched(BaseModel, frozen=True):
    treated: int
    untreated: int
    pairs: int
    stands_for: Side
    overlap: float
    balance: list[Balance]


class Finding(BaseModel, frozen=True):
    """`p` is after Holm's correction. `gamma` and `bounds` are there only if it is supported."""

    effect: Effect
    p: float
    difference: Effect
    doubly_robust: Effect | None
    on_treated: Effect | None
    gamma: float | None
    bounds: dict[float, float]


class Cause(BaseModel, frozen=True):
    """One factor's test. `twins` restate it and `later` follow it, so neither is a covariate."""

    factor: str
    named: bool
    treatment: Treatment | None = None
    twins: list[str] = []
    later: list[str] = []
    matched: Matched | None = None
    doubt: Doubt | Literal["nothing to match on"] | None = None
    finding: Finding | None = None
    verdict: Literal["supported", "not supported", "cannot tell"] = "cannot tell"


class DriverStudy(BaseModel, frozen=True):
    """With too few students there is no `regression` and no `ranking`.

    `groups` holds each group of columns' share of each method's total.
    """

    target: Target
    regression: Regression | None
    ranking: FactorRanking | None
    groups: dict[str, dict[str, float]]
    causes: list[Cause]
