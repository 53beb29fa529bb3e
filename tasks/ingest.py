from forewarn.study import paths
from forewarn.study.store import Workspace
from forewarn.tables.cohort import Cohort, load_cohort


def run(study: Workspace) -> None:
    settings = study.settings
    source = study.root / settings.data.file
    cohort = _from_records(study) if settings.lms.system else load_cohort(source, settings)
    study.write_table(paths.PAST, cohort.past)
    study.write_table(paths.CURRENT, cohort.current)
    study.write_record(paths.COHORT, cohort.summary)


def _from_records(study: Workspace) -> Cohort:
    from forewarn.lms.cohort import divide
    from forewarn.lms.read import read_records
    from forewarn.lms.store import write_records

    settings = study.settings
    records, summary = read_records(study.root / settings.data.file, settings, settings.lms)
    division = divide(
        records, settings, settings.lms, study.scoring_date, settings.checkpoints.main
    )
    write_records(division.past, study.root / paths.PAST.parent)
    write_records(division.current, study.root / paths.CURRENT.parent)
    study.write_record(paths.READING, summary)
    return division.cohort
