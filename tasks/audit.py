from forewarn.compare.champion import Choice
from forewarn.models.registry import safeguards
from forewarn.study import paths
from forewarn.study.predictions import calibrated_predictions
from forewarn.study.store import Workspace
from forewarn.watchlist.trial import try_list


def run(study: Workspace) -> None:
    settings = study.settings
    choice = study.record(paths.CHOICE, Choice)
    audit = try_list(
        calibrated_predictions(study, choice),
        choice.champion,
        choice.best_readable,
        safeguards(settings.models),
        study.table(paths.TRAIN),
        study.table(paths.TEST),
        study.schema.columns,
        settings.list,
        settings.wording,
    )
    study.write_record(paths.AUDIT, audit)
