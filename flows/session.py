"""What every run does before and after its stages, with or without Prefect."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from filelock import FileLock, Timeout

from forewarn.errors import InputError
from forewarn.flows.pipeline import open_pipeline
from forewarn.study import paths
from forewarn.study.stamps import refresh_stamps
from forewarn.study.store import Workspace
from forewarn.study.versions import History


@dataclass(frozen=True)
class Run:
    """A finished run. Only a full run, in a repository that `init` made, has a `version`."""

    version: str | None
    ran: list[str] = field(default_factory=list)


@contextmanager
def claimed(root: Path) -> Iterator[Workspace]:
    """The study, ready to plan, with no other run in it."""
    study = Workspace(root)
    (study.root / paths.LOCAL).mkdir(exist_ok=True)
    try:
        lock = FileLock(study.root / paths.RUN_LOCK).acquire(blocking=False)
    except Timeout:
        raise InputError(f"{root} is being run already. Wait for that run to end.") from None
    with lock:
        if not (study.root / study.settings.data.file).is_file():
            raise InputError(
                f"{root / study.settings.data.file} does not exist. Put the file back, or correct "
                "data.file in params.yaml."
            )
        refresh_stamps(study.root)
        yield study


def check_models(study: Workspace) -> None:
    from forewarn.models.registry import check_options

    check_options(study.settings.models)


def finish_if_current(root: Path, stages: Sequence[str]) -> Run | None:
    """Ends a run that has no stage to run, without Prefect. None if there is work to do."""
    with claimed(root) as study, open_pipeline(study.root) as pipeline:
        history = History(study.root)
        current = pipeline.is_current(pipeline.plan(stages))
        # Checking imports scikit-learn, so settings that a run has accepted are not checked again.
        if not current or not history.is_recorded(paths.PARAMS):
            check_models(study)
        if not current:
            return None
        pipeline.pin_raw_data()
        return Run(history.record(list(stages)))
