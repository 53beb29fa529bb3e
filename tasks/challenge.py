from forewarn.models.registry import variants
from forewarn.settings.synthesis import GeneratorName
from forewarn.study import paths
from forewarn.study.predictions import write_predictions
from forewarn.study.store import Workspace
from forewarn.synthesis.sizes import pick_rows
from forewarn.tasks.sides import read_side


def run(study: Workspace, generator: GeneratorName) -> None:
    settings = study.settings
    synthetic, test = read_side(study, paths.sample(generator)), read_side(study, paths.TEST)
    n_real = len(study.table(paths.TRAIN))
    for size in settings.synthesis.trees[generator]:
        rows = pick_rows(synthetic.bands, n_real, size)
        [tree] = variants("dt", settings.models, settings.seed)
        tree.fit(synthetic.students.iloc[rows], synthetic.bands[rows])
        path = paths.challenger_predictions(generator, f"{generator}_{size}")
        write_predictions(study, path, tree.predict_proba(test.students))
