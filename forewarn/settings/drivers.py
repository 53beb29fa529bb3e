"""The settings of the drivers study: one section for each of its stages."""

from collections.abc import Collection, Iterable
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from forewarn.errors import did_you_mean
from forewarn.settings.data import Columns, Values
from forewarn.settings.section import Section
from forewarn.text import fits

Family = Literal["lasso", "forest", "xgboost", "network", "svr"]
Folds = Annotated[
    list[Annotated[int, Field(ge=2, le=10)]],
    BeforeValidator(lambda typed: [typed] if isinstance(typed, int) else typed),
]


class Tuning(Section):
    models: list[Family] = Field(
        default=["lasso", "forest", "xgboost", "network", "svr"], min_length=1
    )
    trials: int = Field(default=20, ge=1, le=1000)
    folds: Folds = Field(default=[5], min_length=1)


class Ranking(Section):
    top: int = Field(default=5, ge=1, le=20)
    resamples: int = Field(default=20, ge=0, le=200)


class Causes(Section):
    treatments: Values = Field(default_factory=list)
    cuts: dict[str, Values] = Field(default_factory=dict)
    covariates: Values = Field(default_factory=list)
    after: dict[str, Values] = Field(default_factory=dict)
    caliper: float = Field(default=0.2, gt=0, le=2)


class Drivers(Section):
    enabled: bool = True
    outcome: Literal["auto", "score", "at_risk"] = "auto"
    tuning: Tuning = Tuning()
    ranking: Ranking = Ranking()
    causes: Causes = Causes()
    groups: dict[str, Values] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _groups_hold_something(self) -> Self:
        if empty := [name for name, members in self.groups.items() if not members]:
            raise ValueError(f"the group '{empty[0]}' has no columns")
        return self

    def fault(self, columns: Columns) -> str | None:
        """The first name here that does not fit a study's `columns`, if drivers are on."""
        causes, usable = self.causes, adjustable(columns)
        later = [name for names in causes.after.values() for name in names]
        grouped = [name for names in self.groups.values() for name in names]
        # A column may be switched off without being struck from every list.
        lists = {
            "causes.treatments": (causes.treatments, usable),
            "causes.covariates": (causes.covariates, usable),
            "causes.cuts": (list(causes.cuts), list(columns.root)),
            "causes.after": ([*causes.after, *later], list(columns.root)),
            "groups": (grouped, list(columns.root)),
        }
        for key, (names, known) in lists.items() if self.enabled else ():
            for name in names:
                if name in known or (key in _WITH_PATTERNS and expand([name], known)):
                    continue
                if name in columns.root:
                    return f"drivers.{key} cannot use '{name}', whose role is {columns.root[name]}."
                return f"drivers.{key} needs '{name}', which is not a column." + (
                    did_you_mean(name, known) or " Correct the name, or remove it."
                )
        return None


_WITH_PATTERNS = ("causes.covariates", "causes.after", "groups")


def adjustable(columns: Columns) -> list[str]:
    """The columns that may be covariates, or treatments if the user names them."""
    return [*columns.predictors, *columns.having("protected", "term")]


def expand(names: Iterable[str], columns: Collection[str]) -> list[str]:
    """The `columns` that `names` mean. In a name that is no column's own, * stands for anything."""
    names = list(names)
    patterns = [name for name in names if name not in columns and "*" in name]
    return [
        column
        for column in columns
        if column in names or any(fits(column, pattern) for pattern in patterns)
    ]
