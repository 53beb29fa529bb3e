from forewarn.report.finding_tables import finding_tables
from forewarn.report.findings import gather
from forewarn.report.tables import dictionary, list_tables, values_table
from forewarn.study import paths
from forewarn.study.store import Workspace
from forewarn.tables.write import to_bytes
from forewarn.watchlist.drift import Drift
from forewarn.watchlist.sheet import CHECKPOINT


def run(study: Workspace) -> None:
    listing = study.table(paths.SCORED)
    activity = study.table(paths.ACTIVITY) if study.has(paths.ACTIVITY) else None
    scored = [
        (study.table(paths.scored_students(name)), study.model(paths.final(name)).schema)
        for name in sorted(set(listing[CHECKPOINT]))
    ]
    tables = [
        *list_tables(listing, activity, study.record(paths.DRIFT, list[Drift])),
        values_table(scored, study.settings.wording),
        *finding_tables(gather(study)),
    ]
    for table in [*tables, dictionary(tables)]:
        path = paths.TABLES / f"{table.name}.csv"
        study.write(path, to_bytes(table.frame(), path))
