"""The Dash application: its frame, its pages, and how it fails. It has no lock: see `access`."""

import logging
import traceback
from contextlib import suppress
from importlib.resources import files
from pathlib import Path
from threading import Thread
from typing import Any

from dash import Dash, Input, Output, State, dcc, html, no_update, set_props
from dash.development.base_component import Component
from flask import Response, request
from werkzeug.exceptions import HTTPException

from forewarn.dashboard import (
    details,
    models_page,
    note_form,
    student_page,
    students_page,
    trust_page,
    what_if,
)
from forewarn.dashboard.parts import links, notice
from forewarn.dashboard.results import Latest, Results
from forewarn.errors import InputError

PAGES = ("students", "models", "trust")
SECONDS_BETWEEN_CHECKS = 10
FAILED = "That did not work. Reload the page, and if it happens again, tell whoever runs forewarn."

_INDEX = """<!doctype html>
<html lang="en">
<head>{%metas%}<title>{%title%}</title>
<link rel="icon" href="data:,"><style>STYLE</style>{%css%}</head>
<body>{%app_entry%}{%config%}{%scripts%}{%renderer%}</body>
</html>"""


def create_app(root: Path) -> Dash:
    latest = Latest(root)
    style = files("forewarn.report").joinpath("templates/report.css").read_text(encoding="utf-8")
    app = Dash(
        __name__,
        title="forewarn",
        update_title=None,
        index_string=_INDEX.replace("STYLE", style),
        serve_locally=True,
        suppress_callback_exceptions=True,
        add_log_handler=False,
        enable_mcp=False,
        shared_storage=None,
        on_error=_show_failure,
    )
    app.enable_dev_tools(debug=False, dev_tools_disable_version_check=True)
    app.layout = lambda: _frame(latest.stamp())
    _register(app, latest)
    for module in (students_page, note_form, what_if, details, models_page):
        module.register(app, latest)
    _harden(app)
    _warm_up(latest)
    return app


def page(results: Results, name: str, part: str = "") -> Any:
    try:
        if name == "student":
            return student_page.layout(results, part)
        if name == "models":
            return models_page.layout(results, part)
        if name == "trust":
            return trust_page.layout(results, part)
        return students_page.layout(results)
    except InputError as error:
        return notice("Nothing to show here", str(error))


def _frame(stamp: str) -> Component:
    return html.Div(
        [
            dcc.Location(id="address"),
            dcc.Interval(id="clock", interval=1000 * SECONDS_BETWEEN_CHECKS),
            dcc.Store(id="stamp", data=stamp),
            dcc.Store(id="place", data={"first": 0, "filters": None}),
            html.Header(html.Div(id="header")),
            html.Div(id="failure", role="alert"),
            html.Main(id="page", tabIndex=-1),
        ]
    )


def _header(results: Results, name: str) -> list[Component]:
    version, study = results.version, results.study
    shown = ""
    if version:
        shown = f"List {version.name} · {study.scoring_date or version.made:%d %b %Y}"
    return [
        html.B("forewarn", className="brand"),
        html.Span(study.settings.title, className="study"),
        links({page: page.capitalize() for page in PAGES}, name if name in PAGES else "students"),
        html.Small(shown, id="version"),
    ]


def _register(app: Dash, latest: Latest) -> None:
    @app.callback(
        Output("header", "children"),
        Output("page", "children"),
        Output("failure", "children"),
        Input("address", "hash"),
        Input("stamp", "data"),
    )
    def route(fragment: str | None, stamp: str) -> tuple[list[Component], Component, None]:
        # Pages are named after the #, which is in no request's address, and so in no proxy's log.
        name, _, part = (fragment or "").removeprefix("#").partition("/")
        results = latest()
        content = html.Div(page(results, name, part), key=f"{fragment} {stamp}")
        return _header(results, name), content, None

    @app.callback(
        Output("stamp", "data"),
        Input("clock", "n_intervals"),
        State("stamp", "data"),
        prevent_initial_call=True,
    )
    def check(_ticks: int, shown: str) -> Any:
        stamp = latest.stamp()
        if stamp == shown:
            return no_update
        _warm_up(latest)
        return stamp


def _warm_up(latest: Latest) -> None:
    """Loads the models while the adviser reads the list."""

    def load() -> None:
        # The page that needs whatever failed here will fail too, and say so.
        with suppress(Exception):
            results = latest()
            student_page.layout(results, results.listing.index[0])

    Thread(target=load, daemon=True).start()


def _harden(app: Dash) -> None:
    policy = (
        f"default-src 'self'; script-src 'self' {' '.join(app.csp_hashes())}; "
        "style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    )

    @app.server.after_request
    def add_headers(response: Response) -> Response:
        response.headers["Content-Security-Policy"] = policy
        response.headers["Referrer-Policy"] = "no-referrer"
        response.headers["X-Content-Type-Options"] = "nosniff"
        if not request.path.startswith("/_dash-component-suites/"):
            response.headers["Cache-Control"] = "no-store"
        return response

    @app.server.errorhandler(Exception)
    def fail(error: Exception) -> Any:
        if isinstance(error, HTTPException):
            return error
        return Response(_explain(error), 500, mimetype="text/plain")


def _show_failure(error: Exception) -> None:
    set_props("failure", {"children": _explain(error)})


def _explain(error: Exception) -> str:
    """Words for the page. A library's message may quote a student, so only its place is logged."""
    if isinstance(error, InputError):
        return str(error)
    place = "".join(traceback.format_tb(error.__traceback__))
    logging.getLogger("forewarn.dashboard").error("%s at\n%s", type(error).__name__, place)
    return FAILED
