from forewarn.study import paths
from forewarn.study.store import Workspace
from forewarn.tables.bands import Bands
from forewarn.tables.leaks import refuse_leaks


def run(study: Workspace, checkpoint: str) -> None:
    at, settings = paths.checkpoint(checkpoint), study.settings
    past, split = study.table(paths.BANDED), study.table(paths.SPLIT)
    side = split.pop("side")
    train = past.join(split.add_prefix("@"))[side == "train"].reset_index(drop=True)
    bands = study.record(paths.BANDS, Bands)
    allowed = refuse_leaks(train, settings.columns, bands, settings.checks.allow)
    study.write_table(at.train, train)
    study.write_table(at.test, past[side == "test"])
    study.write_record(at.leaks, allowed)
