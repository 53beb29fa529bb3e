"""The look that all charts share."""

from html import escape
from typing import Any

import plotly.graph_objects as go
from plotly.subplots import make_subplots

BLUE, ORANGE, GREY, INK = "#1f5fa8", "#c65a11", "#8a929c", "#1d2530"
SHADES = [[0, "#f4f7fb"], [1, "#6ea2dc"]]
LONGEST_LABEL = 42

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


def label(text: str) -> str:
    """Users' text for a chart. Plotly reads tags in any label, so they are escaped."""
    if len(text) > LONGEST_LABEL:
        half = LONGEST_LABEL // 2
        text = f"{text[:half]}…{text[-half + 1 :]}"
    return escape(text, quote=False)


def styled(figure: go.Figure, height: int, **layout: Any) -> go.Figure:
    return figure.update_layout(template=_TEMPLATE, height=height, **layout)


def named_rows(names: list[str]) -> dict[str, Any]:
    """A vertical axis with one row for each name, from the top down. Points go at 0, 1, ..."""
    return {
        "tickvals": list(range(len(names))),
        "ticktext": [label(name) for name in names],
        "range": [len(names) - 0.5, -0.5],
        "ticklabelstandoff": 6,
    }


def panels(
    titles: list[str], across: int, **options: Any
) -> tuple[go.Figure, list[dict[str, int]]]:
    """A grid of small charts, and each one's place in it."""
    across = max(1, min(across, len(titles)))
    rows = max(1, -(-len(titles) // across))
    grid = make_subplots(
        rows,
        across,
        subplot_titles=list(map(label, titles)),
        vertical_spacing=0.42 / rows,
        **options,
    )
    grid.update_annotations(font_size=13)
    places = [{"row": at // across + 1, "col": at % across + 1} for at in range(len(titles))]
    return grid, places
