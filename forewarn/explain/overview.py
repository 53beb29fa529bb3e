"""Every explainer on one model, at a cost that does not grow with the number of students."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from pydantic import BaseModel
from sklearn.base import BaseEstimator, is_regressor

from forewarn.errors import InputError
from forewarn.explain.agreement import Agreement, rank_agreement
from forewarn.explain.background import typical_students
from forewarn.explain.dependence import Curve, Dependence, partial_dependence
from forewarn.explain.faithfulness import Faithfulness, faithfulness
from forewarn.explain.lime import lime_weights
from forewarn.explain.mixing import aligned
from forewarn.explain.morris import MorrisEffect, morris_effects
from forewarn.explain.permutation import permutation_importance
from forewarn.explain.risk import risk_of
from forewarn.explain.shap import shap_values
from forewarn.privacy import SMALLEST_GROUP
from forewarn.rows import draw_rows

SAMPLE = 100
CURVES = 6
WIDE = 40
"""Past this many columns, the sample shrinks in proportion."""


class Importance(BaseModel, frozen=True):
    """One method's figure for each of `Overview.columns`. Scales differ between methods."""

    method: str
    values: list[float]


class Overview(BaseModel, frozen=True):
    """What a shareable report may show: every figure is a mean over ten students or more.

    `columns` run from the largest mean absolute SHAP value down, as do `morris` and `curves`.
    The methods are shap, lime, morris, permutation, and then the caller's own.
    """

    students: int
    base_risk: float
    columns: list[str]
    importance: list[Importance]
    morris: list[MorrisEffect]
    curves: list[Curve]
    agreement: Agreement
    faithfulness: list[Faithfulness]
    lime_fit: float


@dataclass(frozen=True)
class Details:
    """Figures for each student in the sample, under that student's index. Not for sharing.

    `shap` and `lime` have the predictors' columns, and `students` has `risk` and `lime_fit`.
    `ice` is long: `column`, `number` or `category` (neither for a blank), and `risk`.
    """

    students: pd.DataFrame
    shap: pd.DataFrame
    lime: pd.DataFrame
    ice: pd.DataFrame


def explain_model(
    model: Any,
    train: pd.DataFrame,
    test: pd.DataFrame,
    test_bands: ArrayLike,
    *,
    sample: int = SAMPLE,
    seed: int = 0,
    attributions: Mapping[str, Callable[[pd.DataFrame], pd.DataFrame]] = MappingProxyType({}),
    among: Collection[str] | None = None,
) -> tuple[Overview, Details]:
    """Explains `sample` test students, ten at least, against the training students.

    Band 0 is at risk; for a regressor, `test_bands` are the true numbers. Each of `attributions`
    maps students to a table of the same shape, and is judged beside the built-in methods. With
    under ten test students, training students are explained and permutation is left out. With
    `among`, the overview ranks only those columns, which saves most of the time on a wide table.
    """
    if len(train) < SMALLEST_GROUP:
        raise InputError(f"Explanations need at least {SMALLEST_GROUP} training students.")
    outcome = np.asarray(test_bands)
    if outcome.shape != (len(test),):
        raise InputError("Explanations need one band for each test student.")
    if taken := {"shap", "lime", "morris", "permutation"}.intersection(attributions):
        raise InputError(f"'{min(taken)}' is a built-in method. Name your attributions otherwise.")
    if not (isinstance(model, BaseEstimator) and is_regressor(model)):
        outcome = outcome == 0
    width = train.shape[1]
    held_out = len(test) >= SMALLEST_GROUP
    source = aligned(test if held_out else train, train.columns)
    sample = min(sample, max(2 * SMALLEST_GROUP, sample * WIDE // width))
    students = source.iloc[draw_rows(len(source), max(SMALLEST_GROUP, sample), seed)]

    background = typical_students(model, train, _afford(320, width, SMALLEST_GROUP, 32), seed=seed)
    shap = shap_values(model, students, background, seed=seed, among=among)
    lime = lime_weights(model, students, train, neighbours=8192, seed=seed)
    morris = morris_effects(model, train, trajectories=_afford(8000, width, 20, 300), seed=seed)
    local = {"shap": shap.values, "lime": lime.weights}
    own = {method: attribute(students) for method, attribute in attributions.items()}
    overall = {"morris": pd.Series([effect.mu_star for effect in morris], train.columns)}
    if held_out:
        rows = draw_rows(len(source), _afford(40_000, width, 100, 2000), seed)
        repeats = _afford(16_000, width * len(rows), 1, 10)
        overall["permutation"] = permutation_importance(
            model, source.iloc[rows], outcome[rows], repeats=repeats, seed=seed, among=among
        )

    # A method with one ranking for the class names the same top columns for every student.
    alike = {
        method: pd.DataFrame([values.clip(lower=0)] * len(students))
        for method, values in overall.items()
    }
    faithful = faithfulness(model, students, local | alike | own, background[:16], seed=seed)
    order = np.argsort(-shap.importance.to_numpy(), kind="stable")
    order = order if among is None else order[train.columns[order].isin(among)]
    importance = pd.DataFrame(
        {"shap": shap.importance, "lime": lime.importance}
        | overall
        | {method: table.astype(float).fillna(0).abs().mean() for method, table in own.items()},
        index=train.columns[order],
    ).fillna(0)
    lines = [partial_dependence(model, students, name, train) for name in importance.index[:CURVES]]
    overview = Overview(
        students=len(students),
        base_risk=shap.base,
        columns=[str(name) for name in importance.index],
        importance=[
            Importance(method=str(method), values=values.tolist())
            for method, values in importance.items()
        ],
        morris=[morris[position] for position in order],
        curves=[line.curve for line in lines if line.curve.risks],
        agreement=rank_agreement(importance),
        faithfulness=faithful,
        lime_fit=lime.fit.mean(),
    )
    risks = pd.DataFrame({"risk": risk_of(model)(students), "lime_fit": lime.fit.to_numpy()})
    ice = pd.concat(map(_long, lines))
    return overview, Details(risks.set_axis(students.index), shap.values, lime.weights, ice)


def _afford(budget: int, cost: int, least: int, most: int) -> int:
    return min(most, max(least, budget // cost))


def _long(line: Dependence) -> pd.DataFrame:
    curve, (count, points) = line.curve, line.ice.shape
    values = [*curve.values, None][:points] * count
    blank = [None] * len(values)
    return pd.DataFrame(
        {
            "column": pd.array([curve.column] * len(values), dtype="str"),
            "number": np.array(values if curve.numeric else blank, dtype=float),
            "category": pd.array(blank if curve.numeric else values, dtype="str"),
            "risk": line.ice.to_numpy().ravel(),
        },
        index=line.ice.index.repeat(points),
    )
