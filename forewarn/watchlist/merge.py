"""One list from those of classes that stand at different checkpoints."""

from collections.abc import Mapping

import pandas as pd

from forewarn.settings.watchlist import ListSettings
from forewarn.watchlist.sheet import CHECKPOINT
from forewarn.watchlist.unvalidated import may_be_listed


def merge_lists(lists: Mapping[str, pd.DataFrame], reach: ListSettings) -> pd.DataFrame:
    """One ranking from the lists of several checkpoints. Risks are calibrated, so they compare."""
    parts = [listing.assign(**{CHECKPOINT: name}) for name, listing in lists.items()]
    merged = pd.concat(parts).sort_values("risk", ascending=False, kind="stable", ignore_index=True)
    merged["rank"] = merged.index + 1
    if len(parts) > 1 and not reach.per_course:
        merged["listed"] = (merged["rank"] <= reach.places(len(merged))) & may_be_listed(merged)
        merged["second_look"] &= ~merged["listed"]
        merged["safeguards"] = merged["safeguards"].where(merged["second_look"], "")
    return merged
