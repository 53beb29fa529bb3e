"""The report's figures as tidy tables. All are aggregates."""

from collections.abc import Iterator
from itertools import chain

from pydantic import BaseModel

from forewarn.compare.metrics import Estimate
from forewarn.models.registry import title
from forewarn.privacy import SMALLEST_GROUP
from forewarn.report.driver_tables import driver_tables
from forewarn.report.family_tables import family_tables
from forewarn.report.findings import Findings
from forewarn.report.tables import Tidy

_MODEL = {"model": "The model's short name"}
_COLUMN = {"column": "The predictor", "name": "Its plain name"}
_ESTIMATE = {
    "value": "The figure on the test students",
    "low": "The low end of its 95% interval",
    "high": "The high end of its 95% interval",
}


def finding_tables(findings: Findings) -> Iterator[Tidy]:
    drivers = driver_tables(findings.drivers, findings.settings.wording)
    parts = (tables(findings) for tables in (_models, family_tables, _list, _columns, _trust))
    return chain(*parts, drivers)


def _models(findings: Findings) -> Iterator[Tidy]:
    scores, bands = findings.comparison.scores, findings.bands.names
    yield Tidy(
        "models",
        "model and measure",
        _MODEL
        | {
            "title": "Its name in words",
            "in_use": "Whether it makes the list",
            "measure": "accuracy, kappa, sensitivity, specificity, auc or log_loss",
        }
        | _ESTIMATE,
        [
            (name, title(name), name == findings.choice.champion, *estimate)
            for name, model in scores.items()
            for estimate in _estimates(model)
        ],
    )
    yield Tidy(
        "confusion",
        f"model, real band of {SMALLEST_GROUP} test students or more, and predicted band",
        _MODEL | {"really": "The real band", "predicted": "The likeliest", "students": "How many"},
        [
            (name, really, predicted, count)
            for name, model in scores.items()
            for really, row in zip(bands, model.confusion, strict=True)
            for predicted, count in zip(bands, row, strict=True)
            if sum(row) >= SMALLEST_GROUP
        ],
    )
    yield Tidy(
        "significance",
        "pair of models",
        {
            "first": "One model",
            "second": "The other",
            "only_first": "Test students whom only the first put in the right band",
            "only_second": "Those whom only the second did",
            "p": "McNemar's p",
            "p_holm": "The same, after Holm's correction for all pairs",
        },
        [
            (pair.first, pair.second, pair.only_first, pair.only_second, pair.p, pair.p_holm)
            for pair in findings.comparison.pairs
        ],
    )
    yield Tidy(
        "rules",
        "leaf of a tree, or rule of ripper in its order",
        _MODEL
        | {
            "rule": "The conditions that lead to the leaf",
            "students": "Training students who meet them",
            "at_risk": "The share of those who were at risk",
        },
        [
            (name, " and ".join(rule.conditions), rule.students, rule.shares[0])
            for name, training in findings.trainings.items()
            for rule in training.description.rules
        ],
    )


def _list(findings: Findings) -> Iterator[Tidy]:
    audit = findings.audit.listing
    yield Tidy(
        "list_sizes",
        "size of list",
        {
            "listed": "Test students listed, by course where the list is",
            "share": "Their share of all test students",
            "caught": "Those of them who were at risk",
            "false_alarms": "Those who were not",
            "missed": "At-risk students not listed",
        },
        [
            (size, size / audit.students, caught, size - caught, audit.at_risk - caught)
            for size, caught in zip(audit.sizes, audit.champion.curve, strict=True)
        ],
    )
    yield Tidy(
        "calibration",
        "group of test students with similar risks",
        {"students": "Its size", "risk": "Its mean risk", "observed": "The share really at risk"},
        [(group.students, group.risk, group.observed) for group in audit.calibration.bins],
    )


def _columns(findings: Findings) -> Iterator[Tidy]:
    overview, name = findings.explanations, findings.settings.wording.name
    yield Tidy(
        "importance",
        "predictor and explainer",
        _COLUMN | {"method": "The explainer", "value": "The weight, on the method's own scale"},
        [
            (column, name(column), measure.method, value)
            for measure in overview.importance
            for column, value in zip(overview.columns, measure.values, strict=True)
        ],
    )
    yield Tidy(
        "dependence",
        "leading predictor and value",
        _COLUMN
        | {
            "number": "The value, if it is a number",
            "category": "The value, if it is a category",
            "risk": "The mean risk with the predictor set to it (partial dependence)",
        },
        [
            (curve.column, name(curve.column), *cells, risk)
            for curve in overview.curves
            for value, risk in zip(curve.values, curve.risks, strict=True)
            for cells in [(value, None) if curve.numeric else (None, value)]
        ],
    )


def _trust(findings: Findings) -> Iterator[Tidy]:
    yield Tidy(
        "checks",
        "data check",
        {"check": "What was checked", "passed": "Whether it held", "detail": "What was found"},
        [(check.name, check.passed, check.detail) for check in findings.checks.checks],
    )
    yield Tidy(
        "fairness",
        "protected group and measure, where there are enough students to say",
        {
            "attribute": "The protected column",
            "group": "One of its groups",
            "measure": "listed, missed, false_alarm, or calibration (mean risk less real rate)",
        }
        | _ESTIMATE,
        [
            (audit.attribute, group.name, *estimate)
            for audit in findings.audit.fairness
            for group in audit.groups
            for estimate in _estimates(group)
        ],
    )
    yield Tidy(
        "synthetic",
        "generator and measure",
        {
            "generator": "The generator of synthetic students",
            "aspect": "fidelity or privacy",
            "measure": "The measure, as in reports/figures/synthetic",
            "value": "The figure",
        },
        [
            (generator, aspect, measure, value)
            for generator, scores in findings.samples.items()
            for aspect in ("fidelity", "privacy")
            for measure, value in getattr(scores, aspect)
            if isinstance(value, int | float)
        ],
    )


def _estimates(figures: BaseModel) -> list[tuple[str, float, float, float]]:
    return [
        (measure, figure.value, figure.low, figure.high)
        for measure, figure in figures
        if isinstance(figure, Estimate)
    ]
