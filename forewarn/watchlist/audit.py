"""How a list would have done on the test students. All figures are aggregates."""

from collections.abc import Mapping
from typing import Literal

import numpy as np
import pandas as pd
from pydantic import BaseModel

from forewarn.compare.metrics import at_risk_auc
from forewarn.models.safeguard import Opinion
from forewarn.privacy import SMALLEST_GROUP

BINS = 10
POINTS = 100


class Bin(BaseModel):
    students: int
    risk: float
    observed: float


class Calibration(BaseModel):
    """`error` is over ten bins of equal width. `bins` are of equal size, so none is small."""

    error: float
    bins: list[Bin]


class Reach(BaseModel):
    """How one ranking did: `caught` on its list, and `curve` at each of `ListAudit.sizes`."""

    name: str
    auc: float
    caught: int
    curve: list[int]


class Recovery(BaseModel):
    """A safeguard's extra `places`, beside the same number spent on a longer list.

    `misjudged_recovered` is Chou's measure: of the at-risk students whom the model put in another
    band, those whom the safeguard puts at risk.
    """

    safeguard: str
    places: int
    recovered: int
    false_alarms: int
    by_longer_list: int
    misjudged_recovered: int


class ListAudit(BaseModel):
    """`gain_low` to `gain_high` is the 95% interval of the champion's AUC less the naive rule's."""

    students: int
    at_risk: int
    listed: int
    misjudged: int
    sizes: list[int]
    calibration: Calibration
    champion: Reach
    naive: Reach
    readable: Reach | None
    gain_low: float
    gain_high: float
    verdict: Literal["better", "no better", "too few to tell"]
    safeguards: list[Recovery]


def calibration_of(risk: np.ndarray, at_risk: np.ndarray) -> Calibration:
    widths = np.minimum((risk * BINS).astype(int), BINS - 1)
    count = max(1, min(BINS, len(risk) // (2 * SMALLEST_GROUP)))
    return Calibration(
        error=np.abs(np.bincount(widths, risk - at_risk)).sum() / len(risk),
        bins=[
            Bin(students=len(rows), risk=risk[rows].mean(), observed=at_risk[rows].mean())
            for rows in np.array_split(np.argsort(risk, kind="stable"), count)
        ],
    )


def list_sizes(students: int, listed: int) -> list[int]:
    """Up to about a hundred sizes, ten students apart or more, with the list's own among them."""
    steps = max(1, min(POINTS, students // SMALLEST_GROUP))
    sizes = [students * step // steps for step in range(1, steps + 1)]
    if not SMALLEST_GROUP <= listed <= students - SMALLEST_GROUP:
        return sizes
    return sorted([listed, *(size for size in sizes if abs(size - listed) >= SMALLEST_GROUP)])


def reach_of(name: str, risk: np.ndarray, ranks: pd.DataFrame, bands: np.ndarray) -> Reach:
    caught = np.cumsum(bands[np.argsort(ranks["turn"].to_numpy())] == 0)
    return Reach(
        name=name,
        auc=at_risk_auc(bands, risk),
        caught=(bands[ranks["listed"]] == 0).sum(),
        curve=[caught[size - 1] for size in list_sizes(len(bands), ranks["listed"].sum())],
    )


def recoveries(
    opinions: Mapping[str, Opinion],
    concerned: pd.DataFrame,
    ranks: pd.DataFrame,
    bands: np.ndarray,
    predicted: np.ndarray,
) -> list[Recovery]:
    """One for each safeguard, and last one for any of them, which is what the list uses."""
    raised = concerned.assign(any=concerned.any(axis=1))
    banded = pd.DataFrame({name: opinion.at_risk for name, opinion in opinions.items()})
    banded["any"] = banded.any(axis=1)
    at_risk, unlisted = bands == 0, ~ranks["listed"].to_numpy()
    next_in_line = at_risk[unlisted][np.argsort(ranks["rank"].to_numpy()[unlisted])]
    return [
        Recovery(
            safeguard=str(name),
            places=flag.sum(),
            recovered=(flag & at_risk).sum(),
            false_alarms=(flag & ~at_risk).sum(),
            by_longer_list=next_in_line[: flag.sum()].sum(),
            misjudged_recovered=(banded[name] & at_risk & (predicted != 0)).sum(),
        )
        for name, flag in raised.items()
    ]
