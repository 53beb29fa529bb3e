from forewarn.study import paths
from forewarn.study.store import Workspace
from forewarn.tables.checks import run_checks


def run(study: Workspace) -> None:
    past, current = study.table(paths.PAST), study.table(paths.CURRENT)
    study.write_record(
        paths.CHECKS, run_checks(past, current, study.settings, study.settings.checks)
    )
