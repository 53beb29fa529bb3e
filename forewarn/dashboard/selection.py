"""The list with advisers' statuses, and the part of it that an adviser asked for."""

from dataclasses import dataclass

import pandas as pd

from forewarn.dashboard.results import Results
from forewarn.study.notes import Note, Notes
from forewarn.tables.cohort import STUDENT
from forewarn.watchlist.reasons import REASON_COLUMNS
from forewarn.watchlist.sheet import COURSE, KEY

UNMARKED = "not marked"
STATUSES = {"contacted": "✓ Contacted", "follow up": "→ Follow up", "not at risk": "✗ Not at risk"}
GROUPS = {
    "all": "All students",
    "listed": "May need support",
    "second_look": "Second look",
    "new": "New since last time",
}
ORDERS = {
    "Highest risk": ("rank", True),
    "Lowest risk": ("rank", False),
    "Largest rise in risk": ("risk_change", False),
    "Longest inactive": ("days_since_activity", False),
    "Student": (STUDENT, True),
    "Course": (COURSE, True),
}
"""Each order's column, and whether it ascends."""
SEARCHED = (STUDENT, *REASON_COLUMNS)


def notes_on_list(results: Results) -> list[Note]:
    """Oldest first. A row number names a student only on the list that the note was written on."""
    notes = Notes(results.study.root).all()
    return [note for note in notes if results.has_ids or note.version in results.names_of_list]


def with_statuses(results: Results) -> pd.DataFrame:
    latest = {note.key: note.status for note in notes_on_list(results)}
    keys = results.listing[KEY].to_numpy().tolist()
    return results.listing.assign(status=[latest.get(tuple(key), UNMARKED) for key in keys])


def filled(listing: pd.DataFrame, column: str) -> bool:
    """Whether this study has anything to say in a column of the list."""
    return column in listing and bool((listing[column].notna() & listing[column].ne("")).any())


@dataclass(frozen=True)
class Selection:
    group: str = "all"
    search: str | None = None
    course: str | None = None
    status: str | None = None
    order: str = "Highest risk"

    def of(self, listing: pd.DataFrame) -> pd.DataFrame:
        if self.group != "all":
            listing = listing[listing[self.group]]
        if self.course:
            listing = listing[listing[COURSE] == self.course]
        if self.status:
            listing = listing[listing["status"] == self.status]
        if words := (self.search or "").strip():
            listing = _matching(listing, words)
        column, ascending = ORDERS[self.order]
        numbered = column == STUDENT and listing[STUDENT].str.isdecimal().all()
        key = (lambda ids: ids.astype(float)) if numbered else None
        return listing.sort_values(column, ascending=ascending, kind="stable", key=key)


def _matching(listing: pd.DataFrame, words: str) -> pd.DataFrame:
    """By id or, if no id matches, by reason. Reasons are full of digits, as ids are."""
    found = {name: listing[name].str.contains(words, case=False, regex=False) for name in SEARCHED}
    return listing[found[STUDENT] if found[STUDENT].any() else pd.DataFrame(found).any(axis=1)]
