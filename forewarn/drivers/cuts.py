"""The treatments that the user has set in params.yaml."""

import pandas as pd

from forewarn.causal.treatment import Treatment, make_treatment
from forewarn.errors import InputError
from forewarn.settings.drivers import Causes


def set_treatments(students: pd.DataFrame, settings: Causes) -> dict[str, Treatment]:
    """Refuses a faulty cut, whether or not its column comes to be tested."""
    cuts = {name: cut for name, cut in settings.cuts.items() if name in students}
    try:
        return {name: make_treatment(students[name], cut) for name, cut in cuts.items()}
    except InputError as error:
        raise InputError(f"params.yaml: drivers.causes.cuts: {error}") from None
