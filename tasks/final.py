from forewarn.models.registry import safeguards
from forewarn.study import paths
from forewarn.study.store import Workspace
from forewarn.tables.bands import Bands
from forewarn.watchlist.final import FinalModel


def run(study: Workspace) -> None:
    final = FinalModel.fit(
        study.model(paths.RECIPE),
        safeguards(study.settings.models),
        study.table(paths.ALL),
        study.schema,
        study.record(paths.BANDS, Bands),
        study.plan,
    )
    study.write_model(paths.final(), final)
