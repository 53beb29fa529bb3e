from forewarn.compare.champion import Choice
from forewarn.compare.comparison import compare_models
from forewarn.models.base import band_shares
from forewarn.study import paths
from forewarn.study.metrics import Headline, Metrics, Students
from forewarn.study.store import Workspace
from forewarn.tables.bands import Bands
from forewarn.tasks.sides import calibrated_predictions, read_predictions, read_side


def run(study: Workspace) -> None:
    at, settings = study.main, study.settings
    train, test = read_side(study, at.train), read_side(study, at.test)
    choice = study.record(at.choice, Choice)
    predictions = calibrated_predictions(study, choice)
    for name, generator in settings.challengers.items():
        predictions[name] = read_predictions(study, paths.challenger(at, generator, name).test)
    control = settings.compare.control
    comparison = compare_models(
        test.bands,
        predictions,
        training_shares=band_shares(train.bands),
        control=control if control in predictions else choice.champion,
        alpha=settings.compare.alpha,
        resamples=settings.compare.resamples,
        seed=settings.seed,
    )
    study.write_record(paths.COMPARISON, comparison)
    metrics = Metrics(
        champion=choice.champion,
        at_risk=study.record(paths.BANDS, Bands).sentence,
        students=Students(train=len(train.bands), test=len(test.bands)),
        models={name: Headline.of(scores) for name, scores in comparison.scores.items()},
        majority=Headline.of(comparison.baseline),
    )
    study.write_record(paths.METRICS, metrics)
