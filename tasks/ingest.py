from forewarn.study import paths
from forewarn.study.store import Workspace
from forewarn.tables.cohort import load_cohort


def run(study: Workspace) -> None:
    cohort = load_cohort(study.root / study.settings.data.file, study.settings)
    study.write_table(paths.PAST, cohort.past)
    study.write_table(paths.CURRENT, cohort.current)
    study.write_record(paths.COHORT, cohort.summary)
