"""The settings that describe a table of students."""

from typing import Any, Literal

from pydantic import Field, RootModel

from forewarn.settings.section import Section

Role = Literal[
    "id", "course", "term", "outcome", "number", "category", "protected", "personal", "unusable"
]


class Data(Section):
    file: str
    sheet: str | None = None
    encoding: str | None = None
    decimal: Literal[".", ","] | None = None


class Columns(RootModel[dict[str, Role]]):
    """Each column's role."""

    def having(self, *roles: Role) -> list[str]:
        return [name for name, role in self.root.items() if role in roles]

    def one(self, role: Role) -> str | None:
        return next(iter(self.having(role)), None)

    @property
    def predictors(self) -> list[str]:
        return self.having("number", "category", "course")


class Outcome(Section):
    at_risk: list[str] = Field(default_factory=list)
    cuts: list[float] = Field(default_factory=list)
    names: list[str] = Field(default_factory=list)
    blank: Literal["at_risk", "drop"] | None = None


class Terms(Section):
    order: list[str] = Field(default_factory=list)
    open: list[str] = Field(default_factory=list)


class Checks(Section):
    allow: list[str] = Field(default_factory=list)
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
