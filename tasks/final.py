from forewarn.models.registry import safeguards
from forewarn.study import paths
from forewarn.study.store import Workspace
from forewarn.tables.bands import Bands
from forewarn.watchlist.final import FinalModel


def run(study: Workspace, checkpoint: str) -> None:
    at, settings = paths.checkpoint(checkpoint), study.settings
    champion, recipe = study.model(at.recipe)
    past, bands = study.table(paths.BANDED), study.record(paths.BANDS, Bands)
    guards = safeguards(settings.models)
    final = FinalModel.fit(champion, recipe, guards, past, settings.columns, bands)
    study.write_model(at.final, final)
