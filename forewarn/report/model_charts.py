"""Charts that compare models."""

from collections.abc import Mapping
from typing import get_args

import plotly.graph_objects as go

from forewarn.compare.metrics import Scores
from forewarn.compare.ranks import Ranking
from forewarn.models.registry import Family, family, title
from forewarn.privacy import SMALLEST_GROUP
from forewarn.report.style import (
    BLUE,
    GREY,
    INK,
    ORANGE,
    SHADES,
    label,
    named_rows,
    panels,
    rows_height,
    styled,
)


def by_family(scores: Mapping[str, Scores]) -> dict[str, list[str]]:
    """The models under each family's heading, best AUC first."""
    names = sorted(scores, key=lambda name: -scores[name].auc.value)
    return {
        (kind or "across families").capitalize(): members
        for kind in (*get_args(Family), None)
        if (members := [name for name in names if family(name) == kind])
    }


def auc_chart(scores: Mapping[str, Scores], champion: str) -> go.Figure:
    lines = [line for heading, names in by_family(scores).items() for line in (heading, *names)]
    names = [line for line in lines if line in scores]
    aucs = [scores[name].auc for name in names]
    points = go.Scatter(
        x=[auc.value for auc in aucs],
        y=[lines.index(name) for name in names],
        error_x={
            "array": [auc.high - auc.value for auc in aucs],
            "arrayminus": [auc.value - auc.low for auc in aucs],
            "color": GREY,
            "width": 0,
        },
        mode="markers",
        marker={
            "size": 10,
            "color": [ORANGE if name == champion else BLUE for name in names],
            "symbol": ["diamond" if name == champion else "circle" for name in names],
        },
        hovertemplate="%{x:.3f}<extra></extra>",
    )
    captions = [title(line) if line in scores else line for line in lines]
    captions[lines.index(champion)] += " (in use)"
    rows = named_rows(captions)
    rows["ticktext"] = [
        text if line in scores else f"<b>{text}</b>"
        for line, text in zip(lines, rows["ticktext"], strict=True)
    ]
    axis = "At-risk AUC, with its 95% interval (0.5 is a coin toss)"
    return styled(
        go.Figure(points), 80 + rows_height(captions, 23), yaxis=rows, xaxis_title=axis, margin_t=10
    )


def confusion_chart(scores: Mapping[str, Scores], bands: list[str]) -> go.Figure:
    """Each row's shares. A band with under ten test students is left blank."""
    across = 3 if len(bands) <= 4 else 2
    figure, places = panels([title(name) for name in scores], across, shared_yaxes=True)
    for model, place in zip(scores.values(), places, strict=True):
        shares = [
            [count / sum(row) if sum(row) >= SMALLEST_GROUP else None for count in row]
            for row in model.confusion
        ]
        cells = go.Heatmap(
            z=shares,
            text=[["" if share is None else f"{share:.0%}" for share in row] for row in shares],
            texttemplate="%{text}",
            textfont={"color": INK, "size": 13},
            colorscale=SHADES,
            zmin=0,
            zmax=1,
            showscale=False,
            hoverinfo="skip",
            xgap=2,
            ygap=2,
        )
        figure.add_trace(cells, **place)
    axis = named_rows(bands)
    figure.update_yaxes(axis, showgrid=False).update_yaxes(title="Really", col=1)
    figure.update_xaxes(axis | {"range": axis["range"][::-1]}, showgrid=False, title="Predicted")
    return styled(figure, places[-1]["row"] * (135 + 36 * len(bands)))


def critical_difference_chart(ranking: Ranking) -> go.Figure:
    """Demšar's (2006) diagram: a bar joins models that Nemenyi's test cannot tell apart."""
    ranks, groups = ranking.mean_ranks, [g for g in ranking.nemenyi.groups if len(g) > 1]
    figure, count, half = go.Figure(), len(ranks), (len(ranks) + 1) // 2
    first = 1 + 0.5 * len(groups)
    for place, (name, rank) in enumerate(ranks.items()):
        left = place < half
        depth, edge = first + (place if left else count - 1 - place), 1 if left else count
        figure.add_scatter(
            x=[rank, rank, edge], y=[0, depth, depth], line={"color": GREY, "width": 1}
        )
        figure.add_annotation(
            x=edge,
            y=depth,
            text=label(f"{name} ({rank:.1f})"),
            xanchor="right" if left else "left",
            showarrow=False,
        )
    for row, group in enumerate(groups, start=1):
        ends = [ranks[group[0]] - 0.05, ranks[group[-1]] + 0.05]
        figure.add_scatter(x=ends, y=[0.5 * row] * 2, line={"color": BLUE, "width": 5})
    figure.update_traces(mode="lines", hoverinfo="skip")
    critical = ranking.nemenyi.critical_difference
    return styled(
        figure,
        int(90 + 25 * (first + half)),
        showlegend=False,
        xaxis={
            "side": "top",
            "range": [1, count],
            "dtick": 1,
            "showgrid": False,
            "showline": True,
            "ticks": "outside",
            "title": f"Mean rank, best on the left. The critical difference is {critical:.1f}.",
        },
        yaxis={"visible": False, "range": [first + half, 0]},
        margin={"l": 160, "r": 160},
    )
