import pandas as pd

from forewarn.study import paths
from forewarn.study.store import Workspace
from forewarn.tables.schema import Schema
from forewarn.watchlist.unvalidated import UnvalidatedModel


def run(study: Workspace, checkpoint: str) -> None:
    settings, students = study.settings, study.table(paths.CURRENT)
    schema, plan = Schema(columns=settings.columns), None
    if settings.checkpoints.main is not None:
        day = settings.checkpoints.main if checkpoint == paths.MAIN else int(checkpoint)
        students, schema, plan = _with_features(study, students, day)
    model = UnvalidatedModel.fit(rules_alone(study, schema), students, schema, plan)
    study.write_model(paths.final(checkpoint), model)


def _with_features(
    study: Workspace, students: pd.DataFrame, day: int
) -> tuple[pd.DataFrame, Schema, str]:
    from forewarn.features.checkpoints import logged_until, schema_for, with_features
    from forewarn.features.plan import plan_features
    from forewarn.lms.store import scan_records

    settings = study.settings
    records = scan_records(study.root / paths.CURRENT.parent)
    # A class that has not reached the day would look silent, and would stretch every scale.
    records = logged_until(records, day - settings.lms.stale_days)
    marks = settings.checkpoints
    plan = plan_features(records, day, marks.mark_delay, marks.raw_marks)
    students = with_features(students, records, plan, settings.columns)
    return students, schema_for(plan, settings.columns), plan.model_dump_json()
