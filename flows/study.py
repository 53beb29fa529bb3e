"""The flow that runs a study."""

import time
from datetime import date
from pathlib import Path
from typing import Any

from prefect import flow, runtime
from prefect.blocks.core import Block
from prefect.client.schemas.objects import FlowRun
from prefect.states import State
from prefect.task_runners import ThreadPoolTaskRunner

from forewarn.errors import InputError
from forewarn.flows.cluster import cluster_workers
from forewarn.flows.inputs import reads_a_database, refresh_inputs, snapshot_databases
from forewarn.flows.records import marked_running, publish
from forewarn.flows.session import Run, check_models, check_rules_file
from forewarn.flows.stages import open_runner, retried_task
from forewarn.flows.workers import warm_workers
from forewarn.study.history import History
from forewarn.study.lock import claimed
from forewarn.study.upgrade import upgrade
from forewarn.study.versions import open_results


def notification_block(slug: str) -> Any:
    try:
        block = Block.load(slug, _sync=True)  # type: ignore[call-arg]
    except ValueError:
        block = None
    if not hasattr(block, "notify"):
        raise InputError(
            f"Prefect has no notification block '{slug}'. Create one in its UI, and name it as "
            "TYPE/NAME, such as slack-webhook/ops."
        )
    return block


def _notify(flow: Any, flow_run: FlowRun, state: State[Any]) -> None:
    if slug := flow_run.parameters.get("notify"):
        subject = f"forewarn: the run of {flow_run.parameters['path']} {str(state.name).lower()}"
        notification_block(slug).notify(f"{subject}. {state.message}", subject=subject, _sync=True)


def _run_name() -> str:
    study = Path(runtime.flow_run.parameters["path"]).resolve().name
    return f"{study} {time.strftime('%Y-%m-%d %H:%M')}"


@flow(
    name="forewarn",
    flow_run_name=_run_name,
    task_runner=ThreadPoolTaskRunner(),
    persist_result=False,
    on_failure=[_notify],
    on_crashed=[_notify],
)
def run_study(
    path: Path,
    stages: list[str] | None = None,
    as_of: date | None = None,
    dask: str | None = None,
    notify: str | None = None,
) -> Run:
    """Brings the study at `path` up to date, or only the named `stages` and what they need.

    `as_of` replays a past date, `dask` is a Dask scheduler's address, and `notify` names the
    Prefect block to tell of a failure. A run that fails leaves the earlier results in place, and
    raises the first stage's error.
    """
    with claimed(path) as study, marked_running(study):
        upgrade(study)
        check_models(study)
        alerts = check_rules_file(study)
        if reads_a_database(study):
            retried_task(lambda: snapshot_databases(study), "snapshot")()
        refresh_inputs(study, as_of)
        with (
            open_runner(study.root, stages or []) as runner,
            cluster_workers(dask) if dask else warm_workers() as pool,
        ):
            runner.run(pool)
        version = History(study.root).record(stages or [])

        from forewarn.operations.monitor import review

        panels = review(open_results(study.root), study, set(runner.settled))
        publish(study, panels)
        alerts += [alert for panel in panels for alert in panel.alerts]
        return Run(version, runner.ran, alerts)
