from forewarn.study import paths
from forewarn.study.store import Workspace
from forewarn.tasks.checkpoint import tables_at


def run(study: Workspace) -> None:
    at = tables_at(study, study.settings.checkpoints.main)
    study.write_record(paths.SCHEMA, at.schema)
    study.write(paths.PLAN, (at.plan or "").encode())
    study.write_table(paths.ALL, at.everyone)
    study.write_table(paths.TRAIN, at.train)
    study.write_table(paths.TEST, at.test)
    study.write_record(paths.LEAKS, at.leaks)
