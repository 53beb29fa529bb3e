"""What ML ops see of a finished run: small tables of aggregates, and anything that needs a look."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from forewarn.operations.changes import with_changes
from forewarn.operations.hindsight import past_lists
from forewarn.study import paths
from forewarn.study.metrics import Metrics
from forewarn.study.store import Artefacts, Workspace
from forewarn.study.versions import Version, runs_of
from forewarn.tables.table import quote
from forewarn.tables.write import to_bytes
from forewarn.watchlist.sheet import COURSE, TERM, list_sheet

CLEAR_DROP = 0.02
"""A fall in the champion's test AUC that is worth a look."""


@dataclass(frozen=True)
class Panel:
    name: str
    description: str
    rows: list[dict[str, Any]]
    alerts: list[str] = field(default_factory=list)


def review(results: Artefacts, study: Workspace, made: set[str]) -> list[Panel]:
    """The panels of the stages in `made`. Also writes the files that compare runs."""
    panels = []
    if "validate" in made:
        checks = _json(results, paths.CHECKS)["checks"]
        failed = [
            'The check "{name}" did not hold: {detail}'.format(**c)
            for c in checks
            if not c["passed"]
        ]
        panels.append(Panel("data-checks", "Data checks", checks, failed))
    if "compare" in made:
        panels.append(_leaderboard(results))
    if "audit" in made:
        panels.append(_fairness(results))
    if "watchlist" in made:
        panels += [_drift(results), *_lists(results, study)]
    return panels


def _json(results: Artefacts, path: Path) -> Any:
    """Read plainly, since the typed records would import every library behind them."""
    return json.loads(results.read(path))


def _leaderboard(results: Artefacts) -> Panel:
    now, before, previous = results.record(paths.METRICS, Metrics), None, "none"
    if isinstance(results, Version):
        runs = reversed(runs_of(results.root))
        earlier = (run for run in runs if run.is_full and run.commit != results.commit)
        if last := next((run for run in earlier if run.settings.outcome.history), None):
            before, previous = last.record(paths.METRICS, Metrics), last.name
    rows = []
    for name, model in sorted(now.models.items(), key=lambda pair: -pair[1].auc):
        was = before.models[name].auc if before and name in before.models else None
        rows.append(
            {"model": name, "champion": name == now.champion, "auc": model.auc, "auc before": was}
            | {"change": None if was is None else model.auc - was}
            | {"accuracy": model.accuracy, "kappa": model.kappa}
        )
    alerts = []
    if before:
        auc, was = now.models[now.champion].auc, before.models[before.champion].auc
        if was - auc >= CLEAR_DROP:
            alerts.append(
                f"The champion's test AUC dropped from {was:.3f} in {previous} to {auc:.3f}. "
                f"`forewarn score --version {previous}` uses the older model."
            )
    return Panel(
        "leaderboard", f"Test figures, against the previous version ({previous})", rows, alerts
    )


def _fairness(results: Artefacts) -> Panel:
    audits = _json(results, paths.AUDIT)["fairness"]
    rows = [
        {"attribute": audit["attribute"], "finding": finding}
        for audit in audits
        for finding in audit["flags"] or ["no clear bias"]
    ]
    alerts = [f"Fairness: {flag}" for audit in audits for flag in audit["flags"]]
    return Panel("fairness", "Fairness flags", rows, alerts)


def _drift(results: Artefacts) -> Panel:
    rows = sorted(_json(results, paths.DRIFT), key=lambda row: -(row["psi"] or 0))
    large = list(dict.fromkeys(row["column"] for row in rows if row["verdict"] == "large"))
    if large:  # a new course has no drift, and no schema
        large = list(map(results.schema.worded(results.settings.wording).name, large))
    more = f" and {len(large) - 5} more" if len(large) > 5 else ""
    alerts = [f"Current students differ much from past ones in: {', '.join(large[:5])}{more}."]
    description = (
        "Drift from past to current students, as the population stability index. 0 is none."
    )
    return Panel("drift", description, rows, alerts * bool(large))


def _lists(results: Artefacts, study: Workspace) -> Iterator[Panel]:
    listing = with_changes(results) if isinstance(results, Version) else results.table(paths.SCORED)
    counted = [name for name in ("listed", "second_look", "new", "risk_rose") if name in listing]
    sizes = {"students": len(listing)} | {name: int(listing[name].sum()) for name in counted}
    cohort = _json(results, paths.COHORT)
    unranked = cohort["current"] - len(listing)
    why = (
        f"{unranked:,} current students are not ranked: their course is over or too young to warn "
        "on (lists begin on day 7 at the earliest), or they joined it this week."
    )
    alerts = [why] * (unranked > 0) + _behind(results, listing)
    if cohort["past"] and not results.settings.outcome.history:
        alerts.append(
            f"{cohort['past']:,} students now have an outcome, but rules alone made the list. To "
            "train and test models, set outcome.history to true in params.yaml."
        )
    if not results.settings.outcome.history:
        models = [results.model(paths.final(name)) for name in results.checkpoints]
        alerts += dict.fromkeys(model.left_out for model in models if model and model.left_out)
    yield Panel("list", "The list's size", [sizes], alerts)
    if not isinstance(results, Version):
        return
    sheet = list_sheet(listing, results.settings.columns)
    for path in (paths.CHANGES, paths.CHANGES_XLSX):
        study.replace(path, to_bytes(sheet, path))
    hindsight = past_lists(results)
    if len(hindsight):
        study.replace(paths.PAST_LISTS, to_bytes(hindsight, paths.PAST_LISTS))
        rows = json.loads(hindsight.astype({"date": str}).to_json(orient="records"))
        yield Panel("past-lists", "How earlier lists really did", rows)


def _behind(results: Artefacts, listing: pd.DataFrame) -> list[str]:
    """An export that did not arrive may be within lms.stale_days, and last week's list recurs."""
    if not results.scoring_date:
        return []
    classes = listing.reindex(columns=[COURSE, TERM, "day"]).dropna().drop_duplicates()
    late = [
        course
        for course, term, day in classes.itertuples(index=False)
        if (period := results.settings.lms.period(term, course))
        and day // 7 < (results.scoring_date - period.start).days // 7
    ]
    alert = f"The latest export of {quote(late)} is of an earlier week, and so is its list."
    return [alert] * bool(late)
