"""Every model on one student, and SHAP beside LIME. These are slow, so they load on demand."""

from typing import Any

from dash import Dash, Input, Output, State, html, no_update
from dash.development.base_component import Component

from forewarn.dashboard.parts import aside, chart, percent, table
from forewarn.dashboard.results import Latest
from forewarn.dashboard.student import Student
from forewarn.models.registry import title
from forewarn.report.student_charts import explainers_chart

POOR_FIT = 0.5


def layout() -> Component:
    summary = html.Summary("Details: every model, SHAP and LIME, and all values", id="more")
    waiting = html.Div(aside("Working it out…"), id="details")
    return html.Details([summary, waiting], className="card screen")


def content(student: Student) -> list[Any]:
    shap, lime = student.explained()
    fit = lime.fit.iloc[0]
    figure = explainers_chart(shap.values.iloc[0], lime.weights.iloc[0], student.wording)
    own, usual = student.values.iloc[0], student.typical.iloc[0]
    values = [
        [
            student.wording.name(name),
            student.shown(name, own[name]),
            student.shown(name, usual[name]),
        ]
        for name in student.telling
    ]
    return [
        html.H3("Every model's chance of each outcome"),
        *_models(student),
        html.H3("SHAP beside LIME"),
        chart(figure, "What each column adds to the risk, by SHAP and by LIME"),
        aside(
            f"SHAP shares out the gap between this risk and an average one of {shap.base:.0%}. "
            f"LIME fits a straight line to the model near this student, which explains {fit:.0%} "
            f"of its variation{', too little to rely on' if fit < POOR_FIT else ''}. Trust most "
            "what both agree on."
        ),
        html.H3("All that the model was given"),
        table(["Column", "This student", "Typical of students not at risk"], values, "figures"),
    ]


def _models(student: Student) -> list[Component]:
    final = student.final
    chances = {f"In use: the {title(final.champion)}": final.model.predict_proba(student.values)[0]}
    chances |= {f"{title(name)} ({name})": row for name, row in student.candidates().items()}
    rows = [[name, *map(percent, row)] for name, row in chances.items()]
    caveat = (
        "The model in use learnt from all past students, and the others from the training ones."
    )
    if not student.at_main_checkpoint:
        caveat = student.only_at_main("The other models")
    return [table(["Model", *final.bands.names], rows, "figures own-first"), aside(caveat)]


def register(app: Dash, latest: Latest) -> None:
    @app.callback(
        Output("details", "children"),
        Output("details", "className"),
        Input("more", "n_clicks"),
        State("student", "data"),
        State("details", "className"),
        prevent_initial_call=True,
    )
    def load(_clicks: int, seen: dict[str, str], loaded: str | None) -> Any:
        return no_update if loaded else (content(Student(latest(), seen["handle"])), "loaded")
