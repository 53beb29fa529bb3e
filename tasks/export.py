from forewarn.report.finding_tables import finding_tables
from forewarn.report.findings import gather
from forewarn.report.tables import dictionary, list_tables
from forewarn.study import paths
from forewarn.study.store import Workspace
from forewarn.tables.write import to_bytes
from forewarn.watchlist.drift import Drift


def run(study: Workspace) -> None:
    listing = study.table(paths.SCORED)
    activity = study.table(paths.ACTIVITY) if study.has(paths.ACTIVITY) else None
    tables = [
        *list_tables(listing, activity, study.record(paths.DRIFT, list[Drift])),
        *finding_tables(gather(study)),
    ]
    for table in [*tables, dictionary(tables)]:
        path = paths.TABLES / f"{table.name}.csv"
        study.write(path, to_bytes(table.frame(), path))
