"""Runs stages on a Dask cluster whose machines see the study's folder at the same path."""

import threading
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from forewarn.errors import InputError, PassingError, StageError
from forewarn.flows.pipeline import Stage
from forewarn.flows.workers import Workers
from forewarn.study import paths
from forewarn.study.stamps import stamps

_seat = threading.local()


def _run_here(root: Path, stage: Stage) -> float:
    """On the cluster. Each of Dask's threads keeps a worker of ours, so that a stage has a
    process, a random state and a thread count to itself, as it has on one machine."""
    if not (root / paths.STAMPS).is_file():
        raise InputError(f"A Dask worker cannot see {root}. Mount it there at the same path.")
    if (root / paths.STAMPS).read_bytes() != stamps():
        raise InputError(
            "A Dask worker has other versions of forewarn or its libraries. Install the same there."
        )
    if not hasattr(_seat, "workers"):
        _seat.workers = Workers(1)
    return _seat.workers.run(root, stage)


class Cluster:
    def __init__(self, client: Any) -> None:
        self._client = client

    def run(self, root: Path, stage: Stage) -> float:
        from distributed import KilledWorker

        stopped = StageError(f"Stage {stage.name} did not finish: the run was stopped.")
        if self._client.status != "running":
            raise stopped
        job = self._client.submit(_run_here, root, stage, pure=False, priority=-stage.position)
        try:
            return job.result()
        except KilledWorker:
            raise PassingError(f"Stage {stage.name} failed: its Dask workers died.") from None
        except CancelledError:
            raise stopped from None

    def close(self) -> None:
        self._client.close()


@contextmanager
def cluster_workers(address: str) -> Iterator[Cluster]:
    try:
        from distributed import Client
    except ImportError:
        raise InputError('Dask is an extra. Install it with: pip install ".[dask]"') from None
    try:
        client = Client(address, timeout=15, set_as_default=False)
    except OSError, ValueError:
        raise InputError(f"No Dask scheduler answers at {address}.") from None
    with client:
        yield Cluster(client)
