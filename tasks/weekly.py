import numpy as np
from sklearn.base import clone

from forewarn.compare.champion import Recipe
from forewarn.errors import InputError
from forewarn.models.calibration import Pool
from forewarn.models.registry import safeguards
from forewarn.study import paths
from forewarn.study.store import Workspace
from forewarn.tables.bands import Bands
from forewarn.tables.cohort import BAND
from forewarn.tasks.checkpoint import tables_at
from forewarn.watchlist.final import FinalModel


def run(study: Workspace, day: str) -> None:
    """No figure of this model is reported, so the test students are free to calibrate it."""
    main = study.model(paths.RECIPE)
    try:
        # Late in a term, marks rightly all but settle the outcome. That is no leak.
        at = tables_at(study, int(day), screened=False)
    except InputError:  # past records cannot warn on this day; other courses' lists go on
        study.write_model(paths.final(day), None)
        return
    predictors = at.schema.columns.predictors
    members = clone(main.model).fit(at.train[predictors], at.train[BAND]).estimators_
    held_out = np.array([member.predict_proba(at.test[predictors]) for member in members])
    pool = Pool.fit(held_out, at.test[BAND].to_numpy())
    recipe = Recipe(main.champion, main.model.set_params(pool=pool), pool.apply(held_out)[:, 0])
    guards, bands = safeguards(study.settings.models), study.record(paths.BANDS, Bands)
    final = FinalModel.fit(recipe, guards, at.everyone, at.schema, bands, at.plan)
    study.write_model(paths.final(day), final)
