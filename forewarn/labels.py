"""Which of a classifier's classes is the one at risk."""

from collections.abc import Hashable

import numpy as np
from numpy.typing import ArrayLike

from forewarn.errors import InputError


def position_at_risk(classes: ArrayLike, at_risk: Hashable | None, remedy: str) -> int:
    """The place of `at_risk` among `classes`. By default it is True, or else band 0.

    Words have no default, since the alphabet does not say which is the bad outcome.
    """
    labels = np.asarray(classes).tolist()
    if at_risk is None:
        at_risk = True if isinstance(labels[0], bool) else 0
    if at_risk not in labels:
        raise InputError(f"There is no class {at_risk!r} to be the one at risk. {remedy}")
    return labels.index(at_risk)
