"""The errors that end a command with one message and no traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """A file, setting or command is wrong. The message names the place and the remedy.

    Messages reach logs and Prefect's database, so they hold column names, row numbers and
    counts, and never a student's id, name or value.
    """


class StageError(RuntimeError):
    """A stage failed through no known fault of its input."""


class PassingError(StageError):
    """A fault that may pass, such as a killed worker or a lost connection. It is tried again."""


class UnreachableError(InputError, PassingError):
    """A source that does not answer: the user may have to mend it, or it may pass."""


def did_you_mean(typed: str, known: Iterable[str]) -> str:
    """A sentence that suggests the nearest known name, or nothing when none is near."""
    spellings = {name.casefold(): name for name in known}
    nearest = get_close_matches(typed.casefold(), spellings, n=1)
    return f" Did you mean '{spellings[nearest[0]]}'?" if nearest else ""
