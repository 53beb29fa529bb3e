"""What each column adds to a student's risk, as the list counts it."""

from typing import Any

import numpy as np
import pandas as pd

from forewarn.rows import content_order
from forewarn.settings.watchlist import Wording
from forewarn.tables.schema import Schema
from forewarn.watchlist.reasons import MOST_COLUMNS, contributions, telling_columns, word_reasons
from forewarn.watchlist.typical import Typical

SCREENED = 100
"""Past students on whom a wide table's columns are tried as reasons."""
COMPARED = 2000
"""Past students on whom built features are correlated."""
ALIKE = 0.5
"""The mean rank correlation from which built features count as one."""


class Reasoner:
    """Learns from `past` students the yardstick, the columns to try, and which of them are twins.

    A platform's records give dozens of features of activity, each with a sliver of its effect. One
    by one they would all lose to a lone column, such as a student's earlier education.
    """

    def __init__(self, model: Any, past: pd.DataFrame, bands: np.ndarray, schema: Schema) -> None:
        self.model = model
        self.typical = Typical(past, bands, schema.columns.one("course"))
        drawn = past.iloc[content_order(past, bands)[:COMPARED]]
        self.tried = list(past.columns)
        if len(self.tried) > MOST_COLUMNS:
            few = drawn[:SCREENED]
            self.tried = telling_columns(model, few, self.typical.beside(few))
        self.twins = twins(drawn[list(schema.names)])

    def effects(self, students: pd.DataFrame) -> pd.DataFrame:
        """In log-odds, shaped like `students`."""
        added = contributions(self.model, students, self.typical.beside(students), self.tried)
        return pooled(added, self.twins)

    def reasons(self, students: pd.DataFrame, wording: Wording) -> pd.DataFrame:
        """In words. Places that the pooled effects leave free go to the other twins."""
        typical = self.typical.beside(students)
        own = contributions(self.model, students, typical, self.tried)
        # A count and its percentile would say one thing twice.
        pairs = [[name, f"{name}_percentile"] for group in self.twins for name in group]
        spare = pooled(own, [pair for pair in pairs if pair[1] in own])
        return word_reasons(pooled(own, self.twins), students, typical, wording, spare)


def twins(features: pd.DataFrame) -> list[list[str]]:
    """Groups of columns that measure much the same thing, by average linkage."""
    if features.shape[1] < 2:
        return []
    from scipy.cluster.hierarchy import fcluster, linkage

    apart = 1 - features.rank().corr().abs().fillna(0).clip(upper=1).to_numpy()
    tree = linkage(apart[np.triu_indices(len(apart), 1)], "average")
    groups = features.columns.groupby(fcluster(tree, 1 - ALIKE, "distance"))
    return [list(names) for names in groups.values() if len(names) > 1]


def pooled(added: pd.DataFrame, groups: list[list[str]]) -> pd.DataFrame:
    """Each group's whole effect goes to the member that pushes furthest that way."""
    added = added.copy()
    for names in groups:
        own = added[names].to_numpy()
        total = own.sum(axis=1, keepdims=True)
        leader = (own * total).argmax(axis=1, keepdims=True)
        added[names] = np.where(np.arange(len(names)) == leader, total, 0)
    return added
