"""The settings that describe a table of students."""

from collections import Counter
from itertools import pairwise
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BeforeValidator,
    Field,
    FiniteFloat,
    RootModel,
    field_validator,
    model_validator,
)

from forewarn.settings.section import Section
from forewarn.text import fold

Role = Literal[
    "id", "course", "term", "outcome", "number", "category", "protected", "personal", "unusable"
]


def _as_written(values: object) -> object:
    """YAML turns 1, true and 2024-09-01 into other types, and a user may leave out the list."""
    if values is None:
        return []
    return [str(value) for value in (values if isinstance(values, list | tuple) else [values])]


Values = Annotated[list[str], BeforeValidator(_as_written)]


class Data(Section):
    file: str
    sheet: str | None = None
    encoding: str | None = None
    decimal: Literal[".", ","] | None = None
    missing: Values = Field(default_factory=list)


class Columns(RootModel[dict[str, Role]]):
    """Each column's role."""

    @field_validator("root", mode="before")
    @classmethod
    def _headers_are_text(cls, roles: object) -> object:
        if isinstance(roles, dict):
            return {str(name): role for name, role in roles.items()}
        return roles

    @model_validator(mode="after")
    def _no_repeats(self) -> Self:
        for role in ("id", "course", "term", "outcome"):
            if len(names := self.having(role)) > 1:
                raise ValueError(f"only one column may have the role {role}, but {names} do")
        for name, count in Counter(map(fold, self.root)).items():
            if count > 1:
                raise ValueError(f"the column '{name}' is listed twice")
        return self

    def having(self, *roles: Role) -> list[str]:
        return [name for name, role in self.root.items() if role in roles]

    def one(self, role: Role) -> str | None:
        return next(iter(self.having(role)), None)

    @property
    def outcome(self) -> str:
        return self.having("outcome")[0]

    @property
    def predictors(self) -> list[str]:
        return self.having("number", "category", "course")


class Outcome(Section):
    history: bool = True
    at_risk: Values = Field(default_factory=list)
    cuts: list[FiniteFloat] = Field(default_factory=list)
    names: Values = Field(default_factory=list)
    blank: Literal["at_risk", "drop"] | None = None
    drop: Values = Field(default_factory=list)
    merge_others: bool = False

    @model_validator(mode="after")
    def _says_who_is_at_risk(self) -> Self:
        if (self.at_risk and self.cuts) or (self.history and not (self.at_risk or self.cuts)):
            raise ValueError("give either at_risk, for a text or coded outcome, or cuts")
        if any(low >= high for low, high in pairwise(self.cuts)):
            raise ValueError("cuts must rise, such as [60, 80]")
        if len(set(self.names)) < len(self.names):
            raise ValueError("each band needs a name of its own")
        return self


class Terms(Section):
    order: Values = Field(default_factory=list)
    open: Values = Field(default_factory=list)


class Checks(Section):
    allow: Values = Field(default_factory=list)
    expectations: list[dict[str, Any]] = Field(default_factory=list)


class Split(Section):
    method: Literal["auto", "stratified", "term"] = "auto"
    test_share: float = Field(default=0.3, ge=0.1, le=0.5)
    folds: int = Field(default=5, ge=2, le=10)


class TableSettings(Section):
    """All that is needed to turn a file into past and current students."""

    data: Data
    columns: Columns
    outcome: Outcome
    terms: Terms

    @field_validator("columns")
    @classmethod
    def _can_predict(cls, columns: Columns) -> Columns:
        if not columns.predictors:
            raise ValueError("at least one column must have the role number or category")
        return columns

    @model_validator(mode="after")
    def _has_an_outcome(self) -> Self:
        if not self.columns.one("outcome"):
            if self.outcome.history:
                raise ValueError("under columns, one column must have the role outcome")
        elif not (self.outcome.at_risk or self.outcome.cuts):
            raise ValueError("under outcome, give at_risk, for a text or coded outcome, or cuts")
        return self
