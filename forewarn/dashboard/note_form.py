"""The adviser's last word on a student."""

from datetime import datetime
from typing import Any

from dash import Dash, Input, Output, State, dcc, html, no_update
from dash.development.base_component import Component
from flask import request

from forewarn.dashboard.access import AUTHOR
from forewarn.dashboard.parts import aside, card, field
from forewarn.dashboard.results import Latest
from forewarn.dashboard.selection import STATUSES, notes_on_list
from forewarn.dashboard.student import Student
from forewarn.study.notes import Note, Notes, Status

LONGEST_NOTE = 4000


def layout(student: Student) -> Component:
    # A draft outlives the redraw that follows a run.
    draft: dict[str, Any] = {"persistence": student.handle, "persistence_type": "memory"}
    form = [
        dcc.RadioItems(STATUSES, id="mark", inline=True, className="choices", **draft),
        field("Note (optional)", dcc.Textarea(id="note", maxLength=LONGEST_NOTE, rows=3, **draft)),
        html.Button("Save", id="save", className="primary"),
        html.Span(id="saved", role="status"),
    ]
    if not student.results.has_ids:
        form.append(aside("This study has no id column, so a note holds for this list only."))
    return card(
        "Your decision",
        html.Div(form, className="screen"),
        html.Div(_history(student), id="history"),
    )


def _history(student: Student) -> Component:
    notes = notes_on_list(student.results)
    own = [note for note in notes if note.key == student.key]
    if not own:
        return aside("Nobody has marked this student yet.")
    return html.Ul([_entry(note) for note in reversed(own)], className="history")


def _entry(note: Note) -> Component:
    written = datetime.fromisoformat(note.written).astimezone()
    byline = f"{note.author}, {written:%d %b %Y, %H:%M %Z}, on list {note.version}"
    return html.Li([html.B(STATUSES[note.status]), html.Small(byline), html.P(note.note)])


def register(app: Dash, latest: Latest) -> None:
    @app.callback(
        Output("history", "children"),
        Output("note", "value"),
        Output("saved", "children"),
        Input("save", "n_clicks"),
        State("student", "data"),
        State("mark", "value"),
        State("note", "value"),
        running=[(Output("save", "disabled"), True, False)],
        prevent_initial_call=True,
    )
    def save(_clicks: int, seen: dict[str, str], status: Status, text: str | None) -> Any:
        if status not in STATUSES:
            return no_update, no_update, "Choose one of the three first."
        student = Student(latest(), seen["handle"])
        identifier, course, term = student.key
        text, author = (text or "").strip()[:LONGEST_NOTE], request.environ[AUTHOR]
        Notes(latest.root).add(
            Note(identifier, course, term, status, text, author, seen["version"])
        )
        return _history(student), "", "Saved."
