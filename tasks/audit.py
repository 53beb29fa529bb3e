from forewarn.compare.champion import Choice
from forewarn.models.registry import safeguards
from forewarn.study import paths
from forewarn.study.store import Workspace
from forewarn.tasks.sides import calibrated_predictions
from forewarn.watchlist.trial import try_list


def run(study: Workspace) -> None:
    at, settings = study.main, study.settings
    choice = study.record(at.choice, Choice)
    audit = try_list(
        calibrated_predictions(study, choice),
        choice.champion,
        choice.best_readable,
        safeguards(settings.models),
        study.table(at.train),
        study.table(at.test),
        settings.columns,
        settings.list,
    )
    study.write_record(paths.AUDIT, audit)
