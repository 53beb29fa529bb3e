"""The list as tidy tables that describe themselves, for Power BI, Tableau and the like."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import pandas as pd

from forewarn.watchlist.drift import Drift
from forewarn.watchlist.reasons import NO_MORE, REASON_COLUMNS
from forewarn.watchlist.sheet import CHECKPOINT, KEY

_KEY = {
    "student": "The student's id, or their row number in a study without ids",
    "course": "Their course; empty in a study without courses",
    "term": "Their term; empty in a study without terms",
}
_LIST = {
    "risk": "The model's chance that the student ends at risk, from 0 to 1",
    "rank": "Their place among all current students, 1 being the highest risk",
    "course_rank": "Their place in their class; empty unless the list is made per course",
    "band": "Their likeliest outcome",
    "listed": "Whether they are on the list",
    "second_look": "Whether a safeguard raised them, though they are not listed",
    "safeguards": "The safeguards that did",
    "date": "The date up to which records were read; empty for a plain table",
    "day": "The day of the course on that date; empty for a plain table",
    "days_since_activity": "Days since their last action; empty without activity records",
}
_CHECKPOINT = {"checkpoint": "The day that the model was trained for, or main"}


@dataclass(frozen=True)
class Tidy:
    """One table. `columns` says what each column holds, and `row` what one row is."""

    name: str
    row: str
    columns: dict[str, str]
    rows: pd.DataFrame | Iterable[Iterable[Any]]

    def frame(self) -> pd.DataFrame:
        """It has all of its columns even with no rows, so that a workbook's links never break."""
        if isinstance(self.rows, pd.DataFrame):
            return self.rows.set_axis(list(self.columns), axis=1)
        return pd.DataFrame(list(self.rows), columns=list(self.columns))


def dictionary(tables: Iterable[Tidy]) -> Tidy:
    return Tidy(
        "dictionary",
        "column of another table",
        {"table": "", "one_row_per": "", "column": "", "meaning": ""},
        [(table.name, table.row, *column) for table in tables for column in table.columns.items()],
    )


def list_tables(
    listing: pd.DataFrame, activity: pd.DataFrame | None, drifts: list[Drift]
) -> Iterator[Tidy]:
    students = listing.reindex(columns=[*KEY, *_LIST, CHECKPOINT])
    yield Tidy("students", "current student", _KEY | _LIST | _CHECKPOINT, students)
    keys = listing[KEY].to_numpy().tolist()
    reasons = listing[REASON_COLUMNS].to_numpy().tolist()
    yield Tidy(
        "reasons",
        "student and reason",
        _KEY | {"place": "1 for the main reason", "reason": "The reason, as the list words it"},
        [row for row in _numbered(keys, reasons) if row[-1] != NO_MORE],
    )
    yield Tidy(
        "similar_students",
        "student and similar past student",
        _KEY | {"place": "1 for the most similar", "outcome": "The past student's outcome"},
        _numbered(keys, [outcomes.split("; ") for outcomes in listing["similar_students"]]),
    )
    yield Tidy(
        "activity",
        "student and week with any action",
        _KEY | {"week": "Week 1 is days 0 to 6 of the course", "actions": "Actions in that week"},
        [] if activity is None else activity[[*KEY, "week", "actions"]],
    )
    yield Tidy(
        "drift",
        "checkpoint and predictor",
        _CHECKPOINT
        | {
            "column": 'The predictor, or "the risk itself"',
            "psi": "The population stability index, less what chance gives",
            "verdict": "large, moderate, steady, or too few to say",
        },
        [(drift.checkpoint, drift.column, drift.psi, drift.verdict) for drift in drifts],
    )


def _numbered(keys: list[list[str]], items: list[list[str]]) -> list[tuple[Any, ...]]:
    pairs = zip(keys, items, strict=True)
    return [(*key, place, item) for key, own in pairs for place, item in enumerate(own, start=1)]
