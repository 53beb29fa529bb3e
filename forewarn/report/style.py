"""The look that all charts share."""

import textwrap
from html import escape
from typing import Any

import plotly.graph_objects as go
from plotly.subplots import make_subplots

BLUE, ORANGE, GREY, INK = "#1f5fa8", "#c65a11", "#8a929c", "#1d2530"
SHADES = [[0, "#f4f7fb"], [1, "#6ea2dc"]]
LABEL_WIDTH = 58
METHODS = {"shap": "SHAP", "lime": "LIME", "morris": "Morris"}
"""The explainers whose names are not plain words."""

_AXIS = {"gridcolor": "#e6e9ee", "linecolor": "#c9ced6", "zeroline": False, "automargin": True}
_TEMPLATE = go.layout.Template(
    layout={
        "font": {"family": "system-ui, sans-serif", "size": 13, "color": INK},
        "paper_bgcolor": "white",
        "plot_bgcolor": "white",
        "xaxis": _AXIS,
        "yaxis": _AXIS,
        "legend": {"orientation": "h", "y": 1.0, "yref": "container", "yanchor": "top", "x": 0},
        "margin": {"l": 10, "r": 20, "t": 45, "b": 10},
    }
)


def label(text: str, width: int = LABEL_WIDTH, lines: int = 1) -> str:
    """Users' text for a chart, wrapped or cut. Plotly reads tags in it, so they are escaped."""
    wrapped = textwrap.wrap(text, width, max_lines=lines, placeholder="…")
    return "<br>".join(escape(line, quote=False) for line in wrapped)


def styled(figure: go.Figure, height: int, **layout: Any) -> go.Figure:
    return figure.update_layout(template=_TEMPLATE, height=height, **layout)


def named_rows(names: list[str]) -> dict[str, Any]:
    """A vertical axis with one row for each name, from the top down. Points go at 0, 1, ..."""
    return {
        "tickvals": list(range(len(names))),
        "ticktext": [label(name, lines=2) for name in names],
        "range": [len(names) - 0.5, -0.5],
        "ticklabelstandoff": 6,
    }


def rows_height(names: list[str], each: int) -> int:
    """The height of `named_rows`, with more room if a name takes two lines."""
    return len(names) * (max(each, 36) if any(len(name) > LABEL_WIDTH for name in names) else each)


def panels(
    titles: list[str], across: int, **options: Any
) -> tuple[go.Figure, list[dict[str, int]]]:
    """A grid of small charts, and each one's place in it."""
    across = max(1, min(across, len(titles)))
    rows = max(1, -(-len(titles) // across))
    grid = make_subplots(
        rows,
        across,
        subplot_titles=[label(title, 105 // across, lines=2) for title in titles],
        vertical_spacing=0.55 / rows,
        **options,
    )
    grid.update_annotations(font_size=13)
    places = [{"row": at // across + 1, "col": at % across + 1} for at in range(len(titles))]
    return grid, places
