"""The flow that runs a study: one Prefect task for each stage of dvc.yaml."""

import logging
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from prefect import flow, get_client, get_run_logger, runtime, task
from prefect.cache_policies import NO_CACHE
from prefect.client.schemas.filters import FlowRunFilter, FlowRunFilterId
from prefect.futures import PrefectFuture, wait
from prefect.states import Completed, State
from prefect.task_runners import ThreadPoolTaskRunner

from forewarn.flows.pipeline import Pipeline, Stage, open_pipeline
from forewarn.flows.session import Run, check_models, claimed
from forewarn.flows.workers import Workers, warm_workers
from forewarn.study.versions import History

progress = logging.getLogger("forewarn.progress")


@dataclass
class _Runner:
    root: Path
    pipeline: Pipeline
    on_dvc_thread: Callable[..., Any]
    workers: Workers
    total: int
    settled: list[str] = field(default_factory=list)
    ran: list[str] = field(default_factory=list)
    errors: list[Exception] = field(default_factory=list)

    def settle(self, stage: Stage) -> State:
        try:
            need = self.on_dvc_thread(self.pipeline.begin, stage.name)
            outcome = "restored from the cache" if need == "restored" else need
            if need == "run":
                outcome = f"{self.workers.run(self.root, stage):.1f} s"
                self.on_dvc_thread(self.pipeline.finish, stage.name)
                self.ran.append(stage.name)
        except Exception as error:
            self.errors.append(error)
            raise
        self.settled.append(stage.name)
        get_run_logger().info("%s: %s", stage.name, outcome)
        if need != "unchanged":
            progress.info("[%2d/%d] %-24s %s", len(self.settled), self.total, stage.name, outcome)
        return Completed(name="Completed" if need == "run" else "Cached")

    def submit(self, plan: Sequence[Stage]) -> list[PrefectFuture[Any]]:
        stages = {stage.name: stage for stage in plan}

        # Its only argument is a name, since Prefect stores what it is given.
        @task(task_run_name="{name}", cache_policy=NO_CACHE, persist_result=False)
        def stage(name: str) -> State:
            return self.settle(stages[name])

        futures: dict[str, Any] = {}
        for name, step in stages.items():
            upstream = [futures[parent] for parent in step.upstream]
            futures[name] = stage.with_options(name=name).submit(name, wait_for=upstream)
        return list(futures.values())


def _run_name() -> str:
    return f"{Path(runtime.flow_run.parameters['path']).resolve().name} {time.strftime('%F %R')}"


@flow(
    name="forewarn",
    flow_run_name=_run_name,
    task_runner=ThreadPoolTaskRunner(),  # type: ignore[arg-type]
    persist_result=False,
)
def run_study(path: Path, stages: list[str] | None = None) -> Run:
    """Brings the study at `path` up to date, or only the named `stages` and what they need.

    A run that fails leaves the earlier results in place, and raises the first stage's error.
    """
    with claimed(path) as study, ThreadPoolExecutor(1) as dvc, ExitStack() as stack:

        def on_dvc_thread(function: Callable[..., Any], *arguments: Any) -> Any:
            return dvc.submit(function, *arguments).result()

        check_models(study)
        opened = ExitStack()
        stack.callback(on_dvc_thread, opened.close)
        pipeline = on_dvc_thread(opened.enter_context, open_pipeline(study.root))
        plan = on_dvc_thread(pipeline.plan, stages or [])
        workers = stack.enter_context(warm_workers())
        runner = _Runner(study.root, pipeline, on_dvc_thread, workers, len(plan))
        futures = []
        try:
            on_dvc_thread(pipeline.pin_raw_data)
            on_dvc_thread(pipeline.remove_dropped)
            futures = runner.submit(plan)
            wait(futures)
            _await_records(len(runner.settled) + len(runner.errors))
            if runner.errors:
                raise runner.errors[0]
            for future in futures:
                future.result()
        except BaseException:
            workers.close()
            wait(futures)
            on_dvc_thread(pipeline.roll_back)
            raise
        on_dvc_thread(pipeline.write_lock)
        return Run(History(study.root).record(stages or []), runner.ran)


def _await_records(expected: int, patience: float = 20) -> None:
    """Waits for the server to store the tasks' final states, which a short-lived one would lose."""
    this_run = FlowRunFilter(id=FlowRunFilterId(any_=[runtime.flow_run.id]))
    deadline = time.monotonic() + patience
    with get_client(sync_client=True) as client:
        while time.monotonic() < deadline:
            records = client.read_task_runs(flow_run_filter=this_run)
            if sum(bool(run.state and run.state.is_final()) for run in records) >= expected:
                return
            time.sleep(0.1)
