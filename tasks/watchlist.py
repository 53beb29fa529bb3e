from functools import cache

from forewarn.study import paths
from forewarn.study.store import Workspace
from forewarn.tables.write import to_bytes
from forewarn.watchlist.final import FinalModel
from forewarn.watchlist.merge import merge_lists
from forewarn.watchlist.sheet import list_sheet


def run(study: Workspace) -> None:
    settings, current = study.settings, study.table(paths.CURRENT)
    main = settings.checkpoints.main

    @cache
    def final(checkpoint: str) -> FinalModel:
        return study.model(paths.final(checkpoint))

    def named(day: int) -> str:
        return paths.MAIN if day == main else str(day)

    running, tables = None, {paths.MAIN: current}
    if main is not None:
        from forewarn.lms.store import scan_records
        from forewarn.watchlist.weekly import Running

        records = scan_records(study.root / paths.CURRENT.parent)
        running = Running(records, current, settings.columns, study.scoring_date, main)
        by_day = running.tables(lambda day: final(named(day)))
        tables = {named(day): table for day, table in by_day.items()} or {paths.MAIN: current[:0]}
        study.write_table(paths.ACTIVITY, running.activity())

    lists, drift = {}, []
    for name, table in tables.items():
        lists[name] = final(name).watchlist(table, settings.list, settings.wording)
        drift += final(name).drift(table, lists[name]["risk"], name) if len(table) else []
        study.write_table(paths.scored_students(name), table)
    listing = merge_lists(lists, settings.list)
    listing = running.dated(listing) if running else listing
    study.write_table(paths.SCORED, listing)
    study.write_record(paths.DRIFT, drift)
    for path in (paths.WATCHLIST, paths.WATCHLIST_XLSX):
        study.write(path, to_bytes(list_sheet(listing, settings.columns), path))
