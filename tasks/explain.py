from forewarn.explain.overview import explain_model
from forewarn.privacy import SMALLEST_GROUP
from forewarn.study import paths
from forewarn.study.store import Workspace
from forewarn.tables.cohort import STUDENT
from forewarn.tasks.sides import read_side
from forewarn.watchlist.reasoner import Reasoner


def run(study: Workspace) -> None:
    settings = study.settings
    train, test = read_side(study, paths.TRAIN), read_side(study, paths.TEST)
    model = study.model(paths.EVALUATED)
    reasoner = Reasoner(model, train.students, train.bands, study.schema)
    overview, details = explain_model(
        model,
        train.students,
        test.students,
        test.bands,
        sample=settings.explain.sample,
        seed=settings.seed,
        attributions={"reasons": reasoner.effects},
        among=reasoner.tried,
    )
    study.write_record(paths.EXPLANATIONS, overview)
    # With too few test students to show, training students are explained.
    explained = test if len(test.bands) >= SMALLEST_GROUP else train
    for name, table in vars(details).items():
        keyed = table.assign(**{STUDENT: explained.table[STUDENT].to_numpy()[table.index]})
        study.write_table(paths.STUDENT_EXPLANATIONS / f"{name}.parquet", keyed)
