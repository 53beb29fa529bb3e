"""Fills the templates of the report and the model card."""

import re
from functools import partial
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape
from markupsafe import Markup
from plotly.offline import get_plotlyjs

from forewarn.knowledge.rules import in_words
from forewarn.models.registry import is_readable, title
from forewarn.privacy import SMALLEST_GROUP
from forewarn.report import column_charts, concept_charts, list_charts, model_charts
from forewarn.report.conclusion import conclude
from forewarn.report.driver_charts import RANKINGS, driver_charts
from forewarn.report.findings import Findings
from forewarn.report.rule_words import sentence, worded
from forewarn.report.style import METHODS
from forewarn.report.term_charts import term_charts


def report_html(findings: Findings) -> str:
    """One page that asks no other host for anything."""
    scores, wording = findings.comparison.scores, findings.settings.wording
    champion, listing, overview = (
        findings.choice.champion,
        findings.audit.listing,
        findings.explanations,
    )
    preferred = dict.fromkeys([champion, "dt", "graft", "dnn"])
    leading = [name for name in preferred if name in scores][:3]
    others = {name: scores[name] for name in scores if name not in leading}
    descriptions = {name: training.description for name, training in findings.trainings.items()}
    confusion = partial(model_charts.confusion_chart, bands=findings.bands.names)
    charts = {
        "auc": model_charts.auc_chart(scores, champion),
        "confusion": confusion({name: scores[name] for name in leading}),
        "reach": list_charts.reach_chart(listing, wording),
        "calibration": list_charts.calibration_chart(listing.calibration),
        "importance": column_charts.importance_chart(overview, wording),
        "rankings": column_charts.rankings_chart(overview, descriptions, wording),
        "dependence": column_charts.dependence_chart(overview, wording),
    }
    charts |= term_charts(findings.terms.trees, wording)
    if others:
        charts["other_confusion"] = confusion(others)
    if findings.comparison.ranking:
        charts["difference"] = model_charts.critical_difference_chart(findings.comparison.ranking)
    if findings.lessons and findings.lessons.judged:
        charts["concepts"] = concept_charts.concept_chart(findings.lessons, wording)
    if findings.plotted:
        charts["horizon"] = list_charts.horizon_chart(findings.horizons)
    if findings.samples:
        charts["synthetic"] = column_charts.synthetic_chart(findings.samples, wording)
    charts |= driver_charts(findings.drivers, wording)
    figures = {name: chart.to_json() for name, chart in charts.items()}
    return _render("report.html", findings, charts=figures, plotly=Markup(get_plotlyjs()))


def model_card(findings: Findings) -> str:
    return _render("model_card.md", findings)


def _render(template: str, findings: Findings, **extra: Any) -> str:
    environment = Environment(
        loader=PackageLoader("forewarn.report"),
        autoescape=select_autoescape(),
        finalize=_markdown_text if template.endswith(".md") else None,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    wording = findings.settings.wording
    environment.filters |= {
        "count": "{:,}".format,
        "figure": lambda value: "n/a" if value is None else f"{value:.3f}",
        "percent": lambda value: "n/a" if value is None else f"{value:z.0%}",
        "p": lambda value: "< 0.001" if value < 0.001 else f"{value:.3f}",
        "friendly": wording.name,
        "concept": in_words,
        "model_title": title,
        "method_title": lambda method: METHODS.get(method, method),
        "by_family": model_charts.by_family,
        "worded": partial(worded, wording=wording, columns=findings.settings.columns.predictors),
        "sentence": partial(sentence, wording=wording, bands=findings.bands.names),
    }
    environment.tests["readable"] = is_readable
    page = environment.get_template(template)
    return page.render(
        **vars(findings),
        horizons=findings.horizons,
        conclusion=conclude(findings),
        driver_rankings=RANKINGS,
        smallest_group=SMALLEST_GROUP,
        **extra,
    )


def _markdown_text(value: object) -> str:
    """Text that cannot become a link, a tag or a table's edge."""
    return re.sub(r"([\\`*\[\]<>|&])", r"\\\1", " ".join(str(value).split()))
