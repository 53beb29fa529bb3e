"""Columns that restate one another. Holding one fixed would hold the other fixed too."""

from collections.abc import Collection

import pandas as pd

from forewarn.explain.bins import is_number

COPY = 0.98
BUILT_ALIKE = 0.7
MOST_ROWS = 5000


class Twins:
    """Two of the user's columns are twins only if one all but copies the other, by Spearman's rho.

    Any looser, and a true cause would be dropped from its bystander's covariates. `built` features
    are counted from the same records, so they are twins sooner, and a count always goes with its
    percentile. No outcome is read.
    """

    def __init__(self, students: pd.DataFrame, built: Collection[str] = ()) -> None:
        numbers = students[[name for name, cells in students.items() if is_number(cells)]]
        self.built = built
        self.ranks = _varying(numbers[:MOST_ROWS].rank())
        # A mark is blank where work was missed, so its blanks restate the count of missed work.
        self.blanks = _varying(numbers[:MOST_ROWS].filter(items=list(built)).isna().astype(float))

    def of(self, column: str) -> list[str]:
        if column not in self.ranks:
            return []
        rho = self._rho(self.ranks, column)
        alike = rho >= COPY
        if column in self.built:
            closest = rho.combine(self._rho(self.blanks, column).reindex(rho.index).fillna(0), max)
            closest[~rho.index.isin(list(self.built))] = 0
            stems = rho.index.str.removesuffix("_percentile")
            alike |= stems.isin(stems[closest >= BUILT_ALIKE]) & rho.index.isin(list(self.built))
        return [name for name in rho.index[alike] if name != column]

    def _rho(self, others: pd.DataFrame, column: str) -> pd.Series:
        # Blanks count as middling, so that a few shared rows cannot make a twin.
        centred, own = (others - others.mean()).fillna(0), self.ranks[column]
        own = (own - own.mean()).fillna(0)
        return (own @ centred).abs() / ((centred**2).sum() * (own @ own)) ** 0.5


def _varying(table: pd.DataFrame) -> pd.DataFrame:
    return table.loc[:, table.nunique() > 1]
