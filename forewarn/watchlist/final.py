"""The model in use: all that is needed to turn students into a list."""

from dataclasses import dataclass
from functools import partial
from typing import Self

import pandas as pd

from forewarn.models import BlendClassifier, SafeguardClassifier
from forewarn.settings.data import Columns
from forewarn.settings.watchlist import ListSettings, Wording
from forewarn.tables.bands import Bands
from forewarn.tables.cohort import BAND, STUDENT
from forewarn.watchlist.ranking import rank_students
from forewarn.watchlist.reasons import contributions, word_reasons
from forewarn.watchlist.second_look import concerns, second_look
from forewarn.watchlist.typical import Typical

LIST_COLUMNS = (
    *("risk", "rank", "band", "listed", "second_look", "reason_1", "reason_2", "reason_3"),
    *("safeguards", "similar_students"),
)


@dataclass(frozen=True)
class FinalModel:
    champion: str
    model: BlendClassifier
    safeguards: SafeguardClassifier
    typical: Typical
    columns: Columns
    bands: Bands

    @classmethod
    def fit(
        cls,
        champion: str,
        model: BlendClassifier,
        safeguards: SafeguardClassifier,
        past: pd.DataFrame,
        columns: Columns,
        bands: Bands,
    ) -> Self:
        students, codes = past[columns.predictors], past[BAND].to_numpy()
        return cls(
            champion,
            model.fit(students, codes),
            safeguards.fit(students, codes, ids_of(past, columns)),
            Typical(students, codes, columns.one("course")),
            columns,
            bands,
        )

    def watchlist(self, table: pd.DataFrame, reach: ListSettings, wording: Wording) -> pd.DataFrame:
        """One row for each student of `table`, the highest risk first."""
        table = table.reset_index(drop=True)
        listing = self._assess(table, reach, wording) if len(table) else None
        names = list(LIST_COLUMNS)
        if self.columns.one("course") and reach.per_course:
            names.append("course_rank")
        listing = pd.DataFrame(listing, columns=names).assign(at_risk_means=self.bands.sentence)

        def unclashed(name: str) -> str:
            return f"{name} (yours)" if name in listing else name

        identifier = self.columns.one("id")
        known_as = unclashed(identifier) if identifier and identifier in table else "row"
        listing.insert(0, known_as, table[STUDENT])
        for name in self.columns.having("course", "term"):
            if name in table:
                listing[unclashed(name)] = table[name]
        return listing.sort_values("rank", ignore_index=True)

    def _assess(self, table: pd.DataFrame, reach: ListSettings, wording: Wording) -> pd.DataFrame:
        students = table[self.columns.predictors]
        probabilities = self.model.predict_proba(students)
        rank = partial(rank_students, table=table, columns=self.columns, reach=reach)
        ranks = rank(probabilities[:, 0])
        opinions = self.safeguards.review(students, ids_of(table, self.columns))
        typical = self.typical.beside(students)
        parts = [
            ranks,
            second_look(
                opinions, concerns(opinions, rank), ranks["listed"].to_numpy(), self.bands.names
            ),
            word_reasons(contributions(self.model, students, typical), students, typical, wording),
        ]
        return pd.concat(parts, axis=1).assign(
            risk=probabilities[:, 0].round(6),
            band=[self.bands.names[band] for band in probabilities.argmax(axis=1)],
        )


def ids_of(table: pd.DataFrame, columns: Columns) -> pd.Series | None:
    """The students' ids. Row numbers are none: row 7 of two files is two people."""
    return table[STUDENT] if columns.one("id") in table else None
