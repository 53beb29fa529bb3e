"""What the user told `forewarn init`, and the outcome's settings that follow from it."""

import math
from dataclasses import dataclass, field
from itertools import chain
from typing import Literal

from pydantic import ValidationError

from forewarn.errors import InputError
from forewarn.settings.data import Outcome, Role, TableSettings
from forewarn.tables.bands import SMALLEST_BAND, describe_values
from forewarn.tables.cells import as_categories, category_key, is_among, one_spelling
from forewarn.tables.cohort import NEW_COURSE, Cohort
from forewarn.tables.numbers import sort_cells
from forewarn.tables.table import Table
from forewarn.text import fold

FROM_THE_PAST = ("mean", "quartile")


@dataclass(frozen=True)
class Choices:
    """What the user told `forewarn init`."""

    target: str | None = None
    at_risk: list[str] = field(default_factory=list)
    cuts: str | None = None
    id: str | None = None
    course: str | None = None
    term: str | None = None
    exclude: list[str] = field(default_factory=list)
    protected: list[str] = field(default_factory=list)
    blank_outcome: Literal["at_risk", "drop"] | None = None
    term_order: list[str] = field(default_factory=list)
    open_terms: list[str] = field(default_factory=list)
    sheet: str | None = None
    encoding: str | None = None
    decimal: Literal[".", ","] | None = None
    missing: list[str] = field(default_factory=list)
    ruled: dict[str, Role] = field(default_factory=dict)
    """The columns that rules name, folded, each with the role that the rules expect."""

    @property
    def has_rules(self) -> bool:
        """With rules, a table in which no outcome is known yet still makes a study."""
        return bool(self.ruled)


def choose_outcome(table: Table, target: str, choices: Choices) -> Outcome:
    values = one_spelling(as_categories(table, target, choices.at_risk))
    numbers, text = sort_cells(table, target)
    place = f"{table.file}, column '{target}'"
    if values.isna().all():
        raise InputError(
            f"{place} is empty. Add past students whose outcome is known. {NEW_COURSE}"
        )
    _refuse_both(choices)
    if choices.at_risk:
        labels = table.labels.get(target, {})

        def is_held(value: str) -> bool:
            return bool(is_among(values, [value]).any())

        # --cuts takes commas, so people give them here too.
        parts = ([typed] if is_held(typed) else typed.split(",") for typed in choices.at_risk)
        at_risk = [
            value if is_held(value) else labels.get(category_key(value), value)
            for value in map(str.strip, chain(*parts))
        ]
        return Outcome(at_risk=at_risk, blank=choices.blank_outcome)
    if len(numbers) <= len(text):
        raise InputError(
            f"{place} holds {describe_values(values)}. Say which values mean at risk, with "
            "--at-risk VALUE for each; --cuts is for scores."
        )
    if choices.cuts is None:
        raise InputError(
            f"{place} runs from {numbers.min():g} to {numbers.max():g} and holds "
            f"{describe_values(values)}. Say who is at risk: --cuts for a score, the lowest band "
            "being at risk (such as 60,80, mean or quartile), or --at-risk VALUE for a code."
        )
    # A mean or quartile waits until the past students are known.
    cuts = [0.0] if fold(choices.cuts) in FROM_THE_PAST else _cuts(choices.cuts)
    return Outcome(cuts=cuts, blank=choices.blank_outcome)


def future_outcome(choices: Choices) -> Outcome:
    """The outcome of a course with no history. It need not be named before a term has ended."""
    _refuse_both(choices)
    if bool(choices.target) != bool(choices.at_risk or choices.cuts):
        raise InputError(
            "No student has an outcome yet. Name the outcome (--target) together with who will be "
            "at risk (--cuts, --at-risk), or leave both out for now."
        )
    if fold(choices.cuts or "") in FROM_THE_PAST:
        raise InputError(f"--cuts {choices.cuts} needs past students. Give a number, such as 50.")
    cuts = _cuts(choices.cuts) if choices.cuts else []
    return Outcome(history=False, at_risk=choices.at_risk, cuts=cuts)


def _refuse_both(choices: Choices) -> None:
    if choices.at_risk and choices.cuts:
        raise InputError("Give --at-risk for a text or coded outcome, or --cuts, but not both.")


def _cuts(typed: str) -> list[float]:
    try:
        return Outcome(cuts=[float(cut.strip().removesuffix("%")) for cut in typed.split(",")]).cuts
    except ValueError, ValidationError:
        raise InputError(
            f"--cuts {typed} is not understood. Give rising numbers with commas between "
            "them and points for decimals, such as 60,80 or 5.5; or mean; or quartile."
        ) from None


def settle_outcome(
    settings: TableSettings, cohort: Cohort, choices: Choices
) -> tuple[TableSettings, list[str]]:
    """Turn a mean or quartile into a number, and merge the other bands if one is too small."""
    values, outcome = cohort.past[settings.columns.outcome], settings.outcome
    rule, notes = fold(choices.cuts or ""), []
    if rule in FROM_THE_PAST:
        exact = values.mean() if rule == "mean" else values.quantile(0.25)
        cut = float(f"{exact:.4g}") if math.isfinite(exact) else 0.0
        outcome = outcome.model_copy(update={"cuts": [cut]})
        which = "mean" if rule == "mean" else "lower quartile"
        notes.append(f"The cut is {cut:g}, the {which} of past students. It stays fixed from now.")
    elif outcome.at_risk:
        others = values[~is_among(values, outcome.at_risk)].dropna()
        counts = others.value_counts()
        if 1 < len(counts) <= 25 and counts.min() < SMALLEST_BAND:
            outcome = outcome.model_copy(update={"merge_others": True})
            notes.append(
                f"Some outcomes have under {SMALLEST_BAND} students, so these form one band, not "
                f"at risk: {describe_values(others)}. If one of them is at risk, add it to "
                "outcome.at_risk in params.yaml; outcome.drop leaves its students out."
            )
    return settings.model_copy(update={"outcome": outcome}), notes
