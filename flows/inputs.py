"""The small files through which the outside world reaches the stages.

Stages never read the clock, a database or the installed code's version, or DVC could not tell
when to rerun them. These are written down before each run, and only when they differ.
"""

from datetime import date, timedelta

from forewarn import TEMPLATE
from forewarn.errors import InputError
from forewarn.study import paths
from forewarn.study.stamps import stamps
from forewarn.study.store import Workspace

LONGEST_TERM = timedelta(days=400)


def reads_a_database(study: Workspace) -> bool:
    return any(source.url_env for source in study.settings.lms.mapping.values())


def snapshot_databases(study: Workspace) -> None:
    from forewarn.lms.sql import snapshot_sql

    snapshot_sql(study.settings.lms, study.root / study.settings.data.file)


def refresh_inputs(study: Workspace, as_of: date | None) -> None:
    settings = study.settings
    if not (study.root / settings.data.file).exists():
        raise InputError(
            f"{study.root / settings.data.file} does not exist. Put it back, or correct data.file "
            "in params.yaml."
        )
    if as_of and not settings.lms.system:
        raise InputError("--as-of needs dated records, and this study is of a plain table.")
    study.replace(paths.STAMPS, stamps())
    today = (TEMPLATE / paths.TODAY).read_text().partition("today:")[0]
    scored_on, days = _scoring(study, as_of)
    day = f'"{scored_on}"' if scored_on else "null"
    study.replace(paths.TODAY, f"{today}today:\n  date: {day}\n  days: {days}\n".encode())


def _scoring(study: Workspace, as_of: date | None) -> tuple[date | None, list[int]]:
    """The scoring date, and the weekly checkpoints that it needs besides the main one.

    With no course running or yet to start there is no date, so tomorrow's run has nothing to do.
    """
    settings, today = study.settings, as_of or date.today()
    starts = [period.start for _, period in settings.lms.starts()]
    main = settings.checkpoints.main
    if main is None or not any(today <= start + LONGEST_TERM for start in starts):
        return as_of, []

    from forewarn.features.checkpoints import checkpoints_reached
    from forewarn.lms.cohort import divide
    from forewarn.lms.read import read_records

    try:
        records, _ = read_records(study.root / settings.data.file, settings, settings.lms)
        current = divide(records, settings, settings.lms, today, main).current
    except InputError:  # the ingest stage will raise it again, where Prefect records it
        return today, []
    reached = checkpoints_reached(current, today, main)
    days = sorted(set(reached["checkpoint"].drop_nulls()) - {main})
    return today if len(reached) or max(starts) > today else as_of, days
