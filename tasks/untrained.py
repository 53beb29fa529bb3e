import pandas as pd

from forewarn.knowledge.conditions import check_categories
from forewarn.knowledge.parse import read_rules, some_rules
from forewarn.knowledge.rules import RuleSet
from forewarn.knowledge.untrained import NoUsableRuleError, RulesAlone
from forewarn.study import paths
from forewarn.study.store import Workspace
from forewarn.tables.schema import Schema
from forewarn.text import fold
from forewarn.watchlist.unvalidated import UnvalidatedModel


def run(study: Workspace, checkpoint: str) -> None:
    settings, students = study.settings, study.table(paths.CURRENT)
    columns, main = settings.columns, settings.checkpoints.main
    text = read_rules(study.read(paths.RULES))
    rules = some_rules(text, paths.RULES)
    features = () if main is None else _features(study, rules)
    # Checked on all classes: those of one week may be none, or lack a course that a rule names.
    rules.check(columns.predictors, features, columns.having("protected", "personal"))
    check_categories(rules, students[columns.predictors])

    schema, plan, too_early = Schema(columns=columns), None, False
    if main is not None:
        day = main if checkpoint == paths.MAIN else int(checkpoint)
        students, schema, plan = _at_day(study, students, rules, day, main)
        too_early = day < main
    try:
        model = UnvalidatedModel.fit(RulesAlone(text, features), students, schema, plan)
    except NoUsableRuleError:
        if not too_early:
            raise
        model = None  # these classes wait, and the others' lists go on
    study.write_model(paths.final(checkpoint), model)


def _features(study: Workspace, rules: RuleSet) -> tuple[str, ...]:
    from forewarn.knowledge.features import features_for
    from forewarn.lms.store import scan_records

    return features_for(rules, scan_records(study.root / paths.CURRENT.parent), finished=False)


def _at_day(
    study: Workspace, students: pd.DataFrame, rules: RuleSet, day: int, main: int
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

    columns = study.settings.columns
    records = scan_records(study.root / paths.CURRENT.parent)
    classes = checkpoints_reached(records, study.scoring_date, main).filter(checkpoint=day)
    students = in_classes(students, classes, columns)
    if students.empty:
        return students, Schema(columns=columns), None
    records = of_students(records, students, columns)
    asked = {fold(test.name) for test in rules.tests}
    plan = plan_features(records, day, study.settings.checkpoints.mark_delay, asked=asked)
    students = with_features(students, records, plan, columns)
    return students, schema_for(plan, columns), plan.model_dump_json()
