from forewarn.study import paths
from forewarn.study.store import Workspace
from forewarn.tables.bands import discretise
from forewarn.tables.cohort import BAND


def run(study: Workspace) -> None:
    past = study.table(paths.PAST)
    codes, bands = discretise(past, study.settings)
    study.write_table(paths.BANDED, past.assign(**{BAND: codes}))
    study.write_record(paths.BANDS, bands)
