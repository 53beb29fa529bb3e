"""Charts of one student. They are for the dashboard, and never go in the report."""

import pandas as pd
import plotly.graph_objects as go

from forewarn.report.style import BLUE, GREY, ORANGE, named_rows, panels, rows_height, styled
from forewarn.settings.watchlist import Wording

MOST_COLUMNS = 10


def activity_chart(own: pd.Series, classmates: pd.DataFrame) -> go.Figure:
    weeks = {"title": "Week (1 is the course's first)", "tickformat": "d"}
    if len(own) < 10:
        weeks["dtick"] = "1"
    return _against_class(own, classmates, xaxis=weeks, yaxis_title="Actions")


def risk_chart(own: pd.Series, classmates: pd.DataFrame, *, is_chance: bool) -> go.Figure:
    """Rules alone give a score, which as a percentage would be taken for a chance."""
    name, digits = ("Risk", ".0%") if is_chance else ("Score", ".2f")
    risks = {"title": name, "tickformat": digits, "range": [0, 1.04]}
    return _against_class(own, classmates, xaxis={"title": "Date of the list"}, yaxis=risks)


def _against_class(own: pd.Series, classmates: pd.DataFrame, **layout: object) -> go.Figure:
    """`classmates` has a row for each student, and a column for each point of `own`."""
    low, median, high = classmates.quantile([0.25, 0.5, 0.75]).to_numpy().tolist()
    when = own.index.tolist()
    half = go.Scatter(
        x=when + when[::-1],
        y=low + high[::-1],
        name="middle half of the class",
        mode="none",
        fill="toself",
        fillcolor="rgba(138, 146, 156, 0.18)",
        hoverinfo="skip",
    )
    lines = [
        go.Scatter(
            x=when,
            y=median,
            name="class median",
            mode="lines",
            line={"color": GREY, "dash": "dash"},
        ),
        go.Scatter(
            x=when, y=own.tolist(), name="this student", mode="lines+markers", line_color=BLUE
        ),
    ]
    figure = go.Figure([half, *lines]).update_traces(cliponaxis=False)
    figure.update_yaxes(rangemode="tozero")
    return styled(figure, 230, margin_t=30, legend_traceorder="reversed", dragmode=False, **layout)


def explainers_chart(shap: pd.Series, lime: pd.Series, wording: Wording) -> go.Figure:
    """What each column adds to one student's risk, by each explainer."""
    columns = (shap.abs() + lime.abs()).nlargest(MOST_COLUMNS).index
    figure, places = panels(["SHAP", "LIME"], 2, shared_yaxes=True, shared_xaxes="all")
    for added, place in zip((shap, lime), places, strict=True):
        points = (100 * added[columns]).tolist()
        figure.add_bar(
            x=points,
            orientation="h",
            marker_color=[ORANGE if value > 0 else BLUE for value in points],
            hovertemplate="%{x:+.1f}<extra></extra>",
            **place,
        )
    names = [wording.name(column) for column in columns]
    figure.update_yaxes(named_rows(names), showgrid=False)
    figure.update_xaxes(title="Points of risk added", zeroline=True, zerolinecolor=GREY)
    return styled(figure, 110 + rows_height(names, 26), showlegend=False, dragmode=False)
