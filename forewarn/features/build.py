"""The table of features that models learn from and score."""

import pandas as pd

from forewarn.features.catalogue import measure
from forewarn.features.plan import FeaturePlan
from forewarn.features.snapshot import snapshots_on
from forewarn.lms.model import KEY, Records


def features_at(records: Records, plan: FeaturePlan) -> pd.DataFrame:
    """The key and the plan's columns for each enrolment active on the plan's day, sorted by key."""
    snapshots = snapshots_on(records, plan.day, plan.mark_delay)
    features = measure(snapshots, plan.kinds, plan.items).select(*KEY, *plan.names)
    return features.to_pandas().astype(dict.fromkeys(KEY, "str"))
