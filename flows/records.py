"""What Prefect keeps of a run. It gets paths, counts and aggregates, and never a student."""

import re
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from typing import TYPE_CHECKING, Any
from uuid import UUID

from prefect import get_client, get_run_logger, runtime
from prefect.artifacts import create_table_artifact
from prefect.client.orchestration import SyncPrefectClient
from prefect.client.schemas.filters import FlowRunFilter, FlowRunFilterId
from prefect.client.schemas.objects import TaskRun
from prefect.exceptions import ObjectNotFound
from prefect.states import Crashed

from forewarn.study import paths
from forewarn.study.store import Workspace

if TYPE_CHECKING:
    from forewarn.operations.monitor import Panel


@contextmanager
def marked_running(study: Workspace) -> Iterator[None]:
    """Leaves this run's id in the study, where only a killed run's stays."""
    close_dead_run(study)
    study.replace(paths.RUNNING, str(runtime.flow_run.id).encode())
    try:
        yield
    finally:
        (study.root / paths.RUNNING).unlink(missing_ok=True)


def close_dead_run(study: Workspace) -> None:
    """Marks a killed run as crashed; Prefect would show it as running for ever.

    Call it while holding the study's lock, which proves that the run is dead.
    """
    if not study.has(paths.RUNNING):
        return
    dead = UUID(study.read(paths.RUNNING).decode())
    crashed = partial(Crashed, message="Its process was killed.")
    with get_client(sync_client=True) as client, suppress(ObjectNotFound):
        state = client.read_flow_run(dead).state
        if not (state and state.is_final()):
            client.set_flow_run_state(dead, crashed(), force=True)
        for record in _unfinished(_task_runs(client, dead)):
            client.set_task_run_state(record.id, crashed(), force=True)
    (study.root / paths.RUNNING).unlink()


def await_task_records(expected: int, patience: float = 20) -> None:
    """Waits for the server to store the tasks' final states, which a short-lived one would lose."""
    deadline = time.monotonic() + patience
    with get_client(sync_client=True) as client:
        while time.monotonic() < deadline:
            records = _task_runs(client, UUID(runtime.flow_run.id))
            if len(records) - len(_unfinished(records)) >= expected:
                return
            time.sleep(0.2)


def publish(study: Workspace, panels: Sequence[Panel]) -> None:
    """One table artifact for each panel, under a key that links a study's runs in the UI."""
    prefix = re.sub(r"[^a-z0-9]+", "-", study.root.name.lower()).strip("-") or "study"
    for panel in panels:
        for alert in panel.alerts:
            get_run_logger().warning("%s", alert)
        # The UI renders Markdown, and alerts quote the user's column names.
        words = re.sub(r"([\\\[\]<>*_])", r"\\\1", "\n\n".join([panel.description, *panel.alerts]))
        rows = [_rounded(row) for row in panel.rows] or [{"note": "nothing to show"}]
        create_table_artifact(rows, key=f"{prefix}-{panel.name}", description=words)


def _rounded(row: dict[str, Any]) -> dict[str, Any]:
    return {name: round(cell, 4) if isinstance(cell, float) else cell for name, cell in row.items()}


def _task_runs(client: SyncPrefectClient, flow_run: UUID) -> list[TaskRun]:
    return client.read_task_runs(flow_run_filter=FlowRunFilter(id=FlowRunFilterId(any_=[flow_run])))


def _unfinished(records: list[TaskRun]) -> list[TaskRun]:
    return [record for record in records if not (record.state and record.state.is_final())]
