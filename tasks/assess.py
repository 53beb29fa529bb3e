from forewarn.study import paths
from forewarn.study.store import Workspace
from forewarn.synthesis.quality import score_sample
from forewarn.tasks.sides import read_side


def run(study: Workspace, generator: str) -> None:
    train, test = read_side(study, paths.TRAIN), read_side(study, paths.TEST)
    synthetic = read_side(study, paths.sample(generator))
    scores = score_sample(
        train.students,
        train.bands,
        test.students,
        synthetic.students,
        synthetic.bands,
        seed=study.settings.seed,
    )
    study.write_record(paths.sample_scores(generator), scores)
