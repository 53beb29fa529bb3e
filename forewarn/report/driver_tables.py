"""The drivers study as tidy tables. A withheld figure is an empty cell."""

from collections.abc import Iterator
from typing import Any

from forewarn.drivers.records import Cause, DriverStudy
from forewarn.drivers.sheet import verdict_row
from forewarn.report.tables import Tidy
from forewarn.settings.watchlist import Wording

_FACTOR = {"factor": "The column"}
_METHOD = {"method": "own (the model's own importance), shap, lime or morris"}


def driver_tables(drivers: DriverStudy | None, wording: Wording) -> Iterator[Tidy]:
    """With drivers off the tables are there, but empty."""
    causes = drivers.causes if drivers else []
    regression, ranking = (drivers.regression, drivers.ranking) if drivers else (None, None)
    outcome = drivers.target.name if drivers else None
    yield Tidy(
        "drivers",
        "factor tested as a cause",
        _FACTOR
        | {
            "effect": "The outcome of the matched treated, less that of their matches",
            "low": "The low end of its 95% interval",
            "high": "The high end of its 95% interval",
            "p": "Its p, after Holm's correction",
            "verdict": "supported, not supported or cannot tell",
            "name": "The factor's plain name",
            "outcome": "The score's column, or the chance of being at risk, from 0 to 1",
            "doubt": "Why it cannot be told",
            "treated_means": "The values that count as treated",
            "treated": "Treated students",
            "untreated": "Untreated students",
            "pairs": "Those matched, of each",
            "overlap": "The share of the treated within the propensities of the untreated",
            "stands_for": "Whom the effect is for: the smaller group, treated or untreated",
            "doubly_robust": "The same effect by weighting, as a cross-check",
            "gamma": "The hidden bias at which a supported finding would fall",
        },
        [
            [*verdict_row(cause), wording.name(cause.factor), outcome, *_details(cause, wording)]
            for cause in causes
        ],
    )
    yield Tidy(
        "driver_balance",
        "factor and covariate",
        _FACTOR
        | {
            "covariate": "A column that students were matched on",
            "value": "Its category, or blank; empty for the number itself",
            "before": "The standardised mean difference before matching",
            "after": "The same after matching",
        },
        [
            (cause.factor, term.column, term.value, term.before, term.after)
            for cause in causes
            for term in (cause.matched.balance if cause.matched else [])
        ],
    )
    yield Tidy(
        "driver_bounds",
        "supported factor and strength of hidden bias",
        _FACTOR | {"gamma": "The bias, as odds", "p": "Rosenbaum's upper bound on the one-sided p"},
        [
            (cause.factor, *bound)
            for cause in causes
            for bound in (cause.finding.bounds.items() if cause.finding else [])
        ],
    )
    yield Tidy(
        "driver_ranking",
        "factor and method",
        _FACTOR
        | _METHOD
        | {
            "share": "The factor's share of the method's total",
            "mean_rank": "Its mean rank over the four methods",
            "top": "Whether it is among the consensus's top factors",
            "stability": "The share of resamples in which it, or a twin, is",
        },
        [
            (each.column, *share, each.mean_rank, each.column in ranking.top, each.stability)
            for each in ranking.factors
            for share in each.shares.items()
        ]
        if ranking
        else [],
    )
    yield Tidy(
        "driver_groups",
        "group of columns and method",
        {"group": "The group"} | _METHOD | {"share": "The group's share of the method's total"},
        [
            (group, *share)
            for group, shares in (drivers.groups.items() if drivers else [])
            for share in shares.items()
        ],
    )
    yield Tidy(
        "driver_models",
        "regressor and measure",
        {
            "model": "The regressor",
            "chosen": "Whether it ranks the factors",
            "measure": "fold_mean, fold_sd or fold_variation of the squared error over training "
            "folds; mse, rmse, mae, r2 or pearson on the test students",
            "value": "The figure",
        },
        [
            (model.family, model.family == regression.chosen, *measure)
            for model in regression.models
            for measure in [
                *((f"fold_{name}", getattr(model, name)) for name in ("mean", "sd", "variation")),
                *(model.test or []),
            ]
        ]
        if regression
        else [],
    )


def _details(cause: Cause, wording: Wording) -> list[Any]:
    matched, found = cause.matched, cause.finding
    return [
        cause.doubt,
        cause.treatment and cause.treatment.sides(wording)[0],
        *(getattr(matched, name, None) for name in ("treated", "untreated", "pairs", "overlap")),
        matched and matched.stands_for,
        found and found.doubly_robust and found.doubly_robust.value,
        found and found.gamma,
    ]
