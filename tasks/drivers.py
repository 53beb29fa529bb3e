from typing import TYPE_CHECKING

from forewarn.drivers.sheet import verdict_table
from forewarn.study import paths
from forewarn.study.store import Workspace
from forewarn.tables.write import to_bytes
from forewarn.tasks.halves import NOTHING, read_halves

if TYPE_CHECKING:
    from forewarn.drivers.records import DriverStudy


def run(study: Workspace) -> None:
    found = _study_drivers(study) if study.settings.drivers.enabled else None
    study.write_record(paths.DRIVERS, found)
    study.write(paths.DRIVERS_CSV, to_bytes(verdict_table(found), paths.DRIVERS_CSV))


def _study_drivers(study: Workspace) -> DriverStudy:
    from forewarn.drivers.ranking import group_shares
    from forewarn.drivers.records import DriverStudy, FactorRanking, Regression
    from forewarn.drivers.verdicts import judge_factors

    settings, seed = study.settings.drivers, study.settings.seed
    regression = ranking = None
    if study.read(paths.REGRESSION) != NOTHING:
        regression = study.record(paths.REGRESSION, Regression)
        ranking = study.record(paths.FACTORS, FactorRanking)
    halves, top = read_halves(study), ranking.top if ranking else None
    return DriverStudy(
        target=halves.target,
        regression=regression,
        ranking=ranking,
        groups=group_shares(ranking, settings.groups) if ranking else {},
        causes=judge_factors(halves, top, study.schema, settings.causes, seed),
    )
