"""All of params.yaml."""

import re
from collections.abc import Iterable
from pathlib import PurePath
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, NonNegativeInt, model_validator

from forewarn.errors import did_you_mean
from forewarn.settings.data import Checks, Split, TableSettings
from forewarn.settings.drivers import Drivers
from forewarn.settings.lms import Lms
from forewarn.settings.section import Section
from forewarn.settings.synthesis import Cart, Ctgan, GeneratorName
from forewarn.settings.watchlist import ListSettings, Wording

FORMAT = 1
"""The version of a study's layout and settings."""


def _distinct(names: list[Any]) -> list[Any]:
    if len(set(names)) < len(names):
        raise ValueError("names something twice")
    return names


def _size(typed: str) -> str:
    if not re.fullmatch(r"[1-9][0-9]?x|balanced", typed):
        raise ValueError("should be a multiple of the real students, such as 3x, or balanced")
    return typed


Distinct = AfterValidator(_distinct)
Size = Annotated[str, AfterValidator(_size)]
Day = Annotated[int, Field(ge=0, le=1000)]


class Candidates(Section):
    models: Annotated[list[str], Field(min_length=1), Distinct]
    grafts: Annotated[list[Literal["dnn", "knn", "gra"]], Distinct]
    fusions: Annotated[list[str], Distinct]
    taught: Annotated[list[Literal["kbann"]], Distinct]
    blend: Annotated[list[str], Distinct]

    @property
    def trained(self) -> list[str]:
        """The names of the candidates that have a training stage."""
        grafts = ["graft" if leaves == "dnn" else f"graft_{leaves}" for leaves in self.grafts]
        return [*self.models, *self.taught, *grafts, *(f"gra_{model}" for model in self.fusions)]

    @property
    def blended(self) -> list[str]:
        """The blend's members: those that are trained, unless that leaves only one."""
        members = [name for name in self.blend if name in self.trained]
        return members if len(members) > 1 else []

    @property
    def names(self) -> list[str]:
        return self.trained + ["blend"] * bool(self.blended)


class Champion(Section):
    name: str | None = None
    readable_only: bool = False
    margin: float = Field(default=0.005, ge=0, le=1)


class Synthesis(Section):
    generators: Annotated[list[GeneratorName], Distinct]
    trees: dict[GeneratorName, Annotated[list[Size], Field(min_length=1), Distinct]]
    cart: Cart
    ctgan: Ctgan


class Streams(Section):
    models: Annotated[list[Literal["hoeffding", "fuzzy_hoeffding"]], Distinct]


class Compare(Section):
    control: str = "dnn"
    alpha: float = Field(default=0.05, gt=0, lt=1)
    resamples: int = Field(default=1000, ge=100, le=100_000)


class Explain(Section):
    sample: int = Field(default=100, ge=10)


class Checkpoints(Section):
    main: Day | None
    plotted: Annotated[list[Day], Distinct]
    mark_delay: NonNegativeInt
    raw_marks: bool


class Settings(TableSettings):
    format: Literal[1]
    title: str
    seed: Annotated[NonNegativeInt, Field(lt=2**31)]
    checks: Checks
    split: Split
    lms: Lms
    checkpoints: Checkpoints
    candidates: Candidates
    # Each estimator's signature types its options: see forewarn.models.registry.
    models: dict[str, dict[str, Any]]
    champion: Champion
    synthesis: Synthesis
    term_by_term: Streams
    compare: Compare
    explain: Explain
    drivers: Drivers
    list: ListSettings
    wording: Wording

    @model_validator(mode="after")
    def _names_exist(self) -> Self:
        candidates = self.candidates
        if wrappers := {"graft", "fusion"} & {*candidates.models, *candidates.fusions}:
            raise ValueError(
                f"'{min(wrappers)}' is set by candidates.grafts and candidates.fusions"
            )
        if "kbann" in (*candidates.models, *candidates.fusions):
            raise ValueError("'kbann' learns from rules.txt too, so it goes in candidates.taught")
        sections = [*candidates.models, *candidates.taught, *candidates.fusions, *candidates.grafts]
        _refer("models", [*sections, "knn", "gra", "graft", "fusion"], self.models, "candidates")
        _refer("models", self.term_by_term.models, self.models, "term_by_term.models")
        _refer("synthesis.trees", self.synthesis.generators, self.synthesis.trees, "generators")
        _refer("models", candidates.blend, [*self.models, *candidates.trained], "candidates.blend")
        known = [*self.models, *candidates.names, *self.challengers]
        _refer("models", [self.compare.control], known, "compare.control")
        if self.champion.name:
            _refer("candidates", [self.champion.name], candidates.names, "champion.name")
        if self.drivers.enabled and self.drivers.outcome == "score" and self.outcome.at_risk:
            raise ValueError(
                "drivers.outcome is score, but the outcome is words or codes (outcome.at_risk). "
                "Set it to auto."
            )
        if self.lms.system:  # its columns are mostly features, which are not known yet
            files = [PurePath(source.file or "") for source in self.lms.mapping.values()]
            if any(file.is_absolute() or ".." in file.parts for file in files):
                raise ValueError(
                    "each file of lms.mapping must lie in the exports' folder, to be versioned"
                )
            if self.checkpoints.main is None:
                raise ValueError("checkpoints.main needs a day of the course, such as 28")
        elif self.checkpoints.main is not None or self.checkpoints.plotted:
            raise ValueError("checkpoints need dated records (lms.system); a plain table has none")
        else:
            _refer("columns", self.checks.allow, self.columns.root, "checks.allow")
            _refer("columns", self.wording.columns, self.columns.root, "wording")
            if fault := self.drivers.fault(self.columns):
                raise ValueError(fault)
        return self

    @property
    def challengers(self) -> dict[str, GeneratorName]:
        """The trees that learn from synthetic students, each with its generator."""
        return {
            f"{generator}_{size}": generator
            for generator in self.synthesis.generators
            for size in self.synthesis.trees[generator]
        }


def _refer(section: str, names: Iterable[str], known: Iterable[str], source: str) -> None:
    for name in names:
        if name not in known:
            raise ValueError(
                f"{source} needs '{name}', which is not under {section}."
                + (did_you_mean(name, known) or " Add it there, or correct the name.")
            )
