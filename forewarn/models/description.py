"""What a fitted model says about itself."""

from collections.abc import Iterable
from typing import Literal, Self

import numpy as np
from pydantic import BaseModel, Field


class Rule(BaseModel):
    """One leaf of a tree: who reaches it, and how they fared."""

    conditions: list[str]
    students: int
    shares: list[float]
    decided_by: str | None = None

    @classmethod
    def of(cls, conditions: list[str], counts: np.ndarray) -> Self:
        """`counts` has the students of each band, who may count in part."""
        size = counts.sum()
        return cls(conditions=conditions, students=round(size), shares=(counts / size).tolist())


class Edge(BaseModel):
    """An arrow of a Bayesian network. Its strengths run from 0 to 1."""

    parent: str
    child: str | None
    """None is the outcome."""
    mean: float
    maximum: float


class Description(BaseModel):
    chosen: dict[str, float | str] = Field(default_factory=dict)
    rules: list[Rule] = Field(default_factory=list)
    ranking: dict[str, float] = Field(default_factory=dict)
    matching: Literal["one", "first", "fuzzy"] = "one"
    """A student fits one rule, takes the first that fits, or fits several in part."""
    peaks: dict[str, dict[str, float]] = Field(default_factory=dict)
    """For each column in a fuzzy rule, the value that is wholly LOW, MEDIUM and so on."""
    edges: list[Edge] | None = None


def ranked(columns: Iterable[str], weights: Iterable[float]) -> dict[str, float]:
    """Each column's share of the total weight, largest first."""
    pairs = sorted(zip(columns, weights, strict=True), key=lambda pair: -pair[1])
    total = sum(weight for _, weight in pairs) or 1.0
    return {column: float(weight / total) for column, weight in pairs}
