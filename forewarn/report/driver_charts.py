"""Charts of the drivers study: the effects, the four rankings, and balance."""

import plotly.graph_objects as go

from forewarn.causal.balance import BALANCED, Balance
from forewarn.drivers.records import DriverStudy, FactorRanking
from forewarn.report.style import (
    BLUE,
    GREY,
    METHODS,
    ORANGE,
    named_rows,
    panels,
    rows_height,
    styled,
)
from forewarn.settings.watchlist import Wording

MOST_ROWS = 15
RANKINGS = {"own": "The model's own"} | METHODS


def driver_charts(drivers: DriverStudy | None, wording: Wording) -> dict[str, go.Figure]:
    """Those that there is something to draw in. `love_2` is the balance of the second cause."""
    if not drivers:
        return {}
    charts = {
        f"love_{place}": love_plot(cause.matched.balance, wording)
        for place, cause in enumerate(drivers.causes, start=1)
        if cause.matched and cause.matched.balance
    }
    if any(cause.finding for cause in drivers.causes):
        charts["effects"] = effects_chart(drivers, wording)
    if drivers.ranking:
        charts["factors"] = factors_chart(drivers.ranking, wording)
    return charts


def effects_chart(drivers: DriverStudy, wording: Wording) -> go.Figure:
    found = [(cause, cause.finding) for cause in drivers.causes if cause.finding]
    scale = 1 if drivers.target.is_score else 100
    figure = go.Figure()
    for name, colour, symbol, shift, effects in (
        ("Matched pairs", BLUE, "circle", -0.12, [each.effect for _, each in found]),
        ("Doubly robust", GREY, "diamond-open", 0.12, [each.doubly_robust for _, each in found]),
    ):
        shown = {row: effect for row, effect in enumerate(effects) if effect}
        margins = [scale * (effect.high - effect.value) for effect in shown.values()]
        figure.add_scatter(
            x=[scale * effect.value for effect in shown.values()],
            y=[row + shift for row in shown],
            error_x={"array": margins, "width": 0, "thickness": 2},
            mode="markers",
            marker={"color": colour, "symbol": symbol, "size": 9},
            name=name,
            hovertemplate="%{x:.3g}",
        )
    figure.add_vline(0, line_color=GREY, line_width=1)
    title = "Difference in the chance of being at risk,<br>in percentage points (left is better)"
    if drivers.target.is_score:
        title = "Difference in the score (right is better)"
    names = [
        f"{wording.name(cause.factor)}: {cause.treatment.sides(wording)[0]}"
        for cause, _ in found
        if cause.treatment
    ]
    return styled(
        figure,
        120 + 42 * len(names),
        yaxis=named_rows(names) | {"showgrid": False},
        xaxis={"title": title, "rangemode": "tozero"},
    )


def factors_chart(ranking: FactorRanking, wording: Wording) -> go.Figure:
    factors = ranking.factors[:MOST_ROWS]
    figure, places = panels(list(RANKINGS.values()), 4, shared_yaxes="all", shared_xaxes="all")
    for method, place in zip(RANKINGS, places, strict=True):
        figure.add_bar(
            x=[factor.shares[method] for factor in factors],
            orientation="h",
            marker_color=[BLUE if factor.column in ranking.top else GREY for factor in factors],
            hovertemplate="%{x:.1%}<extra></extra>",
            **place,
        )
    figure.update_xaxes(tickformat=".0%", nticks=4).update_yaxes(showgrid=False)
    names = [wording.name(factor.column) for factor in factors]
    figure.update_yaxes(named_rows(names), col=1)
    return styled(figure, 90 + rows_height(names, 24), showlegend=False)


def love_plot(balance: list[Balance], wording: Wording) -> go.Figure:
    """The covariates worst in balance after matching, and then those that were worst before."""
    worst = sorted(balance, key=lambda term: (abs(term.after) < BALANCED, -abs(term.before)))
    terms = worst[:MOST_ROWS]
    figure = go.Figure()
    for when, colour, symbol in (("before", ORANGE, "circle-open"), ("after", BLUE, "circle")):
        figure.add_scatter(
            x=[getattr(term, when) for term in terms],
            y=list(range(len(terms))),
            mode="markers",
            marker={"color": colour, "symbol": symbol, "size": 9},
            name=f"{when.capitalize()} matching",
            hovertemplate="%{x:.2f}",
        )
    for edge in (-BALANCED, BALANCED):
        figure.add_vline(edge, line={"color": GREY, "dash": "dot", "width": 1})
    names = [
        wording.name(term.column)
        + (f": {wording.value(term.column, term.value)}" if term.value else "")
        for term in terms
    ]
    return styled(
        figure,
        120 + rows_height(names, 22),
        yaxis=named_rows(names),
        xaxis_title="Standardised mean difference, treated less untreated",
    )
