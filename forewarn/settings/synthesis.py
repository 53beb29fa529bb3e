"""The settings of the generators of synthetic students. Each field is a keyword argument."""

from typing import Literal

from pydantic import Field

from forewarn.settings.section import Section

GeneratorName = Literal["cart", "ctgan"]
Preset = Literal["small", "wide", "deep"]


class Cart(Section):
    min_leaf: int = Field(default=5, ge=2)
    max_predictors: int = Field(default=20, ge=1)
    max_rows: int = Field(default=10_000, ge=100)


class Ctgan(Section):
    preset: Preset = "small"
    steps: int = Field(default=3000, ge=1)
    max_rows: int = Field(default=10_000, ge=100)
