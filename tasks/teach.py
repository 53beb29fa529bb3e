import pandas as pd

from forewarn.knowledge.conditions import check_categories
from forewarn.knowledge.parse import parse_rules, read_rules
from forewarn.knowledge.rules import RuleSet
from forewarn.lessons.overview import lessons_of
from forewarn.models.registry import variants
from forewarn.study import paths
from forewarn.study.store import Workspace
from forewarn.tasks.sides import read_side
from forewarn.tasks.train import train_and_write


def run(study: Workspace, name: str) -> None:
    settings, columns = study.settings, study.schema.columns
    text = read_rules(study.read(paths.RULES))
    rules = parse_rules(text)
    # The champion's recipe is refitted for other weeks, whose features differ from these.
    optional = _features(study, rules) if study.plan else ()
    train, test = read_side(study, paths.TRAIN), read_side(study, paths.TEST)
    rules.check(columns.predictors, optional, columns.having("protected", "personal"))
    check_categories(rules, pd.concat([train.students, test.students]))

    (model,) = variants(name, settings.models, settings.seed)
    # With the band named, rules that the data contradicts get a verdict and not a refusal.
    train_and_write(study, name, [model.set_params(rules=text, optional=optional, at_risk=0)])
    study.write_record(paths.LESSONS, lessons_of(model, train.students, train.bands, test.students))


def _features(study: Workspace, rules: RuleSet) -> tuple[str, ...]:
    from forewarn.knowledge.features import features_for
    from forewarn.lms.store import scan_records

    return features_for(rules, scan_records(study.root / paths.PAST.parent), finished=True)
