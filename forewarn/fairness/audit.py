"""How the list treats each group of each protected attribute."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from pydantic import BaseModel
from scipy.special import ndtri, stdtrit
from scipy.stats import binomtest, rankdata

from forewarn.compare.metrics import Estimate
from forewarn.compare.ranks import holm
from forewarn.errors import InputError
from forewarn.fairness.gaps import Gap, calibration_gap, error_gap
from forewarn.fairness.groups import group_students
from forewarn.privacy import SMALLEST_GROUP

Measure = Literal["missed", "false_alarm", "calibration"]

LEVEL = 0.05
MATERIAL: dict[Measure, float] = {"missed": 0.10, "false_alarm": 0.05, "calibration": 0.05}
"""The smallest gaps worth a flag."""


class GroupAudit(BaseModel, frozen=True):
    """One group's figures with 95% intervals. None means too few students to say.

    `missed` is the share of at-risk students not listed, and `false_alarm` the share of the rest
    who are. `calibration` is mean risk minus observed rate: below zero, risk is understated.
    """

    name: str
    students: int | None = None
    listed: Estimate | None = None
    missed: Estimate | None = None
    false_alarm: Estimate | None = None
    calibration: Estimate | None = None


class AttributeAudit(BaseModel, frozen=True):
    """`flags` are clear, large gaps. `notes` are such gaps that base rates may account for."""

    attribute: str
    groups: list[GroupAudit]
    flags: list[str]
    notes: list[str]


@dataclass(frozen=True)
class _Cohort:
    at_risk: np.ndarray
    risk: np.ndarray
    listed: np.ndarray
    scores: np.ndarray


@dataclass(frozen=True)
class _Comparison:
    attribute: int
    group: str
    measure: Measure
    gap: Gap


def audit_fairness(
    protected: pd.DataFrame,
    at_risk: ArrayLike,
    risk: ArrayLike,
    listed: ArrayLike,
    plain_name: Callable[[str], str] = str,
) -> list[AttributeAudit]:
    """Audits held-out students, one row of `protected` each. The result may be shared.

    Each group is compared with all other students. Holm's correction runs over every group,
    measure and attribute together. Flags and notes call each attribute by its `plain_name`.
    """
    cohort = _cohort(len(protected), at_risk, risk, listed)
    tables, comparisons = [], []
    for position, (_, cells) in enumerate(protected.items()):
        table, members = _tabulate(cells, cohort)
        tables.append(table)
        comparisons += [
            _Comparison(position, name, measure, gap)
            for name, inside in members.items()
            for measure, gap in _gaps(inside, cohort).items()
        ]

    flags: list[list[str]] = [[] for _ in tables]
    notes: list[list[str]] = [[] for _ in tables]
    clear = holm([one.gap.p for one in comparisons]) < LEVEL
    unexplained = holm([one.gap.unexplained_p for one in comparisons]) < LEVEL
    for one, is_clear, is_unexplained in zip(comparisons, clear, unexplained, strict=True):
        finding = _finding(plain_name(str(protected.columns[one.attribute])), one)
        if is_unexplained and one.gap.unexplained >= MATERIAL[one.measure]:
            flags[one.attribute].append(f"{finding} Different base rates do not account for this.")
        elif is_clear and abs(one.gap.own - one.gap.others) >= MATERIAL[one.measure]:
            notes[one.attribute].append(f"{finding} Different base rates may account for this.")
    return [
        AttributeAudit(attribute=str(name), groups=table, flags=flagged, notes=noted)
        for name, table, flagged, noted in zip(protected.columns, tables, flags, notes, strict=True)
    ]


def _cohort(count: int, at_risk: ArrayLike, risk: ArrayLike, listed: ArrayLike) -> _Cohort:
    outcomes, risks, chosen = np.asarray(at_risk), np.asarray(risk, dtype=float), np.asarray(listed)
    if any(values.shape != (count,) for values in (outcomes, risks, chosen)):
        raise InputError("at_risk, risk and listed each need one value per row of protected.")
    # Bands would pass for flags, with their meaning reversed: band 0 is the one at risk.
    if count and (outcomes.dtype != bool or chosen.dtype != bool):
        raise InputError("at_risk and listed must be True or False. For bands, pass bands == 0.")
    if not ((risks >= 0) & (risks <= 1)).all():
        raise InputError("Every risk must be a number from 0 to 1.")
    return _Cohort(outcomes, risks, chosen, ndtri(rankdata(risks) / (count + 1)))


def _tabulate(cells: pd.Series, cohort: _Cohort) -> tuple[list[GroupAudit], dict[str, np.ndarray]]:
    """The groups' figures, and who is in each group that has any."""
    groups = group_students(cells)
    sizes = np.bincount(groups.codes, minlength=len(groups.names))
    hidden = (sizes < SMALLEST_GROUP)[groups.codes]
    table, members = [], {}
    for code, name in enumerate(groups.names):
        if sizes[code] < SMALLEST_GROUP:
            table.append(GroupAudit(name=name))
            continue
        inside, count = groups.codes == code, int(sizes[code])
        # Hiding a second count is not enough: an interval gives its denominator away, and the
        # hidden students' outcomes follow by subtraction. So the largest group takes them in.
        host = hidden.any() and code == sizes.argmax()
        if host:
            inside, name = inside | hidden, f"{name} (with a few others)"
        members[name] = inside
        table.append(
            GroupAudit(
                name=name,
                students=None if host else count,
                listed=_share(cohort.listed[inside]),
                missed=_share(~cohort.listed[inside & cohort.at_risk]),
                false_alarm=_share(cohort.listed[inside & ~cohort.at_risk]),
                calibration=_calibration(cohort.risk[inside], cohort.at_risk[inside]),
            )
        )
    return table, members


def _share(hits: np.ndarray) -> Estimate | None:
    """Wilson's interval, which stays honest near 0 and 1."""
    if len(hits) < SMALLEST_GROUP:
        return None
    low, high = binomtest(hits.sum(), len(hits)).proportion_ci(method="wilson")
    return Estimate(value=hits.mean(), low=low, high=high)


def _calibration(risk: np.ndarray, at_risk: np.ndarray) -> Estimate:
    residuals = risk - at_risk
    variance = max(residuals.var(ddof=1), np.mean(risk * (1 - risk)))
    mean, margin = residuals.mean(), stdtrit(len(risk) - 1, 0.975) * np.sqrt(variance / len(risk))
    return Estimate(value=mean, low=max(-1, mean - margin), high=min(1, mean + margin))


def _gaps(inside: np.ndarray, cohort: _Cohort) -> dict[Measure, Gap]:
    def enough(eligible: np.ndarray) -> bool:
        return min((eligible & inside).sum(), (eligible & ~inside).sum()) >= SMALLEST_GROUP

    at_risk, wrong = cohort.at_risk, cohort.listed != cohort.at_risk
    errors: dict[Measure, np.ndarray] = {"missed": at_risk, "false_alarm": ~at_risk}
    gaps = {
        measure: error_gap(inside, eligible, wrong, at_risk, cohort.scores)
        for measure, eligible in errors.items()
        if enough(eligible)
    }
    if enough(np.ones_like(inside)):
        gaps["calibration"] = calibration_gap(inside, at_risk, cohort.risk)
    return gaps


def _finding(attribute: str, comparison: _Comparison) -> str:
    own, others = comparison.gap.own, comparison.gap.others
    where = f"Where {attribute} is {comparison.group},"
    if comparison.measure == "calibration":
        return f"{where} risk is {_lean(own)}; for other students it is {_lean(others)}."
    fault = (
        f"misses {own:.0%} of the students at risk"
        if comparison.measure == "missed"
        else f"names {own:.0%} of the students not at risk"
    )
    return f"{where} the list {fault}, against {others:.0%} for other students."


def _lean(calibration: float) -> str:
    points = round(100 * abs(calibration))
    if points < 2:
        return "about right"
    return f"{'overstated' if calibration > 0 else 'understated'} by {points} percentage points"
