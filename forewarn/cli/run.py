import logging
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from datetime import date
from pathlib import Path

from forewarn.cli.terminal import show_table
from forewarn.errors import StageError
from forewarn.flows.server import await_server, prefect_server
from forewarn.flows.session import Run, finish_if_current
from forewarn.flows.workers import warm_workers
from forewarn.study import paths
from forewarn.study.metrics import Metrics
from forewarn.study.store import Workspace

LITTLE_SPACE = 10_000_000
TO_OPEN = {
    "watchlist": paths.WATCHLIST_XLSX,
    "report": paths.REPORT,
    "drivers": paths.DRIVERS_CSV,
    "export": paths.TABLES,
}


def main(
    study: Path, stages: list[str], as_of: date | None = None, dask: str | None = None
) -> None:
    with _naming_a_full_disk(study):
        run = finish_if_current(study, stages, as_of)
        if run:
            print("Nothing has changed, so no stage was run.")
        else:
            run = _run_flow(study, stages, as_of, dask)
    if stages:
        print(f"Up to date: {', '.join(stages)}. A run of the whole study makes a version.")
        for stage in filter(TO_OPEN.__contains__, stages):
            print(f"Open {study / TO_OPEN[stage]}")
    else:
        _show_results(study, run)
    for alert in run.alerts:
        print(f"Note: {alert}")


@contextmanager
def _naming_a_full_disk(study: Path) -> Iterator[None]:
    """Prefect, DVC, git and SQLite each fail on one in their own way."""
    try:
        yield
    except Exception:
        if study.is_dir() and shutil.disk_usage(study).free < LITTLE_SPACE:
            raise StageError(
                f"The disk of {study} is out of space. Free some and run again; the last version "
                "is intact."
            ) from None
        raise


def _run_flow(study: Path, stages: list[str], as_of: date | None, dask: str | None) -> Run:
    print("Starting Prefect and the workers.", flush=True)
    # Prefect's own log is kept for its UI. The terminal gets a line a stage, and one error.
    os.environ.setdefault("PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL", "CRITICAL")
    os.environ.setdefault("PREFECT_LOGGING_INTERNAL_LEVEL", "CRITICAL")
    logging.raiseExceptions = False
    with prefect_server(study.resolve()), nullcontext() if dask else warm_workers():
        from forewarn.flows.stages import progress
        from forewarn.flows.study import run_study

        await_server()
        progress.addHandler(logging.StreamHandler(sys.stdout))
        progress.setLevel(logging.INFO)
        progress.propagate = False
        return run_study(study.resolve(), stages, as_of, dask)


def _show_results(study: Path, run: Run) -> None:
    workspace = Workspace(study)
    if workspace.settings.outcome.history:
        _show_models(workspace.record(paths.METRICS, Metrics))
        print(f"\nReport:  {study / paths.REPORT}")
    else:
        from forewarn.watchlist.sheet import NOT_VALIDATED

        print(f"\n{NOT_VALIDATED}\n")
    if workspace.read(paths.WATCHLIST).count(b"\n") > 1:
        print(f"List:    {study / paths.WATCHLIST_XLSX} (and .csv)")
    else:
        print(f"List:    empty, as {_why_empty(workspace)}")
    print(f"Version: {run.version or 'none, since `forewarn init` did not make this repository'}")


def _why_empty(study: Workspace) -> str:
    from forewarn.tables.cohort import CohortSummary

    if study.record(paths.COHORT, CohortSummary).current:
        return "no current student can be ranked"
    if study.settings.lms.system:
        return "nobody is enrolled in a course that is running"
    return "there are no current students. `forewarn score` ranks those in a new file."


def _show_models(metrics: Metrics) -> None:
    ordered = sorted(metrics.models.items(), key=lambda pair: -pair[1].auc)
    print(f"\n{metrics.at_risk} past students. On {metrics.students.test:,} test students:\n")
    show_table(
        ["model", "at-risk AUC", "accuracy", "kappa", ""],
        [
            [
                name,
                *(f"{figure:.3f}" for figure in (model.auc, model.accuracy, model.kappa)),
                "champion, chosen on the training students" if name == metrics.champion else "",
            ]
            for name, model in [*ordered, ("(majority)", metrics.majority)]
        ],
    )
