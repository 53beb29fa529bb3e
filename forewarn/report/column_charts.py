"""Charts about the predictors: how much each matters, how it acts, and how well it is imitated."""

from collections.abc import Mapping

import pandas as pd
import plotly.graph_objects as go

from forewarn.explain.overview import Overview
from forewarn.models.description import Description
from forewarn.report.style import (
    BLUE,
    INK,
    METHODS,
    ORANGE,
    SHADES,
    label,
    named_rows,
    panels,
    rows_height,
    styled,
)
from forewarn.settings.watchlist import Wording
from forewarn.synthesis.quality import SampleScores
from forewarn.watchlist.reasons import in_words

MOST_COLUMNS = 15


def importance_chart(overview: Overview, wording: Wording) -> go.Figure:
    names = [wording.name(column) for column in overview.columns[:MOST_COLUMNS]]
    points = [100 * value for value in overview.importance[0].values[:MOST_COLUMNS]]
    bars = go.Bar(
        x=points, orientation="h", marker_color=BLUE, hovertemplate="%{x:.1f}<extra></extra>"
    )
    return styled(
        go.Figure(bars),
        80 + rows_height(names, 24),
        yaxis=named_rows(names) | {"showgrid": False},
        xaxis_title="Mean effect on a student's risk, in percentage points (SHAP)",
        margin_t=10,
    )


def rankings_chart(
    overview: Overview, descriptions: Mapping[str, Description], wording: Wording
) -> go.Figure:
    """Each column's place by each explainer of the champion, then by each model's own measure."""
    weights = pd.DataFrame(
        {measure.method: measure.values for measure in overview.importance}, index=overview.columns
    )
    for name, description in descriptions.items():
        if description.ranking:
            weights[name] = pd.Series(description.ranking)
    places = weights.where(weights > 0).rank(ascending=False, method="min").head(MOST_COLUMNS)
    names = [wording.name(column) for column in places.index]
    cells = go.Heatmap(
        z=(1 / places**0.5).fillna(0).to_numpy().tolist(),
        x=[METHODS.get(method, method) for method in places.columns],
        text=places.map(lambda place: "" if pd.isna(place) else f"{place:.0f}").to_numpy().tolist(),
        texttemplate="%{text}",
        textfont={"color": INK, "size": 12},
        colorscale=SHADES,
        showscale=False,
        hoverinfo="skip",
        xgap=2,
        ygap=2,
    )
    return styled(
        go.Figure(cells),
        70 + rows_height(names, 26),
        yaxis=named_rows(names) | {"showgrid": False},
        xaxis={"side": "top", "showgrid": False},
    )


def dependence_chart(overview: Overview, wording: Wording) -> go.Figure:
    titles = [wording.name(curve.column) for curve in overview.curves]
    figure, places = panels(titles, 3, shared_yaxes="all")
    for curve, place in zip(overview.curves, places, strict=True):
        # A line between two values would speak of values that nobody has.
        if curve.numeric and len(curve.values) > 2:
            figure.add_scatter(x=curve.values, y=curve.risks, line_color=BLUE, name="", **place)
        else:
            levels = [
                label(in_words(curve.column, at, wording), 14, lines=2) for at in curve.values
            ]
            figure.add_bar(y=curve.risks, marker_color=BLUE, name="", **place)
            ticks = list(range(len(levels)))
            figure.update_xaxes(tickvals=ticks, ticktext=levels, tickfont_size=10, **place)
    figure.update_yaxes(tickformat=".0%", rangemode="tozero").update_yaxes(title="Mean risk", col=1)
    return styled(figure, 300 * (places[-1]["row"] if places else 1), showlegend=False)


def synthetic_chart(samples: Mapping[str, SampleScores], wording: Wording) -> go.Figure:
    """Real against synthetic shares. The bins come from the real rows, so generators share them."""
    real = next(iter(samples.values())).profiles[:6]
    figure, places = panels([wording.name(profile.column) for profile in real], 2)
    for index, (profile, place) in enumerate(zip(real, places, strict=True)):
        bars = [("real", profile.real, "#c3c9d1")] + [
            (name, made.synthetic, colour)
            for (name, scores), colour in zip(samples.items(), (ORANGE, BLUE), strict=False)
            for made in scores.profiles
            if made.column == profile.column
        ]
        for name, shares, colour in bars:
            figure.add_bar(
                x=[label(wording.value(profile.column, text)) for text in profile.labels],
                y=shares,
                name=name if name == "real" else name.upper(),
                legendgroup=name,
                showlegend=index == 0,
                marker_color=colour,
                **place,
            )
    figure.update_yaxes(tickformat=".0%").update_xaxes(type="category", tickfont_size=11)
    return styled(figure, 40 + 280 * (places[-1]["row"] if places else 1), margin_t=70)
