"""Which results are shown, and how far they can be trusted."""

from typing import Any

from dash import html
from dash.development.base_component import Component

from forewarn.dashboard.parts import aside, card, links, notice, table
from forewarn.dashboard.report import model_card
from forewarn.dashboard.results import Results
from forewarn.study import paths
from forewarn.watchlist.drift import Drift
from forewarn.watchlist.final import FinalModel

SHIFTED = ("large", "moderate")
PARTS = ("conclusion", "data", "fairness", "synthetic", "card")
"""All but the card are sections of the report."""
HEADINGS = {"conclusion": "Summary and version", "card": "Model card"}


def layout(results: Results, part: str) -> list[Any]:
    shown = (_version, _drift) if results.validated else (_version,)
    current = [about(results) for about in shown] if results.has_list else []
    if not results.report:
        return [notice("Nothing to show yet", str(results.lacking("audit"))), *current]
    part = part if part in PARTS else "conclusion"
    content = results.report.section(part)
    if part == "card":
        content = model_card(results.study.read(paths.MODEL_CARD).decode())
    return [
        html.H1("How far to trust the list"),
        links(results.report.headings(PARTS) | HEADINGS, part, "trust"),
        html.Div([content, *(current if part == "conclusion" else [])], className="report"),
    ]


def _version(results: Results) -> Component:
    version = results.version
    if not version:
        words = "This study keeps no versions, so these are the files now in its folder."
    else:
        words = (
            f"Version {version.name}, made on {version.made:%d %b %Y at %H:%M}. It is the last run "
            "that finished. A run in progress, or one that failed, changes nothing here."
        )
        if not version.is_full:
            words += " It ran some stages only, so the audit and the list may be of different ages."
    if date := results.study.scoring_date:
        words += f" The list uses records up to {date:%d %b %Y}."
    return card("Which version is shown", html.P(words))


def _drift(results: Results) -> Component:
    drifts = results.study.record(paths.DRIFT, list[Drift])
    title = "Are current students like past ones?"
    if all(drift.psi is None for drift in drifts):
        return card(title, html.P("There are too few current students to say."))
    shifted = sorted((d for d in drifts if d.verdict in SHIFTED), key=lambda d: -(d.psi or 0))
    if not shifted:
        return card(title, html.P("✓ No column has shifted by more than chance explains."))
    rows = [[_name(results, drift), f"⚠ {drift.verdict}", f"{drift.psi:.2f}"] for drift in shifted]
    return card(
        title,
        html.P("These differ from what the model learnt from, so its risks may be less exact."),
        table(["Column", "Shift", "PSI"], rows, "figures"),
        aside(
            "PSI is the population stability index, less what chance gives at these sizes. From "
            "0.1 a shift is moderate, and from 0.25 large."
        ),
    )


def _name(results: Results, drift: Drift) -> str:
    final: FinalModel = results.model(paths.final(drift.checkpoint))
    wording = final.schema.worded(results.study.settings.wording)
    name = wording.name(drift.column)
    return name if drift.checkpoint == paths.MAIN else f"{name} (day {drift.checkpoint})"
