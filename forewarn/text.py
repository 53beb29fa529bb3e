"""How headers and categories are compared, whatever their case and spacing."""

import unicodedata
from collections.abc import Collection


def tidy(text: str) -> str:
    """`text` with accents composed, no outer spaces and single inner ones."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def fold(text: str) -> str:
    """The form under which two spellings of one header or category are equal."""
    return tidy(text).casefold()


def student_key(identifier: str) -> str:
    """Equal for two ids that may be one student's, since spreadsheets drop leading zeros."""
    return identifier.casefold().lstrip("0")


def unused(label: str, taken: Collection[str]) -> str:
    """A real category can be called "other" too, and would pass for the pooled one."""
    return unused(f"({label})", taken) if label in taken else label
