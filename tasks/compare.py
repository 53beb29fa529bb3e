from forewarn.compare.champion import Choice
from forewarn.compare.comparison import compare_models
from forewarn.models.base import band_shares
from forewarn.study import paths
from forewarn.study.metrics import Headline, Metrics, Students
from forewarn.study.predictions import compared_predictions
from forewarn.study.store import Workspace
from forewarn.tables.bands import Bands
from forewarn.tables.cohort import BAND


def run(study: Workspace) -> None:
    settings = study.settings
    train, test = (study.table(side)[BAND].to_numpy() for side in (paths.TRAIN, paths.TEST))
    choice = study.record(paths.CHOICE, Choice)
    predictions = compared_predictions(study)
    control = settings.compare.control
    comparison = compare_models(
        test,
        predictions,
        training_shares=band_shares(train),
        control=control if control in predictions else choice.champion,
        alpha=settings.compare.alpha,
        resamples=settings.compare.resamples,
        seed=settings.seed,
    )
    study.write_record(paths.COMPARISON, comparison)
    metrics = Metrics(
        champion=choice.champion,
        at_risk=study.record(paths.BANDS, Bands).sentence,
        students=Students(train=len(train), test=len(test)),
        models={name: Headline.of(scores) for name, scores in comparison.scores.items()},
        majority=Headline.of(comparison.baseline),
    )
    study.write_record(paths.METRICS, metrics)
