"""The list as advisers get it."""

import pandas as pd

from forewarn.settings.data import Columns
from forewarn.tables.cohort import STUDENT

COURSE, TERM, CHECKPOINT = "@course", "@term", "@checkpoint"
KEY = [STUDENT, COURSE, TERM]
"""In stored lists these stand in for the user's own names, which could clash with the list's."""


def keys_of(table: pd.DataFrame, columns: Columns) -> pd.DataFrame:
    """Each row's `KEY`. A course or term that the table lacks is empty text."""
    keys = table[[STUDENT]].copy()
    for stored, name in ((COURSE, columns.one("course")), (TERM, columns.one("term"))):
        keys[stored] = table[name].fillna("") if name in table else ""
    return keys.astype("str")


def list_sheet(listing: pd.DataFrame, columns: Columns, *, has_ids: bool = True) -> pd.DataFrame:
    """A stored list under the user's own column names, the id first."""
    shown = listing.drop(columns=[*KEY, CHECKPOINT], errors="ignore")

    def unclashed(name: str) -> str:
        return f"{name} (yours)" if name in shown else name

    identifier = columns.one("id") if has_ids else None
    shown.insert(0, unclashed(identifier or "row"), listing[STUDENT])
    for stored, name in ((COURSE, columns.one("course")), (TERM, columns.one("term"))):
        if name and (listing.empty or listing[stored].ne("").any()):
            shown[unclashed(name)] = listing[stored]
    return shown
