"""The list as advisers get it."""

import pandas as pd

from forewarn.settings.data import Columns
from forewarn.settings.watchlist import ListSettings
from forewarn.tables.cohort import STUDENT

COURSE, TERM, CHECKPOINT = "@course", "@term", "@checkpoint"
KEY = [STUDENT, COURSE, TERM]
"""In stored lists these stand in for the user's own names, which could clash with the list's."""
LIST_COLUMNS = (
    *("risk", "rank", "band", "listed", "second_look", "reason_1", "reason_2", "reason_3"),
    *("safeguards", "similar_students"),
)
NOT_VALIDATED = (
    "Not validated: the rules in rules.txt alone made this list, and no past students have tested "
    "it. The risk is a score for ranking, and not a chance."
)


def keys_of(table: pd.DataFrame, columns: Columns) -> pd.DataFrame:
    """Each row's `KEY`. A course or term that the table lacks is empty text."""
    keys = table[[STUDENT]].copy()
    for stored, name in ((COURSE, columns.one("course")), (TERM, columns.one("term"))):
        keys[stored] = table[name].fillna("") if name in table else ""
    return keys.astype("str")


def as_list(
    assessed: pd.DataFrame | None,
    table: pd.DataFrame,
    columns: Columns,
    reach: ListSettings,
    meaning: str,
) -> pd.DataFrame:
    """A list as it is stored, from what a model says of each student of `table`, if it has any."""
    names = list(LIST_COLUMNS)
    if columns.one("course") and reach.per_course:
        names.append("course_rank")
    listing = pd.DataFrame(assessed, columns=names).assign(at_risk_means=meaning)
    return listing.join(keys_of(table, columns)).sort_values("rank", ignore_index=True)


def list_sheet(listing: pd.DataFrame, columns: Columns, *, has_ids: bool = True) -> pd.DataFrame:
    """A stored list under the user's own column names, the id first."""
    shown = listing.drop(columns=[*KEY, CHECKPOINT], errors="ignore")

    def unclashed(name: str) -> str:
        return f"{name} (yours)" if name in shown else name

    identifier = columns.one("id") if has_ids else None
    shown.insert(0, unclashed(identifier or "row"), listing[STUDENT])
    after_reasons = list(shown).index("safeguards")
    for stored, name in ((TERM, columns.one("term")), (COURSE, columns.one("course"))):
        if name and (listing.empty or listing[stored].ne("").any()):
            shown.insert(after_reasons, unclashed(name), listing[stored])
    return shown
