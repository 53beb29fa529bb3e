from sklearn.base import clone
from sklearn.frozen import FrozenEstimator

from forewarn.compare.champion import choose_champion
from forewarn.models import BlendClassifier
from forewarn.study import paths
from forewarn.study.store import Workspace
from forewarn.tasks.sides import read_predictions, read_side


def run(study: Workspace, checkpoint: str) -> None:
    at, candidates = paths.checkpoint(checkpoint), study.settings.candidates
    train = read_side(study, at.train)
    files = {name: paths.candidate(at, name) for name in candidates.trained}
    out_of_fold = {
        name: read_predictions(study, file.out_of_fold).reshape(*train.folds.shape, -1)
        for name, file in files.items()
    }
    choice = choose_champion(
        out_of_fold, train.bands, train.folds, candidates.blended, study.settings.champion
    )
    study.write_record(at.choice, choice)

    standing = choice.standings[choice.champion]
    members = [study.model(files[name].model) for name in standing.members]
    evaluated = BlendClassifier([FrozenEstimator(member) for member in members], standing.pool)
    study.write_model(at.evaluated, evaluated.fit(train.students, train.bands))
    study.write_model(at.recipe, (choice.champion, BlendClassifier(clone(members), standing.pool)))
