from forewarn.study import paths
from forewarn.study.store import Workspace
from forewarn.tasks.halves import NOTHING, read_halves


def run(study: Workspace) -> None:
    if study.read(paths.REGRESSION) == NOTHING:
        return study.write(paths.FACTORS, NOTHING)

    from forewarn.drivers.halves import OUTCOME
    from forewarn.drivers.ranking import rank_factors
    from forewarn.drivers.records import Regression
    from forewarn.drivers.regressor import ScoreRegressor

    settings, schema = study.settings, study.schema
    best, half = study.record(paths.REGRESSION, Regression).best, read_halves(study).ranking
    ranking = rank_factors(
        ScoreRegressor(best.family, best.options, settings.seed),
        half[schema.columns.predictors],
        half[OUTCOME].to_numpy(),
        settings.drivers.ranking,
        built=schema.names,
        passed_over=schema.columns.having("course"),
        seed=settings.seed,
    )
    return study.write_record(paths.FACTORS, ranking)
