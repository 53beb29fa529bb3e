"""Controls that change a student's values, and what the model would then say."""

import math
from typing import Any

import pandas as pd
from dash import ALL, Dash, Input, Output, State, ctx, dcc, html
from dash.development.base_component import Component

from forewarn.dashboard.parts import aside, card, field, percent
from forewarn.dashboard.results import Latest
from forewarn.dashboard.student import Student

CONTROLS = 6


def layout(student: Student) -> Component:
    return card(
        "What if?",
        aside(
            "Change a value to see what the model would say of such a student. That is not what "
            "would happen if this student changed, and nothing here is saved."
        ),
        html.Div(
            [_control(student, name) for name in student.telling[:CONTROLS]], className="controls"
        ),
        html.Div(
            [html.P(id="would-say", role="status"), html.Button("Reset", id="reset")],
            className="would-say",
        ),
        kind="across screen",
    )


def _own(student: Student, column: str) -> Any:
    """The value at which a control starts. While it stays there, the exact one is scored."""
    cell = student.values[column].iloc[0]
    if pd.isna(cell):
        return None
    return cell if isinstance(cell, str) else round(cell, 2 if abs(cell) >= 1 else 4)


def _columns(student: Student, controls: list[dict[str, Any]]) -> list[str]:
    return [student.columns.predictors[control["id"]["what_if"]] for control in controls]


def _control(student: Student, column: str) -> Component:
    own, usual = _own(student, column), student.typical[column].iloc[0]
    seen = pd.concat([student.cohort[column], student.typical[column]]).dropna()
    # Dash builds selectors from ids, so the user's own names stay out of them.
    name = {"what_if": student.columns.predictors.index(column)}
    control: Component
    in_words = column in student.wording.values and all(
        student.shown(column, level) in student.wording.values[column].values()
        for level in set(seen)
    )
    numeric = pd.api.types.is_numeric_dtype(seen) and not in_words
    if numeric and own is None:  # a slider would show a blank as its lowest value
        control = dcc.Input(id=name, type="number", placeholder="missing")
    elif numeric:
        low, high, step = _scale(seen, [own, usual])
        control = dcc.Slider(low, high, step, value=own, marks=None, id=name)
    else:
        levels: Any = [
            {"value": level, "label": student.shown(column, level)} for level in sorted(set(seen))
        ]
        control = dcc.Dropdown(levels, own, id=name, clearable=False, placeholder="missing")
    hint = f"Now: {student.shown(column, own)}; typical: {student.shown(column, usual)}"
    return field(student.wording.name(column), control, hint)


def _scale(seen: pd.Series, held: list[float]) -> tuple[float, float, float]:
    """A slider's ends and step. It spans `held`, and all but the extremes of the class."""
    ends = pd.Series([*seen.quantile([0.01, 0.99]), *held], dtype=float).dropna()
    low, high = ends.min(), ends.max()
    step = 1 if (seen % 1 == 0).all() else 10 ** math.floor(math.log10((high - low or 1) / 50))
    first = math.floor(low / step)
    return round(first * step, 12), round(max(math.ceil(high / step), first + 1) * step, 12), step


def would_say(student: Student, values: dict[str, Any]) -> list[Any]:
    risk = student.entry["risk"]
    changes = {
        name: value for name, value in values.items() if value not in (None, _own(student, name))
    }
    if not changes:
        return ["With the student's own values, the model says ", html.B(percent(risk)), "."]
    changed = html.B(percent(student.risk_if(changes)))
    return ["With these values, the model would say ", changed, f" instead of {percent(risk)}."]


def register(app: Dash, latest: Latest) -> None:
    @app.callback(
        Output("would-say", "children"), Input({"what_if": ALL}, "value"), State("student", "data")
    )
    def rescore(values: list[Any], seen: dict[str, str]) -> list[Any]:
        student = Student(latest(), seen["handle"])
        names = _columns(student, ctx.inputs_list[0])
        return would_say(student, dict(zip(names, values, strict=True)))

    @app.callback(
        Output({"what_if": ALL}, "value"),
        Input("reset", "n_clicks"),
        State("student", "data"),
        prevent_initial_call=True,
    )
    def reset(_clicks: int, seen: dict[str, str]) -> list[Any]:
        student = Student(latest(), seen["handle"])
        return [_own(student, column) for column in _columns(student, ctx.outputs_list)]
