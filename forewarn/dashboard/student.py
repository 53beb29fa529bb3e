"""What the stored models say about one current student."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from forewarn.compare.champion import Choice
from forewarn.dashboard.results import Results
from forewarn.errors import InputError
from forewarn.explain.lime import Lime
from forewarn.explain.shap import Shap, shap_values
from forewarn.models.description import Rule
from forewarn.models.safeguard import Opinion
from forewarn.study import paths
from forewarn.watchlist.final import FinalModel, ids_of
from forewarn.watchlist.reasons import in_words
from forewarn.watchlist.sheet import CHECKPOINT, COURSE, KEY, TERM, keys_of


class Student:
    """`entry` is their line of the list, and `values` the one row that the model was given."""

    def __init__(self, results: Results, handle: str) -> None:
        if not results.has_list:
            raise results.lacking("list")
        if handle not in results.listing.index:
            raise InputError("This student is not on the latest list. Find them under Students.")
        self.results, self.handle = results, handle
        self.entry = results.listing.loc[handle]
        self.key = tuple(self.entry[KEY])
        self.final: FinalModel = results.model(paths.final(self.entry[CHECKPOINT]))
        self.columns = self.final.schema.columns
        self.wording = self.final.schema.worded(results.study.settings.wording)
        self.cohort = results.table(paths.scored_students(self.entry[CHECKPOINT]))
        self.row = self.cohort[self._own(keys_of(self.cohort, self.columns))]
        self.values = self.row[self.columns.predictors]
        self.typical = self.final.typical.beside(self.values)

    def shown(self, column: str, cell: Any) -> str:
        return in_words(column, cell, self.wording)

    @cached_property
    def telling(self) -> list[str]:
        """The predictors other than the course, from the one that moves this risk most."""
        added = self.final.reasoner.effects(self.values)
        ranked = added.iloc[0].abs().sort_values(ascending=False, kind="stable").index
        return [name for name in ranked if name != self.columns.one("course")]

    def risk_if(self, changes: dict[str, Any]) -> float:
        changed = self.values.assign(**changes).astype(self.values.dtypes)
        return float(self.final.model.predict_proba(changed)[0, 0])

    @cached_property
    def opinions(self) -> dict[str, Opinion]:
        return self.final.safeguards.review(self.values, ids_of(self.row, self.columns))

    def similar(self) -> tuple[list[str], pd.DataFrame]:
        """The outcomes and predictors of the past students whom the list gives as similar."""
        opinion = max(self.opinions.values(), key=lambda opinion: opinion.risk[0])
        outcomes = [self.final.bands.names[band] for band in opinion.similar[0]]
        return outcomes, self.final.safeguards.past_students().iloc[opinion.cases[0]]

    @property
    def at_main_checkpoint(self) -> bool:
        """Only there were all candidates trained. They cannot read another day's features."""
        return bool(self.entry[CHECKPOINT] == paths.MAIN)

    @property
    def checkpoint_day(self) -> int | None:
        """The last day of the course that the risk goes by. A table has no days."""
        main = self.results.study.settings.checkpoints.main
        return main if self.at_main_checkpoint else int(self.entry[CHECKPOINT])

    def only_at_main(self, what: str) -> str:
        main = self.results.study.settings.checkpoints.main
        return (
            f"{what} exist for day {main} only, and this risk is as of day {self.checkpoint_day}."
        )

    def rule(self) -> tuple[str, Rule] | None:
        """The name of a graft, or else of the plain tree, and its rule for this student."""
        trained = self.results.study.settings.candidates.trained
        names = [name for name in trained if name.startswith("graft")] + ["dt"] * ("dt" in trained)
        if not names or not self.at_main_checkpoint:
            return None
        model = self.results.model(paths.candidate(names[0]).model)
        tree = model if names[0] == "dt" else model.tree_
        return names[0], tree.rules()[int(tree.leaves(self.values)[0])]

    def candidates(self) -> dict[str, np.ndarray]:
        """Each evaluated candidate's calibrated probability of each band."""
        if not self.at_main_checkpoint:
            return {}
        study = self.results.study
        raw = {
            name: self.results.model(paths.candidate(name).model).predict_proba(self.values)
            for name in study.settings.candidates.trained
        }
        standings = study.record(paths.CHOICE, Choice).standings
        return {name: standing.calibrated(raw)[0] for name, standing in standings.items()}

    def explained(self) -> tuple[Shap, Lime]:
        background, neighbourhood = self.results.backgrounds(self.entry[CHECKPOINT])
        shap = shap_values(
            self.final.model, self.values, background, among=self.final.reasoner.tried
        )
        return shap, neighbourhood.explain(self.values)

    def activity(self) -> tuple[pd.Series, pd.DataFrame] | None:
        """Their actions in each whole week, and one such row for everyone in their class.

        A week that has only begun would look like a collapse.
        """
        if not self.results.study.has(paths.ACTIVITY):
            return None
        actions = self._class(self.results.table(paths.ACTIVITY))
        if actions.empty:
            return None
        weeks = range(min(1, actions["week"].min()), max(1, (int(self.entry["day"]) + 1) // 7) + 1)
        everyone = pd.MultiIndex.from_frame(self._class(self.results.listing)[KEY])
        weekly = actions.pivot(index=KEY, columns="week", values="actions")
        weekly = weekly.reindex(index=everyone, columns=weeks).fillna(0)
        return weekly.loc[self.key], weekly

    def risks(self) -> tuple[pd.Series, pd.DataFrame] | None:
        """Their risk on each list, and their class's, once they have been on two."""
        risks = self._class(self.results.risks)
        if self._own(risks).sum() < 2:
            return None
        dated = risks.pivot(index=KEY, columns="date", values="risk")
        return dated.loc[self.key], dated

    @property
    def class_size(self) -> int:
        return len(self._class(self.results.listing))

    def _own(self, table: pd.DataFrame) -> pd.Series:
        return table[KEY].eq(list(self.key)).all(axis=1)

    def _class(self, table: pd.DataFrame) -> pd.DataFrame:
        return table[table[COURSE].eq(self.entry[COURSE]) & table[TERM].eq(self.entry[TERM])]
