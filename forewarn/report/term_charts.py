"""Charts of the trees that learn term by term."""

from collections.abc import Mapping

import pandas as pd
import plotly.graph_objects as go

from forewarn.compare.terms import Growth
from forewarn.models.registry import title
from forewarn.report.column_charts import MOST_COLUMNS
from forewarn.report.style import BLUE, ORANGE, label, named_rows, panels, rows_height, styled
from forewarn.settings.watchlist import Wording

LOOKS = [(BLUE, "circle"), (ORANGE, "diamond")]


def term_charts(trees: Mapping[str, Growth], wording: Wording) -> dict[str, go.Figure]:
    charts = {"terms": growth_chart(trees)} if trees else {}
    if any(tree.importance for tree in trees.values()):
        charts["term_importance"] = reliance_chart(trees, wording)
    return charts


def growth_chart(trees: Mapping[str, Growth]) -> go.Figure:
    figure, (left, right) = panels(["At-risk AUC before learning the term", "Leaves after it"], 2)
    for (name, tree), (colour, symbol) in zip(trees.items(), LOOKS, strict=False):
        look = {
            "x": [label(step.term) for step in tree.steps],
            "name": title(name),
            "legendgroup": name,
            "mode": "lines+markers",
            "marker": {"color": colour, "symbol": symbol, "size": 9},
        }
        aucs = [step.auc.value if step.auc else None for step in tree.steps]
        figure.add_scatter(y=aucs, yhoverformat=".3f", **look, **left)
        figure.add_scatter(
            y=[step.leaves for step in tree.steps], showlegend=False, **look, **right
        )
    most = max(step.leaves for tree in trees.values() for step in tree.steps)
    figure.update_yaxes(rangemode="tozero", dtick=most // 6 + 1, **right)
    return styled(figure.update_xaxes(type="category"), 320, margin_t=70)


def reliance_chart(trees: Mapping[str, Growth], wording: Wording) -> go.Figure:
    shares = pd.DataFrame({name: tree.importance for name, tree in trees.items()}).fillna(0)
    columns = shares.max(axis=1).nlargest(MOST_COLUMNS).index
    figure, names = go.Figure(), [wording.name(column) for column in columns]
    for name, (colour, _) in zip(trees, LOOKS, strict=False):
        bars = shares.loc[columns, name].tolist()
        figure.add_bar(x=bars, orientation="h", name=title(name), marker_color=colour)
    return styled(
        figure,
        110 + rows_height(names, 34),
        yaxis=named_rows(names) | {"showgrid": False},
        xaxis={
            "title": "Share of the rise in error when a column is shuffled, on the last term",
            "tickformat": ".0%",
        },
    )
