from forewarn.study import paths
from forewarn.study.store import Workspace
from forewarn.tables.check_report import Check, CheckReport
from forewarn.tables.checks import run_checks
from forewarn.tables.cohort import CohortSummary


def run(study: Workspace) -> None:
    settings = study.settings
    of_reading = _check_records(study) if settings.lms.system else _skipped_rows(study)
    past, current = study.table(paths.PAST), study.table(paths.CURRENT)
    of_students = run_checks(past, current, settings, settings.checks).checks
    study.write_record(paths.CHECKS, CheckReport(checks=of_reading + of_students))


def _skipped_rows(study: Workspace) -> list[Check]:
    notes = study.record(paths.COHORT, CohortSummary).notes
    return [Check(name="The file was read", passed=True, severity="warn", detail=n) for n in notes]


def _check_records(study: Workspace) -> list[Check]:
    import polars as pl

    from forewarn.lms.checks import check_records
    from forewarn.lms.model import SCHEMAS, Records
    from forewarn.lms.store import scan_records
    from forewarn.lms.summary import ReadSummary

    parts = [
        scan_records(study.root / side.parent).tables() for side in (paths.PAST, paths.CURRENT)
    ]
    records = Records(**{name: pl.concat(part[name] for part in parts) for name in SCHEMAS})
    summary = study.record(paths.READING, ReadSummary)
    counts = " ".join(summary.sentences()) or "Nothing was left out."
    read = Check(name="The exports were read", passed=True, severity="warn", detail=counts)
    return [read, *check_records(records, summary)]
