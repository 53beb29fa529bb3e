from forewarn.study import paths
from forewarn.study.store import Workspace
from forewarn.tasks.halves import NOTHING, read_halves


def run(study: Workspace) -> None:
    settings = study.settings
    if not settings.drivers.enabled:
        return study.write(paths.REGRESSION, NOTHING)

    from forewarn.drivers.halves import OUTCOME
    from forewarn.drivers.tuning import FEWEST_STUDENTS, tune, with_test_errors

    halves = read_halves(study)
    if len(halves.ranking) < FEWEST_STUDENTS or halves.ranking[OUTCOME].nunique() < 2:
        return study.write(paths.REGRESSION, NOTHING)
    ranking, train, test = (
        (table[study.schema.columns.predictors], table[OUTCOME].to_numpy())
        for table in (halves.ranking, halves.train, halves.test)
    )
    regression = tune(*ranking, settings.drivers.tuning, settings.seed)
    regression = with_test_errors(regression, train, test, settings.seed)
    return study.write_record(paths.REGRESSION, regression)
