"""The list of a course with no history, from a teacher's rules alone."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
import pandas as pd

from forewarn.knowledge.untrained import RulesAlone
from forewarn.settings.watchlist import ListSettings, Wording
from forewarn.tables.schema import Schema
from forewarn.watchlist.drift import Drift
from forewarn.watchlist.ranking import rank_students
from forewarn.watchlist.reasons import NO_MORE, REASON_COLUMNS, REASONS, compared
from forewarn.watchlist.sheet import NOT_VALIDATED, as_list
from forewarn.watchlist.typical import Typical

NO_BAND = "not validated"


@dataclass(frozen=True)
class UnvalidatedModel:
    """Stands in for `FinalModel`. With no past students there are no bands and no safeguards."""

    champion: ClassVar[str] = "rules"

    rules: RulesAlone
    typical: Typical
    schema: Schema
    plan: str | None

    @classmethod
    def fit(cls, rules: RulesAlone, table: pd.DataFrame, schema: Schema, plan: str | None) -> Self:
        students = table[schema.columns.predictors]
        typical = Typical(students, np.ones(len(students)), schema.columns.one("course"))
        return cls(rules.fit(students) if len(students) else rules, typical, schema, plan)

    def watchlist(self, table: pd.DataFrame, reach: ListSettings, wording: Wording) -> pd.DataFrame:
        table = table.reset_index(drop=True)
        assessed = self._assess(table, reach, self.schema.worded(wording)) if len(table) else None
        return as_list(assessed, table, self.schema.columns, reach, NOT_VALIDATED)

    @property
    def left_out(self) -> str:
        """Says which rules could not be used, if any. A new course has no report to say it in."""
        why = getattr(self.rules, "left_out_", "")  # unfitted where no class is at this checkpoint
        return f"Some of rules.txt was left out, because {why}." if why else ""

    def drift(self, table: pd.DataFrame, risk: pd.Series, checkpoint: str) -> list[Drift]:
        return []

    def _assess(self, table: pd.DataFrame, reach: ListSettings, wording: Wording) -> pd.DataFrame:
        students = table[self.schema.columns.predictors]
        risk, typical = self.rules.risk(students), self.typical.beside(students)
        reasons = np.full((len(table), REASONS), NO_MORE, dtype=object)
        for row, concerns in enumerate(self.rules.reasons(students, REASONS)):
            for slot, (concept, column) in enumerate(concerns):
                own, usual = students[column].iat[row], typical[column].iat[row]
                fact = compared(column, own, usual, wording, "the class")
                reasons[row, slot] = f"{concept[:1].upper()}{concept[1:]}. {fact}"
        assessed = rank_students(risk, table, self.schema.columns, reach).assign(
            risk=risk.round(6),
            band=NO_BAND,
            second_look=False,
            safeguards="",
            similar_students="",
            **dict(zip(REASON_COLUMNS, reasons.T, strict=True)),
        )
        return assessed.assign(listed=assessed["listed"] & may_be_listed(assessed))


def may_be_listed(listing: pd.DataFrame) -> pd.Series:
    """Where rules alone warn of few, lots drawn among the others would fill the list."""
    return (listing["band"] != NO_BAND) | (listing["reason_1"] != NO_MORE) | (listing["risk"] > 0.5)
