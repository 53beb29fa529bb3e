import pandas as pd

from forewarn.knowledge.conditions import check_categories
from forewarn.knowledge.parse import parse_rules, read_rules
from forewarn.knowledge.starter import lms_features
from forewarn.knowledge.untrained import RulesAlone
from forewarn.study import paths
from forewarn.study.store import Workspace
from forewarn.tables.schema import Schema
from forewarn.watchlist.unvalidated import UnvalidatedModel


def run(study: Workspace, checkpoint: str) -> None:
    settings, students = study.settings, study.table(paths.CURRENT)
    schema, plan = Schema(columns=settings.columns), None
    features: tuple[str, ...] = ()
    if settings.checkpoints.main is not None:
        day = settings.checkpoints.main if checkpoint == paths.MAIN else int(checkpoint)
        students, schema, plan = _at_day(study, students, day, settings.checkpoints.main)
        features = lms_features(plan)
    rules = read_rules(study.read(paths.RULES))
    if len(students):
        withheld = settings.columns.having("protected", "personal")
        written = parse_rules(rules)
        written.check(schema.columns.predictors, features, withheld)
        check_categories(written, students[schema.columns.predictors])
    model = UnvalidatedModel.fit(RulesAlone(rules, features), students, schema, plan)
    study.write_model(paths.final(checkpoint), model)


def _at_day(
    study: Workspace, students: pd.DataFrame, day: int, main: int
) -> tuple[pd.DataFrame, Schema, str | None]:
    """The classes now at checkpoint `day`, with their features. Younger ones would look silent."""
    from forewarn.features.checkpoints import (
        checkpoints_reached,
        in_classes,
        of_students,
        schema_for,
        with_features,
    )
    from forewarn.features.plan import plan_features
    from forewarn.lms.store import scan_records

    columns, marks = study.settings.columns, study.settings.checkpoints
    records = scan_records(study.root / paths.CURRENT.parent)
    classes = checkpoints_reached(records, study.scoring_date, main).filter(checkpoint=day)
    students = in_classes(students, classes, columns)
    if students.empty:
        return students, Schema(columns=columns), None
    records = of_students(records, students, columns)
    plan = plan_features(records, day, marks.mark_delay, marks.raw_marks)
    students = with_features(students, records, plan, columns)
    return students, schema_for(plan, columns), plan.model_dump_json()
