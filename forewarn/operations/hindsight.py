"""How earlier lists really did, once their students' outcomes have arrived."""

import pandas as pd

from forewarn.compare.metrics import at_risk_auc
from forewarn.privacy import SMALLEST_GROUP
from forewarn.study import paths
from forewarn.study.notes import Notes
from forewarn.study.versions import Version, issued_lists
from forewarn.tables.cohort import BAND
from forewarn.watchlist.sheet import KEY, keys_of

COLUMNS = ["version", "date", "group", "students", "at_risk", "listed", "listed_at_risk", "auc"]


def past_lists(run: Version) -> pd.DataFrame:
    """For each earlier list: all its students with an outcome, those contacted, and the others.

    They are apart because outreach that works looks like a false alarm. Small groups have no
    figures, and nor has the other group then, or they could be found by subtraction.
    """
    columns = run.settings.columns
    if not columns.one("id") or not run.has(paths.BANDED):
        return pd.DataFrame(columns=COLUMNS)
    past = run.table(paths.BANDED)
    outcomes = keys_of(past, columns).assign(band=past[BAND])
    contacts = {note.key for note in Notes(run.root).all() if note.status == "contacted"}
    rows = []
    for issued in issued_lists(run.root):
        known = issued.table(paths.SCORED)[[*KEY, "risk", "listed"]].merge(outcomes, on=KEY)
        if known.empty:
            continue
        contacted = known.set_index(KEY).index.isin(contacts)
        groups = {"all": known, "contacted": known[contacted], "not contacted": known[~contacted]}
        splits = not any(0 < len(group) < SMALLEST_GROUP for group in groups.values())
        for name, group in groups.items():
            shown = len(group) >= SMALLEST_GROUP and (splits or name == "all")
            date = issued.scoring_date or issued.made.date()
            named = {"version": issued.name, "date": date, "group": name, "students": len(group)}
            rows.append(named | (_figures(group) if shown else {}))
    counts = dict.fromkeys(["at_risk", "listed", "listed_at_risk"], "Int64")
    return pd.DataFrame(rows, columns=COLUMNS).astype(counts)


def _figures(group: pd.DataFrame) -> dict[str, float | None]:
    at_risk = group["band"] == 0
    both_kinds = at_risk.any() and not at_risk.all()
    return {
        "at_risk": at_risk.sum(),
        "listed": group["listed"].sum(),
        "listed_at_risk": (at_risk & group["listed"]).sum(),
        "auc": round(at_risk_auc(group["band"], group["risk"]), 3) if both_kinds else None,
    }
