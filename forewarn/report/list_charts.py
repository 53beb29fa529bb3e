"""Charts of how the list did."""

import plotly.graph_objects as go

from forewarn.models.registry import title
from forewarn.report.style import BLUE, GREY, ORANGE, label, panels, styled
from forewarn.settings.watchlist import Wording
from forewarn.watchlist.audit import Calibration, ListAudit
from forewarn.watchlist.horizon import Horizon


def reach_chart(listing: ListAudit, wording: Wording) -> go.Figure:
    """Recall and precision at every list size."""
    titles = ["At-risk students found (recall)", "Listed students at risk (precision)"]
    figure, places = panels(titles, 2)
    shares = [size / listing.students for size in listing.sizes]
    lines = [
        (listing.champion, f"in use: {title(listing.champion.name)}", BLUE, "solid"),
        (listing.naive, f"naive rule: {wording.name(listing.naive.name)}", ORANGE, "dash"),
    ]
    if listing.readable and listing.readable.name != listing.champion.name:
        lines.append(
            (listing.readable, f"best readable: {title(listing.readable.name)}", GREY, "dot")
        )
    for reach, name, colour, dash in lines:
        wholes = ([listing.at_risk] * len(shares), listing.sizes)
        for whole, place in zip(wholes, places, strict=True):
            figure.add_scatter(
                x=shares,
                y=[caught / total for caught, total in zip(reach.curve, whole, strict=True)],
                name=label(name, 100),
                legendgroup=colour,
                showlegend=place["col"] == 1,
                mode="lines" if len(shares) > 5 else "lines+markers",
                line={"color": colour, "dash": dash},
                **place,
            )
    figure.add_vline(listing.listed / listing.students, line={"color": GREY, "width": 1})
    figure.update_xaxes(title="Share of students listed", tickformat=".0%", range=[0, 1])
    figure.update_yaxes(tickformat=".0%", range=[0, 1.03])
    return styled(figure, 380, margin_t=90, hovermode="x unified")


def horizon_chart(horizons: list[Horizon]) -> go.Figure:
    """How early it can warn, and how well."""
    aucs = {horizon.day: horizon.auc for horizon in horizons if horizon.auc}
    line = go.Scatter(
        x=list(aucs),
        y=[auc.value for auc in aucs.values()],
        error_y={
            "array": [auc.high - auc.value for auc in aucs.values()],
            "arrayminus": [auc.value - auc.low for auc in aucs.values()],
            "color": GREY,
        },
        line_color=BLUE,
        hovertemplate="Day %{x}: %{y:.3f}<extra></extra>",
    )
    days = {"title": "Day of the course", "tickvals": list(aucs), "rangemode": "tozero"}
    return styled(go.Figure(line), 300, xaxis=days, yaxis_title="At-risk AUC", margin_t=10)


def calibration_chart(calibration: Calibration) -> go.Figure:
    figure = go.Figure()
    figure.add_scatter(
        x=[0, 1], y=[0, 1], name="perfect", mode="lines", line={"color": GREY, "dash": "dot"}
    )
    figure.add_scatter(
        x=[group.risk for group in calibration.bins],
        y=[group.observed for group in calibration.bins],
        text=[f"{group.students:,} students" for group in calibration.bins],
        name="groups of test students",
        mode="lines+markers",
        line_color=BLUE,
    )
    axis = {"tickformat": ".0%", "range": [-0.02, 1.02]}
    return styled(
        figure,
        350,
        xaxis=axis | {"title": "Risk given by the model"},
        yaxis=axis | {"title": "Share really at risk"},
    )
