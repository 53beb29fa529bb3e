"""What the pages are built from. Dash shows every string as text, whatever it contains."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import pandas as pd
from dash import dcc, html, stringify_id
from dash.development.base_component import Component

TYPICAL = "; typical of "


def percent(risk: float) -> str:
    """No student is called certain, either way."""
    return "under 1%" if risk < 0.005 else "over 99%" if risk >= 0.995 else f"{risk:.0%}"


def score(risk: float) -> str:
    """The risk that rules alone give. As a percentage, it would be taken for a chance."""
    return f"{risk:.3f}"


def chart(figure: Any, what: str) -> Component:
    """`figure` is one of the report's charts, or its JSON."""
    graph = dcc.Graph(
        figure=figure,
        config={"displayModeBar": False},
        responsive=True,
        style={"height": figure["layout"]["height"]},
    )
    return html.Figure(graph, role="img", **aria(label=what))


def aria(**attributes: str) -> dict[str, Any]:
    return {f"aria-{name}": value for name, value in attributes.items()}


def table(headers: Sequence[Any], rows: Iterable[Sequence[Any]], kind: str = "") -> Component:
    head = html.Thead(html.Tr([html.Th(header, scope="col") for header in headers]))
    body = html.Tbody([html.Tr([html.Td(cell) for cell in row]) for row in rows])
    return html.Div(html.Table([head, body], className=kind), className="scroll")


def card(title: str, *children: Any, kind: str = "") -> Component:
    return html.Section([html.H2(title), *children], className=f"card {kind}")


def aside(text: str) -> Component:
    return html.P(text, className="note")


def field(name: str, control: Any, hint: str = "") -> Component:
    """A slider has no element that a label could be for, so a named group stands around it."""
    label = html.Label([name, hint and html.Small(hint)], htmlFor=stringify_id(control.id))
    return html.Div([label, control], className="field", role="group", **aria(label=name))


def links(names: Mapping[str, str], here: str, parent: str = "") -> Component:
    """The pages, or the parts of the page `parent`."""
    anchors = [
        html.A(
            name,
            href=f"#{parent}/{key}" if parent else f"#{key}",
            **aria(current=str(key == here).lower()),
        )
        for key, name in names.items()
    ]
    return html.Nav(anchors, className="parts" if parent else "pages")


def notice(title: str, text: str) -> Component:
    """A page with nothing else to show. Commands in `text` stand between backticks."""
    words = [html.Code(part) if at % 2 else part for at, part in enumerate(text.split("`"))]
    return html.Div([html.H1(title), html.P(words)], className="card notice")


def meter(risk: float, shown: Callable[[float], str] = percent) -> Component:
    bar = html.Span(html.Span(style={"width": f"{risk:.0%}"}), className="bar")
    return html.Span([html.B(shown(risk)), bar], className="meter")


def reason(sentence: str) -> list[Any]:
    """The student's own value, with the typical one under it."""
    fact, found, usual = sentence.rpartition(TYPICAL)
    return [fact, html.Small(f"Typical of {usual}")] if found else [sentence]


def flags(student: pd.Series) -> list[Component]:
    """What the list says of a student, each in words and with a sign of its own."""
    shown = {
        "listed": "● May need support",
        "second_look": "◐ Second look",
        "new": "+ New",
        "risk_rose": "↑ Risk rose",
    }
    return [
        html.Span(words, className=f"flag {name}")
        for name, words in shown.items()
        if student.get(name)
    ]
