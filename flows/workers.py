"""The pool of worker processes, one for each core."""

import json
import os
import subprocess
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from queue import Empty, PriorityQueue
from threading import Thread
from time import perf_counter
from typing import Protocol

from forewarn.errors import InputError, PassingError, StageError
from forewarn.flows.child import end_child, start_child
from forewarn.flows.pipeline import Stage

MOST_WORKERS = 8
"""Each holds up to a gigabyte of libraries, and the graph is seldom wider."""


@dataclass(order=True)
class _Job:
    position: int
    request: list[str] = field(compare=False)
    answer: Future[tuple[str, str, float]] = field(compare=False, default_factory=Future)


class Pool(Protocol):
    def run(self, root: Path, stage: Stage) -> float:
        """Runs a stage's command, and returns the seconds that it took."""

    def close(self) -> None:
        """Stages that are running or waiting fail at once."""


class Workers:
    def __init__(self, count: int) -> None:
        self._jobs: PriorityQueue[_Job] = PriorityQueue()
        self._children = [start_child("forewarn.flows.worker") for _ in range(count)]
        self._closed = False
        for seat in range(count):
            Thread(target=self._serve, args=[seat], daemon=True).start()

    def run(self, root: Path, stage: Stage) -> float:
        if not stage.command.startswith("forewarn stage "):
            return _run_users_own(stage)
        job = _Job(stage.position, [str(root), *stage.command.split()[2:]])
        if self._closed:
            raise StageError(f"Stage {stage.name} did not start: the run was stopped.")
        self._jobs.put(job)
        outcome, message, seconds = job.answer.result()
        if outcome == "refused":
            raise InputError(message)
        if outcome == "passing" and not self._closed:
            raise PassingError(f"Stage {stage.name} failed: {message}.")
        if outcome != "done":
            raise StageError(
                f"Stage {stage.name} failed: {message}. For the full error, run "
                f"`dvc repro {stage.name}` in the study."
            )
        return seconds

    def _serve(self, seat: int) -> None:
        while not (self._closed and self._jobs.empty()):
            try:
                job = self._jobs.get(timeout=1)
            except Empty:
                continue
            started, child, line = perf_counter(), self._children[seat], ""
            assert child.stdin and child.stdout
            with suppress(OSError, ValueError):  # its pipes have closed
                print(json.dumps(job.request), file=child.stdin, flush=True)
                line = child.stdout.readline()
            outcome, message = json.loads(line) if line else ("passing", "its worker was killed")
            if not line and not self._closed:
                end_child(child)
                self._children[seat] = start_child("forewarn.flows.worker")
            job.answer.set_result((outcome, message, perf_counter() - started))

    def close(self) -> None:
        self._closed = True
        for child in self._children:
            end_child(child)


def _run_users_own(stage: Stage) -> float:
    """A stage that the user has added to dvc.yaml."""
    started = perf_counter()
    if code := subprocess.run(stage.command, shell=True, cwd=stage.folder).returncode:
        raise StageError(f"Stage {stage.name} failed: its command exited with {code}.")
    return perf_counter() - started


_shared: ContextVar[Workers | None] = ContextVar("workers", default=None)


@contextmanager
def warm_workers() -> Iterator[Workers]:
    """Starts the workers, or shares those of an enclosing block, which warm up meanwhile."""
    if running := _shared.get():
        yield running
        return
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    workers = Workers(min(cores or 1, MOST_WORKERS))
    token = _shared.set(workers)
    try:
        yield workers
    finally:
        _shared.reset(token)
        workers.close()
