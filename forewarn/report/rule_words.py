"""Models' rules as a reader sees them, with plain names for columns and their codes."""

import re
from collections.abc import Iterable

from forewarn.models.description import Rule
from forewarn.settings.watchlist import Wording


def worded(condition: str, wording: Wording, columns: Iterable[str] = ()) -> str:
    """A condition reads "COLUMN is [not] A or B", and a column's own name may hold " is "."""
    known = [name for name in (*columns, *wording.columns) if condition.startswith(f"{name} is ")]
    column = max(known, key=len, default=condition.partition(" is ")[0])
    test = condition.removeprefix(column)
    if coded := re.fullmatch(r"( is (?:not )?)(?!.* or (?:less|more))(.*)", test):
        test = coded[1] + " or ".join(
            wording.value(column, code) for code in coded[2].split(" or ")
        )
    return wording.name(column) + test


def sentence(rule: Rule, wording: Wording, bands: list[str]) -> str:
    """IF ... AND ... THEN the commonest band among the students who fit."""
    band = bands[rule.shares.index(max(rule.shares))]
    if not rule.conditions:
        return f"OTHERWISE {band}"
    return f"IF {' AND '.join(worded(part, wording) for part in rule.conditions)} THEN {band}"
