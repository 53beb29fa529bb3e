"""The students of one comparison, as the arrays that matching and weighting need."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from forewarn.errors import InputError, did_you_mean
from forewarn.explain.bins import is_number
from forewarn.models.encoding import BLANK, Category, Encoder
from forewarn.privacy import SMALLEST_GROUP
from forewarn.rows import content_order


class TooFewError(InputError):
    """The arguments are sound, but there are too few students to compute anything."""


@dataclass(frozen=True)
class Sample:
    """The rows are in an order fixed by their content and the seed.

    `rows` are their positions in the table. `terms` name the columns of `design`, each as a
    covariate and, for a category or a flag of blanks, its value. Numbers have unit variance.
    """

    rows: np.ndarray
    treated: np.ndarray
    outcome: np.ndarray
    design: np.ndarray
    terms: list[tuple[str, str | None]]

    def curved(self, rows: np.ndarray) -> np.ndarray:
        """The `design` of some rows, with a bend at each number's mean."""
        design = self.design[rows]
        numbers = design[:, [value is None for _, value in self.terms]]
        return np.hstack([design, np.abs(numbers.clip(-3, 3))])


def sample_of(
    table: pd.DataFrame, treatment: str, outcome: str | None, covariates: Sequence[str], seed: int
) -> Sample:
    """Leaves out rows whose treatment or outcome is blank. Blank covariates are flagged."""
    if isinstance(covariates, str) or not len(covariates):
        raise InputError("Give the covariates as a list of one column or more.")
    covariates = list(covariates)
    results = [treatment] if outcome is None else [treatment, outcome]
    _check(table, results, covariates)
    rows = np.flatnonzero(table[results].notna().all(axis=1))
    students = table[[*covariates, treatment]].iloc[rows]
    values = np.zeros(len(rows)) if outcome is None else table[outcome].iloc[rows].to_numpy(float)
    # The shuffle keeps equal students from being matched in the order of their outcomes.
    order = np.random.default_rng(seed).permutation(content_order(students, values))
    treated = students[treatment].to_numpy(dtype=float)[order] == 1
    if min(treated.sum(), (~treated).sum()) < 2:
        raise TooFewError(f"'{treatment}' needs at least two treated and two untreated rows.")
    design, terms = _design(students[covariates].iloc[order])
    return Sample(rows[order], treated, values[order], design, terms)


def _check(table: pd.DataFrame, results: list[str], covariates: list[str]) -> None:
    named = [*results, *covariates]
    for name in named:
        if not isinstance(name, str):
            raise InputError("Name columns by text. If theirs are not, use rename(columns=str).")
        if name not in table.columns:
            hint = did_you_mean(name, map(str, table.columns))
            raise InputError(f"The table has no column '{name}'.{hint}")
        if named.count(name) > 1 or isinstance(table[name], pd.DataFrame):
            raise InputError(
                f"'{name}' appears twice. A column is the treatment, the outcome or a covariate."
            )
        if is_number(table[name]) and table[name].isin([np.inf, -np.inf]).any():
            raise InputError(f"Column '{name}' holds an infinite number. Make it blank.")
        if table[name].dtype.kind in "mM":
            raise InputError(f"Column '{name}' holds times. Turn them into numbers, such as days.")
    treatment, *outcome = results
    if not set(table[treatment].dropna().unique()) <= {0, 1}:
        raise InputError(
            f"The treatment '{treatment}' must hold 0 and 1, or False and True. "
            "forewarn.causal.treatment.make_treatment cuts any column in two."
        )
    if outcome and not pd.api.types.is_numeric_dtype(table[outcome[0]]):
        raise InputError(f"The outcome '{outcome[0]}' must hold numbers, or False and True.")


def _design(students: pd.DataFrame) -> tuple[np.ndarray, list[tuple[str, str | None]]]:
    encoder = Encoder(students)
    parts: dict[tuple[str, str | None], np.ndarray] = {}
    for position, column in enumerate(encoder.columns):
        values = column.read(students[column.name])
        if isinstance(column, Category):
            seen = np.flatnonzero(column.counts)
            common = seen[column.counts[seen] >= SMALLEST_GROUP]
            for level in common[1:] if len(common) == len(seen) == 2 else common:
                parts[column.name, column.levels[level]] = values == level
            continue
        filled = column.filled(values)
        parts[column.name, None] = (filled - filled.mean()) / (filled.std() or 1.0)
        if position in encoder.often_blank:
            parts[column.name, BLANK] = np.isnan(values)
    if not parts:
        raise TooFewError(f"No category of the covariates is held by {SMALLEST_GROUP} rows.")
    return np.column_stack(list(parts.values())).astype(float), list(parts)
