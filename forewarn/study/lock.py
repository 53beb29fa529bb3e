"""Keeps two runs, or a run and an erasure, from sharing a study."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from forewarn.errors import InputError
from forewarn.study import paths
from forewarn.study.store import Workspace


class BusyError(InputError):
    """Another process has the study."""


@contextmanager
def claimed(root: Path) -> Iterator[Workspace]:
    """The system releases the lock when its holder dies, so none is ever stale."""
    study = Workspace(root)
    (study.root / paths.LOCAL).mkdir(exist_ok=True)
    try:
        lock = FileLock(study.root / paths.RUN_LOCK).acquire(blocking=False)
    except Timeout:
        raise BusyError(f"{root} is being run already. Wait for that run to end.") from None
    with lock:
        yield study
