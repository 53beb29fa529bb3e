"""Runs a plan's stages as Prefect tasks, each with its edges."""

import logging
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from prefect import get_run_logger, task
from prefect.cache_policies import NO_CACHE
from prefect.futures import wait
from prefect.states import Completed, State

from forewarn.errors import PassingError
from forewarn.flows.pipeline import Pipeline, Stage, open_pipeline
from forewarn.flows.records import await_task_records
from forewarn.flows.workers import Pool

progress = logging.getLogger("forewarn.progress")


def _is_passing(_task: Any, _run: Any, state: State[Any]) -> bool:
    return isinstance(state.data, PassingError)


def retried_task(function: Callable[..., Any], name: str) -> Any:
    """A killed worker or a lost connection may pass, and is tried again. Bad data will not."""
    return task(
        name=name,
        task_run_name=name,
        retries=2,
        retry_delay_seconds=[2.0, 10.0],
        retry_condition_fn=_is_passing,
        cache_policy=NO_CACHE,
        persist_result=False,
    )(function)


@dataclass
class Runner:
    root: Path
    pipeline: Pipeline
    on_dvc_thread: Callable[..., Any]
    plan: list[Stage]
    settled: list[str] = field(default_factory=list)
    ran: list[str] = field(default_factory=list)
    errors: dict[str, Exception] = field(default_factory=dict)

    def run(self, pool: Pool) -> None:
        """Brings the plan up to date and writes dvc.lock, or puts everything back and raises."""
        futures: dict[str, Any] = {}
        try:
            self.on_dvc_thread(self.pipeline.pin_raw_data)
            self.on_dvc_thread(self.pipeline.remove_dropped)
            for stage in self.plan:
                upstream = [futures[parent] for parent in stage.upstream]
                futures[stage.name] = self._task(stage, pool).submit(wait_for=upstream)
            wait(list(futures.values()))
            await_task_records(len(self.settled) + len(self.errors))
            for error in self.errors.values():
                raise error
            for future in futures.values():
                future.result()
            self.on_dvc_thread(self.pipeline.write_lock)
        except BaseException:
            pool.close()
            wait(list(futures.values()))
            self.on_dvc_thread(self.pipeline.roll_back)
            raise

    def _task(self, stage: Stage, pool: Pool) -> Any:
        def settle() -> State[Any]:
            self.errors.pop(stage.name, None)
            try:
                return self._settle(stage, pool)
            except Exception as error:
                self.errors[stage.name] = error
                if not isinstance(error, PassingError):
                    progress.info("%s failed. The stages that do not need it go on.", stage.name)
                raise

        return retried_task(settle, stage.name)

    def _settle(self, stage: Stage, pool: Pool) -> State[Any]:
        need = self.on_dvc_thread(self.pipeline.begin, stage.name)
        outcome = "restored from the cache" if need == "restored" else need
        if need == "run":
            outcome = f"{pool.run(self.root, stage):.1f} s"
            self.on_dvc_thread(self.pipeline.finish, stage.name)
            self.ran.append(stage.name)
        self.settled.append(stage.name)
        get_run_logger().info("%s: %s", stage.name, outcome)
        if need != "unchanged":
            width = max(len(other.name) for other in self.plan)
            counts = len(self.settled), len(self.plan)
            progress.info("[%2d/%d] %s  %6s", *counts, stage.name.ljust(width), outcome)
        return Completed(name="Completed" if need == "run" else "Cached")


@contextmanager
def open_runner(root: Path, targets: Sequence[str]) -> Iterator[Runner]:
    """DVC's objects are not thread-safe, so one thread opens, uses and closes them."""
    with ThreadPoolExecutor(1) as dvc:

        def on_dvc_thread(function: Callable[..., Any], *arguments: Any) -> Any:
            return dvc.submit(function, *arguments).result()

        opened = ExitStack()
        try:
            pipeline = on_dvc_thread(opened.enter_context, open_pipeline(root))
            yield Runner(root, pipeline, on_dvc_thread, on_dvc_thread(pipeline.plan, targets))
        finally:
            on_dvc_thread(opened.close)
