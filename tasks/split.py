from forewarn.study import paths
from forewarn.study.store import Workspace
from forewarn.tables.cohort import CohortSummary
from forewarn.tables.split import split_students


def run(study: Workspace) -> None:
    settings, cohort = study.settings, study.record(paths.COHORT, CohortSummary)
    sides, summary = split_students(
        study.table(paths.BANDED), settings.columns, settings.split, cohort, settings.seed
    )
    study.write_table(paths.SPLIT, sides)
    study.write_record(paths.SPLIT_SUMMARY, summary)
