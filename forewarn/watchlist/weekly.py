"""One list for courses that are at different points of their terms."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from functools import cached_property

import pandas as pd
import polars as pl

from forewarn.features.activity import days_since_activity, weekly_activity
from forewarn.features.checkpoints import checkpoints_reached, in_classes, with_features
from forewarn.features.plan import FeaturePlan
from forewarn.lms.model import CLASS, IN_DOUBT, Records
from forewarn.lms.model import KEY as RECORD_KEY
from forewarn.settings.data import Columns
from forewarn.watchlist.final import FinalModel
from forewarn.watchlist.reasons import REASON_COLUMNS
from forewarn.watchlist.sheet import COURSE, KEY, TERM

OTHER_NAME = "Check first: may be in the log under another name, and so only seem inactive"


@dataclass(frozen=True)
class Running:
    """The classes of the open terms on one date."""

    records: Records
    students: pd.DataFrame
    columns: Columns
    today: date | None
    main: int

    @cached_property
    def reached(self) -> pl.DataFrame:
        return checkpoints_reached(self.records, self.today, self.main)

    def tables(self, model_for: Callable[[int], FinalModel | None]) -> dict[int, pd.DataFrame]:
        """For each checkpoint reached, its classes' students with the features of its model.

        A week that has no model falls back on the main checkpoint, if that has passed.
        """
        usable = {
            day: day if model_for(day) else self.main if day > self.main else None
            for day in self.reached["checkpoint"].drop_nulls().unique()
        }
        reached = self.reached.with_columns(pl.col("checkpoint").replace(usable))
        tables = {}
        for (day,), classes in reached.drop_nulls("checkpoint").group_by("checkpoint"):
            theirs = in_classes(self.students, classes, self.columns)
            model = model_for(day)
            assert model and model.plan
            plan = FeaturePlan.model_validate_json(model.plan)
            tables[day] = with_features(theirs, self.records, plan, self.columns)
        return dict(sorted(tables.items()))

    def dated(self, listing: pd.DataFrame) -> pd.DataFrame:
        """The list with its `date`, each class's `day`, and `days_since_activity` on that day."""
        days = (
            self.reached.select(*CLASS, "day").to_pandas().set_axis([COURSE, TERM, "day"], axis=1)
        )
        listing = listing.assign(date=self.today.isoformat() if self.today else "")
        listing = listing.merge(days.astype({COURSE: "str", TERM: "str"}), how="left")
        if self.records.events.head(1).collect().is_empty():
            return listing
        listing = listing.merge(_keyed(days_since_activity(self.records, self._days)), how="left")
        return self._with_doubts(listing)

    def _with_doubts(self, listing: pd.DataFrame) -> pd.DataFrame:
        """A student who only seems silent stays on the list, and the first reason says so."""
        if IN_DOUBT not in self.records.enrolments.collect_schema():
            return listing
        keys = self.records.enrolments.filter(IN_DOUBT).select(RECORD_KEY).collect().rows()
        doubted = listing.set_index(KEY).index.isin(keys)
        reasons = listing[REASON_COLUMNS].astype("str")
        later = reasons.shift(axis=1, fill_value=OTHER_NAME)
        return listing.assign(
            **{name: own.mask(doubted, later[name]) for name, own in reasons.items()}
        )

    def activity(self) -> pd.DataFrame:
        return _keyed(weekly_activity(self.records, self._days))

    @property
    def _days(self) -> dict[tuple[str, str], int]:
        return {(course, term): day for course, term, day, _ in self.reached.iter_rows()}


def _keyed(table: pd.DataFrame) -> pd.DataFrame:
    return table.rename(columns=dict(zip(RECORD_KEY, KEY, strict=True)))
