"""Who is new on the list, and whose risk rose. No stage sees earlier runs, so this follows one."""

import pandas as pd

from forewarn.study import paths
from forewarn.study.versions import Version, issued_lists
from forewarn.watchlist.sheet import COURSE, KEY, TERM

CLEAR_RISE = 0.1


def with_changes(run: Version) -> pd.DataFrame:
    """The run's list with `new`, `risk_change` and `risk_rose`, against the list before it.

    Without an earlier list, or without ids to follow students by, nobody counts as new.
    """
    listing = run.table(paths.SCORED)
    earlier = _list_before(run) if run.settings.columns.one("id") else None
    if earlier is None:
        return listing.assign(new=False, risk_change=float("nan"), risk_rose=False)
    before = listing[KEY].merge(earlier[[*KEY, "risk", "listed"]], on=KEY, how="left")
    change = (listing["risk"] - before["risk"]).round(6)
    return listing.assign(
        new=listing["listed"] & before["listed"].ne(True),
        risk_change=change,
        risk_rose=change >= CLEAR_RISE,
    )


def _list_before(run: Version) -> pd.DataFrame | None:
    """The last different list. Dated lists go by their dates, since a past week can be replayed."""
    commits = list(run.history.dates)
    lists = [
        other
        for other in issued_lists(run.root)
        if commits.index(other.commit) < commits.index(run.commit)
        and other.files[paths.SCORED] != run.files[paths.SCORED]
    ]
    if run.scoring_date:
        dated = [(other.scoring_date, order) for order, other in enumerate(lists)]
        sooner = sorted((day, order) for day, order in dated if day and day < run.scoring_date)
        lists = [lists[order] for _, order in sooner]
    # A daily run within one week must not wipe that week's news.
    listing = run.table(paths.SCORED)
    for other in reversed(lists):
        earlier = other.table(paths.SCORED)
        if len(earlier) and not _repeats(listing, earlier):
            return earlier
    return None


def _repeats(listing: pd.DataFrame, earlier: pd.DataFrame) -> bool:
    if "day" in listing and "day" in earlier and listing["date"].ne("").all():
        return _weeks(listing) == _weeks(earlier)
    return earlier[[*KEY, "risk"]].equals(listing[[*KEY, "risk"]])


def _weeks(listing: pd.DataFrame) -> set[tuple[str, str, int]]:
    return set(zip(listing[COURSE], listing[TERM], listing["day"] // 7, strict=True))
