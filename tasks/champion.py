from sklearn.base import clone
from sklearn.frozen import FrozenEstimator

from forewarn.compare.champion import Recipe, choose_champion
from forewarn.models import BlendClassifier
from forewarn.study import paths
from forewarn.study.predictions import read_predictions
from forewarn.study.store import Workspace
from forewarn.tasks.sides import read_side


def run(study: Workspace) -> None:
    candidates = study.settings.candidates
    train = read_side(study, paths.TRAIN)
    files = {name: paths.candidate(name) for name in candidates.trained}
    out_of_fold = {
        name: read_predictions(study, file.out_of_fold).reshape(*train.folds.shape, -1)
        for name, file in files.items()
    }
    choice = choose_champion(
        out_of_fold, train.bands, train.folds, candidates.blended, study.settings.champion
    )
    study.write_record(paths.CHOICE, choice)

    standing = choice.standings[choice.champion]
    members = [study.model(files[name].model) for name in standing.members]
    evaluated = BlendClassifier([FrozenEstimator(member) for member in members], standing.pool)
    study.write_model(paths.EVALUATED, evaluated.fit(train.students, train.bands))
    unfitted = BlendClassifier(clone(members), standing.pool)
    risks = standing.calibrated(out_of_fold)[0, :, 0].copy()
    study.write_model(paths.RECIPE, Recipe(choice.champion, unfitted, risks))
