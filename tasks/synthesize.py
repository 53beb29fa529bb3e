from forewarn.settings.synthesis import GeneratorName
from forewarn.study import paths
from forewarn.study.store import Workspace
from forewarn.synthesis.registry import make_generator
from forewarn.synthesis.sizes import rows_needed
from forewarn.tables.cohort import BAND
from forewarn.tasks.sides import read_side


def run(study: Workspace, name: GeneratorName) -> None:
    synthesis, train = study.settings.synthesis, read_side(study, paths.TRAIN)
    generator = make_generator(name, dict(getattr(synthesis, name)), study.settings.seed)
    generator.fit(train.students, train.bands)
    students, bands = generator.sample(rows_needed(synthesis.trees[name], len(train.bands)))
    study.write_table(paths.sample(name), students.assign(**{BAND: bands}))
