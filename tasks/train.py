from collections.abc import Sequence

from forewarn.compare.training import train_candidate
from forewarn.models.base import StudentClassifier
from forewarn.models.registry import variants
from forewarn.study import paths
from forewarn.study.predictions import write_predictions
from forewarn.study.store import Workspace
from forewarn.tasks.sides import read_side


def run(study: Workspace, name: str) -> None:
    tried = variants(name, study.settings.models, study.settings.seed)
    # The champion's recipe is refitted for other weeks, which may lack some built features.
    for model in tried:
        keys = [key for key in model.get_params() if key.endswith("optional")]
        model.set_params(**dict.fromkeys(keys, tuple(study.schema.names)))
    train_and_write(study, name, tried)


def train_and_write(study: Workspace, name: str, tried: Sequence[StudentClassifier]) -> None:
    """Leaves each of `tried` fitted on the training students."""
    train, files = read_side(study, paths.TRAIN), paths.candidate(name)
    candidate = train_candidate(tried, train.students, train.bands, train.folds)
    study.write_model(files.model, candidate.model)
    study.write_record(files.training, candidate.training)
    write_predictions(study, files.out_of_fold, candidate.out_of_fold)
    test = read_side(study, paths.TEST)
    write_predictions(study, files.test, candidate.model.predict_proba(test.students))
