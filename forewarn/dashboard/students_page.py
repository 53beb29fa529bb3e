"""The ranked list. It is filtered, sorted and paged on the server."""

from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

import pandas as pd
from dash import Dash, Input, Output, State, ctx, dcc, html
from dash.development.base_component import Component

from forewarn.dashboard.parts import (
    aside,
    field,
    flags,
    meter,
    notice,
    percent,
    reason,
    score,
    table,
)
from forewarn.dashboard.results import Latest, Results
from forewarn.dashboard.selection import (
    GROUPS,
    ORDERS,
    STATUSES,
    UNMARKED,
    Selection,
    filled,
    with_statuses,
)
from forewarn.study.notes import Note, Notes
from forewarn.tables.cohort import STUDENT
from forewarn.tables.write import to_bytes
from forewarn.watchlist.sheet import COURSE, TERM, list_sheet

PAGE = 25
FILTERS = [part.name for part in fields(Selection)]
EXPORTS = {"list.xlsx": "These students (Excel)", "list.csv": "These students (CSV)"}
EXPORTS |= {"notes.csv": "All notes (CSV)"}
KEPT: dict[str, Any] = {"persistence": True, "persistence_type": "memory"}
"""The filters are as they were when an adviser comes back from a student."""
NO_BLANK_OUTCOME = (
    "Every student in the data has an outcome or has left, so there is nobody to rank. Add this "
    "term's students to `data/raw` with the outcome blank, and use `forewarn run`. Or rank a "
    "separate file with `forewarn score STUDY FILE --out LIST.csv`."
)
NO_RUNNING_COURSE = (
    "No course is running and past its first week, so there is nobody to rank. Add a running "
    "term's exports to `data/raw` and its dates to `lms.terms`, and use `forewarn run`."
)


def layout(results: Results) -> Any:
    if not results.has_list:
        raise results.lacking("list")
    listing = results.listing
    if listing.empty:
        is_lms = results.study.settings.lms.system
        return notice("No current students", NO_RUNNING_COURSE if is_lms else NO_BLANK_OUTCOME)
    listed, meaning = listing["listed"].sum(), listing["at_risk_means"].iloc[0]
    second_looks = (
        " A second look is for someone who is not listed, but resembles past students who "
        "struggled."
    )
    by_course = (
        " Each course has its own places on the list, so a student who is not on it may have a "
        "higher risk than one in another course who is."
    )
    return [
        html.H1(f"{listed:,} of {len(listing):,} students may need support"),
        html.P(
            "Open a student to see why, and to record what you did."
            + second_looks * results.validated
            + by_course * results.by_course,
            className="lead",
        ),
        _tested(results) if results.validated else html.P(meaning, className="caution"),
        html.Div(
            [
                _filters(results),
                html.Div(id="rows"),
                html.Div(
                    [
                        html.Span(id="count", role="status"),
                        html.Button("← Previous", id="previous"),
                        html.Button("Next →", id="next"),
                    ],
                    className="pager",
                ),
            ],
            className="card",
        ),
        html.Div(
            [
                html.Span("Export"),
                *(html.Button(name, id=_button(file)) for file, name in EXPORTS.items()),
            ],
            className="exports",
        ),
        dcc.Download(id="download"),
        aside(f"{meaning} past students.") if results.validated else None,
    ]


def _tested(results: Results) -> Component | None:
    if not results.report:
        return None
    words = f"Tested on past students. {results.report.headline} "
    return html.P([words, html.A("How far to trust it", href="#trust")], className="note wide")


def _filters(results: Results) -> Component:
    listing = results.listing
    applies = {"second_look": results.validated, "new": filled(listing, "risk_change")}

    def count(group: str) -> int:
        return len(listing) if group == "all" else listing[group].sum()

    groups: Any = [
        {"value": key, "label": f"{name} ({count(key):,})"}
        for key, name in GROUPS.items()
        if applies.get(key, True)
    ]
    courses: Any = [
        {"value": code, "label": results.course(code)}
        for code in sorted(set(listing[COURSE]) - {""})
    ]
    statuses = {UNMARKED: "Not marked yet"} | STATUSES
    orders = [name for name, (column, _) in ORDERS.items() if filled(listing, column)]
    search = dcc.Input(
        id="search", type="search", placeholder="Id or reason", debounce=0.25, **KEPT
    )
    course = field("Course", dcc.Dropdown(courses, id="course", placeholder="All", **KEPT))
    status = dcc.Dropdown(statuses, id="status", placeholder="Any", searchable=False, **KEPT)
    order = dcc.Dropdown(orders, orders[0], id="order", clearable=False, searchable=False, **KEPT)
    controls = [
        field("Search", search),
        html.Div(course, hidden=len(courses) < 2),
        field("Status", status),
        field("Sort by", order),
    ]
    return html.Div(
        [
            dcc.RadioItems(groups, "all", id="group", inline=True, className="choices", **KEPT),
            html.Div(controls, className="filters"),
        ]
    )


def _rows(results: Results, students: pd.DataFrame) -> Component:
    if students.empty:
        return html.P("No student matches. Clear the search or a filter.", className="empty")
    optional = {COURSE: "Course", TERM: "Term", "days_since_activity": "Days inactive"}
    extra = [name for name in optional if name in students and results.listing[name].nunique() > 1]
    headers = ["Rank", "Student" if results.has_ids else "Row", *(optional[name] for name in extra)]

    def shown(student: pd.Series, name: str) -> Any:
        return results.course(student[name]) if name == COURSE else student[name]

    rows = [
        [
            f"{student['rank']:,}",
            html.A(student[STUDENT], href=f"#student/{handle}"),
            *(html.Span(shown(student, name), title=optional[name]) for name in extra),
            meter(student["risk"], percent if results.validated else score),
            flags(student),
            reason(student["reason_1"]),
            STATUSES.get(student["status"], html.Small("Not marked")),
        ]
        for handle, student in students.iterrows()
    ]
    risk = "Risk" if results.validated else "Score"
    return table([*headers, risk, "On the list", "Main reason", "Status"], rows, "students")


def export(results: Results, file: str, selection: Selection) -> bytes:
    if file.startswith("notes"):
        notes = [asdict(note) for note in Notes(results.study.root).all()]
        sheet = pd.DataFrame(notes, columns=[part.name for part in fields(Note)])
    else:
        sheet = list_sheet(selection.of(with_statuses(results)), results.study.settings.columns)
    return to_bytes(sheet, Path(file))


def _button(file: str) -> str:
    return f"export-{file.replace('.', '-')}"


def register(app: Dash, latest: Latest) -> None:
    @app.callback(
        Output("rows", "children"),
        Output("count", "children"),
        Output("previous", "disabled"),
        Output("next", "disabled"),
        Output("place", "data"),
        [Input("previous", "n_clicks"), Input("next", "n_clicks")],
        [Input(name, "value") for name in FILTERS],
        State("place", "data"),
    )
    def show(previous: int | None, following: int | None, *values: Any) -> tuple[Any, ...]:
        results, (*filters, place) = latest(), values
        students = Selection(*filters).of(with_statuses(results))
        # Coming back to the list counts as a change of every input, so values are compared.
        turns = {"previous": previous and -PAGE, "next": following and PAGE}
        first = place["first"] + (turns.get(ctx.triggered_id) or 0)
        if filters != place["filters"] or not 0 <= first < len(students):
            first = 0
        last = min(first + PAGE, len(students))
        count = f"{first + 1:,} to {last:,} of {len(students):,}" if last else "None"
        rows, place = _rows(results, students[first:last]), {"first": first, "filters": filters}
        return rows, count, not first, last == len(students), place

    @app.callback(
        Output("download", "data"),
        [Input(_button(file), "n_clicks") for file in EXPORTS],
        [State(name, "value") for name in FILTERS],
        prevent_initial_call=True,
    )
    def download(*values: Any) -> dict[str, Any]:
        results = latest()
        file = next(file for file in EXPORTS if _button(file) == ctx.triggered_id)
        content = export(results, file, Selection(*values[len(EXPORTS) :]))
        return dcc.send_bytes(content, f"{results.name}-{file}")
