from forewarn.compare.metrics import score_model
from forewarn.errors import InputError
from forewarn.study import paths
from forewarn.study.store import Workspace
from forewarn.tables.cohort import BAND
from forewarn.tasks.checkpoint import tables_at
from forewarn.watchlist.horizon import Horizon
from forewarn.watchlist.ranking import rank_students


def run(study: Workspace, typed: str) -> None:
    day, settings = int(typed), study.settings
    try:
        at = tables_at(study, day)
    except InputError as refusal:  # a point missing from a chart need not hold up the list
        study.write_record(paths.horizon(day), Horizon(day=day, why_not=str(refusal)))
        return
    columns, bands = at.schema.columns, at.test[BAND].to_numpy()
    model = study.model(paths.RECIPE).model.fit(at.train[columns.predictors], at.train[BAND])
    probabilities = model.predict_proba(at.test[columns.predictors])
    listed = rank_students(probabilities[:, 0], at.test, columns, settings.list)["listed"]
    horizon = Horizon(
        day=day,
        students=len(bands),
        at_risk=(bands == 0).sum(),
        auc=score_model(bands, probabilities, seed=settings.seed).auc,
        caught=(bands[listed] == 0).sum(),
    )
    study.write_record(paths.horizon(day), horizon)
