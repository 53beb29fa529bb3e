from forewarn.errors import InputError
from forewarn.settings.drivers import Drivers, adjustable
from forewarn.study import paths
from forewarn.study.store import Workspace
from forewarn.tasks.checkpoint import Checkpoint, tables_at


def run(study: Workspace) -> None:
    at = tables_at(study, study.settings.checkpoints.main)
    _check_drivers(study.settings.drivers, at)
    study.write_record(paths.SCHEMA, at.schema)
    study.write(paths.PLAN, (at.plan or "null").encode())
    study.write_table(paths.ALL, at.everyone)
    study.write_table(paths.TRAIN, at.train)
    study.write_table(paths.TEST, at.test)
    study.write_record(paths.LEAKS, at.leaks)


def _check_drivers(drivers: Drivers, at: Checkpoint) -> None:
    """Categories and built features are first known here, and every model waits for this stage."""
    if fault := drivers.fault(at.schema.columns):
        raise InputError(f"params.yaml: {fault}")
    if drivers.enabled and drivers.causes.cuts:
        from forewarn.drivers.cuts import set_treatments

        set_treatments(at.everyone[adjustable(at.schema.columns)], drivers.causes)
