"""The students of the drivers study, which its three stages share."""

from typing import TYPE_CHECKING

from forewarn.study import paths
from forewarn.study.store import Workspace

if TYPE_CHECKING:
    from forewarn.drivers.halves import Halves

NOTHING = b"null\n"
"""What a stage records when drivers are off, or there are too few students."""


def read_halves(study: Workspace) -> Halves:
    from forewarn.drivers.halves import halve

    train, test, settings = study.table(paths.TRAIN), study.table(paths.TEST), study.settings
    return halve(train, test, study.schema.columns, settings.drivers.outcome, settings.seed)
