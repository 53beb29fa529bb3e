"""Models' rules as a reader sees them, with the columns' plain names."""

from collections.abc import Iterable

from forewarn.models.description import Rule
from forewarn.settings.watchlist import Wording


def worded(condition: str, wording: Wording, columns: Iterable[str] = ()) -> str:
    """A condition begins with its column, whose own name may hold " is "."""
    named = [column for column in columns or wording.names if condition.startswith(f"{column} is ")]
    column = max(named, key=len, default="")
    return wording.name(column) + condition.removeprefix(column)


def sentence(rule: Rule, wording: Wording, bands: list[str]) -> str:
    """IF ... AND ... THEN the commonest band among the students who fit."""
    band = bands[rule.shares.index(max(rule.shares))]
    if not rule.conditions:
        return f"OTHERWISE {band}"
    return f"IF {' AND '.join(worded(part, wording) for part in rule.conditions)} THEN {band}"
