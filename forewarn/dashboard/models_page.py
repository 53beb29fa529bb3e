"""How the models compare, from the report, and a slider for the size of the list."""

from typing import Any

import numpy as np
from dash import Dash, Input, Output, dcc, html
from dash.development.base_component import Component

from forewarn.dashboard.parts import aside, card, field, links
from forewarn.dashboard.results import Latest, Results
from forewarn.study import paths
from forewarn.watchlist.audit import ListAudit
from forewarn.watchlist.trial import Audit

PARTS = ("list", "models", "tests", "rules", "knowledge", "terms", "columns", "drivers")
"""Sections of the report."""


def layout(results: Results, part: str) -> list[Any]:
    if not results.report:
        raise results.lacking("comparison of models")
    part = part if part in PARTS else "list"
    return [
        html.H1("How well the models do"),
        html.P(results.report.headline, className="lead"),
        links(results.report.headings(PARTS), part, "models"),
        _slider(_audit(results)) if part == "list" else None,
        html.Div(results.report.section(part), className="report"),
    ]


def _audit(results: Results) -> ListAudit:
    return results.study.record(paths.AUDIT, Audit).listing


def _slider(audit: ListAudit) -> Component:
    """It stops only at the sizes that were audited."""
    shares = np.array(audit.sizes) / audit.students
    quarters = {int(np.abs(shares - share).argmin()) for share in (0, 0.25, 0.5, 0.75, 1)}
    slider = dcc.Slider(
        0,
        len(shares) - 1,
        1,
        value=int(np.abs(np.array(audit.sizes) - audit.listed).argmin()),
        marks={step: f"{shares[step]:.0%}" for step in quarters},
        allow_direct_input=False,
        updatemode="drag",
        id="size",
    )
    return card(
        "How long should the list be?",
        field("Share of students listed", slider),
        html.Div(id="reach", className="tiles", role="status"),
        aside(
            f"Counted on the {audit.students:,} test students, {audit.at_risk:,} of whom were at "
            "risk. To change the real list, set list.size in params.yaml."
        ),
    )


def reach(audit: ListAudit, step: int) -> list[Component]:
    listed, caught = audit.sizes[step], audit.champion.curve[step]
    tiles = [
        (listed, f"listed, {listed / audit.students:.0%} of all"),
        (caught, f"found, {caught / audit.at_risk:.0%} of those at risk"),
        (listed - caught, f"false alarms, {1 - caught / listed:.0%} of the list"),
        (audit.at_risk - caught, "at risk, but missed"),
    ]
    return [html.Div([html.B(f"{count:,}"), " ", html.Small(words)]) for count, words in tiles]


def register(app: Dash, latest: Latest) -> None:
    @app.callback(Output("reach", "children"), Input("size", "value"))
    def resize(step: int) -> list[Component]:
        return reach(_audit(latest()), step)
