from forewarn.study import paths
from forewarn.study.store import Workspace
from forewarn.tables.write import to_bytes
from forewarn.watchlist.final import FinalModel


def run(study: Workspace) -> None:
    final: FinalModel = study.model(study.main.final)
    current = study.table(paths.CURRENT)
    listing = final.watchlist(current, study.settings.list, study.settings.wording)
    for path in (paths.WATCHLIST, paths.WATCHLIST_XLSX):
        study.write(path, to_bytes(listing, path))
