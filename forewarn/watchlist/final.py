"""The model in use: all that is needed to turn students into a list."""

from dataclasses import dataclass
from functools import partial
from typing import Self

import pandas as pd

from forewarn.compare.champion import Recipe
from forewarn.models import BlendClassifier, SafeguardClassifier
from forewarn.rows import content_order
from forewarn.settings.data import Columns
from forewarn.settings.watchlist import ListSettings, Wording
from forewarn.tables.bands import Bands
from forewarn.tables.cohort import BAND, STUDENT
from forewarn.tables.schema import Schema
from forewarn.watchlist.drift import RISK, Drift, Spread
from forewarn.watchlist.ranking import rank_students
from forewarn.watchlist.reasoner import Reasoner
from forewarn.watchlist.second_look import concerns, second_look
from forewarn.watchlist.sheet import as_list
from forewarn.watchlist.typical import Typical

DIGITS = 6
RESCORED = 2000
"""Past students whose risks the model in use gives, for the check of drift."""


@dataclass(frozen=True)
class FinalModel:
    champion: str
    model: BlendClassifier
    safeguards: SafeguardClassifier
    reasoner: Reasoner
    schema: Schema
    bands: Bands
    spreads: dict[str, Spread]
    risk_spreads: list[Spread]
    """Of past students' risks in cross-validation, and by this very model."""
    plan: str | None
    """The plan of its features as JSON, if they are built from a platform's records."""

    @classmethod
    def fit(
        cls,
        recipe: Recipe,
        safeguards: SafeguardClassifier,
        past: pd.DataFrame,
        schema: Schema,
        bands: Bands,
        plan: str | None = None,
    ) -> Self:
        columns = schema.columns
        students, codes = past[columns.predictors], past[BAND].to_numpy()
        # Percentiles spread alike in every class, but for ties, which would pass for drift.
        relative = [name for name in schema.names if name.endswith("_percentile")]
        model = recipe.model.fit(students, codes)
        rescored = students.iloc[content_order(students, codes)[:RESCORED]]
        risks = (recipe.held_out_risks, model.predict_proba(rescored)[:, 0].round(DIGITS))
        return cls(
            recipe.champion,
            model,
            safeguards.fit(students, codes, ids_of(past, columns)),
            Reasoner(model, students, codes, schema),
            schema,
            bands,
            {str(name): Spread(cells) for name, cells in students.items() if name not in relative},
            [Spread(pd.Series(risk)) for risk in risks],
            plan,
        )

    @property
    def typical(self) -> Typical:
        return self.reasoner.typical

    def watchlist(self, table: pd.DataFrame, reach: ListSettings, wording: Wording) -> pd.DataFrame:
        """One row for each student of `table`, the highest risk first."""
        table = table.reset_index(drop=True)
        assessed = self._assess(table, reach, self.schema.worded(wording)) if len(table) else None
        return as_list(assessed, table, self.schema.columns, reach, self.bands.sentence)

    def drift(self, table: pd.DataFrame, risk: pd.Series, checkpoint: str) -> list[Drift]:
        """Of each predictor, and last of the risk, which must differ from both past spreads.

        Either alone raises false alarms. A forest is too sure of the students that it learnt from,
        and rules give a few risks only, which are other ones in each fold.
        """
        tests = len(self.spreads) + 1
        columns = [
            past.drift(table[name], checkpoint, tests) for name, past in self.spreads.items()
        ]
        risks = [past.drift(risk.rename(RISK), checkpoint, tests) for past in self.risk_spreads]
        return [*columns, min(risks, key=lambda drift: drift.psi or 0)]

    def _assess(self, table: pd.DataFrame, reach: ListSettings, wording: Wording) -> pd.DataFrame:
        students = table[self.schema.columns.predictors]
        probabilities = self.model.predict_proba(students)
        rank = partial(rank_students, table=table, columns=self.schema.columns, reach=reach)
        ranks = rank(probabilities[:, 0])
        opinions = self.safeguards.review(students, ids_of(table, self.schema.columns))
        parts = [
            ranks,
            second_look(
                opinions, concerns(opinions, rank, ranks["listed"].to_numpy()), self.bands.names
            ),
            self.reasoner.reasons(students, wording),
        ]
        return pd.concat(parts, axis=1).assign(
            risk=probabilities[:, 0].round(DIGITS),
            band=[self.bands.names[band] for band in probabilities.argmax(axis=1)],
        )


def ids_of(table: pd.DataFrame, columns: Columns) -> pd.Series | None:
    """The students' ids. Row numbers are none: row 7 of two files is two people."""
    return table[STUDENT] if columns.one("id") in table else None
