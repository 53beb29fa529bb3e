from forewarn.models.registry import variants
from forewarn.study import paths
from forewarn.study.store import Workspace
from forewarn.synthesis.registry import GeneratorName
from forewarn.synthesis.sizes import pick_rows
from forewarn.tasks.sides import read_side, write_predictions


def run(study: Workspace, generator: GeneratorName) -> None:
    at, settings = study.main, study.settings
    synthetic, test = read_side(study, paths.sample(at, generator)), read_side(study, at.test)
    n_real = len(study.table(at.train))
    for size in settings.synthesis.trees[generator]:
        rows = pick_rows(synthetic.bands, n_real, size)
        [tree] = variants("dt", settings.models, settings.seed)
        tree.fit(synthetic.students.iloc[rows], synthetic.bands[rows])
        files = paths.challenger(at, generator, f"{generator}_{size}")
        write_predictions(study, files.test, tree.predict_proba(test.students))
