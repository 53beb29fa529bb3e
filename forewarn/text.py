"""How headers and categories are compared, whatever their case and spacing."""

import unicodedata
from collections.abc import Collection
from fnmatch import fnmatchcase

_YES_AND_NO = "yes/no y/n true/false t/f 1/0 sí/no si/no sim/não oui/non ja/nein ja/nee"
ANSWERS = [tuple(pair.split("/")) for pair in _YES_AND_NO.split()]
"""Each word for yes, with the word for no that goes with it."""
YES, NO = map(frozenset, zip(*ANSWERS, strict=True))


def tidy(text: str) -> str:
    """`text` with accents composed, no outer spaces and single inner ones."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def fold(text: str) -> str:
    """The form under which two spellings of one header or category are equal."""
    return tidy(text).casefold()


def fits(name: str, pattern: str) -> bool:
    """Only * stands for other text, since real headers and titles hold ? and brackets."""
    return fnmatchcase(fold(name), fold(pattern).replace("[", "[[]").replace("?", "[?]"))


def spelt(cell: object) -> str:
    """A cell as text. One blank in a column of codes makes pandas read the code 3 as 3.0."""
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)


def student_key(identifier: str) -> str:
    """Equal for two ids that may be one student's, since spreadsheets drop leading zeros."""
    return identifier.casefold().lstrip("0")


def unused(label: str, taken: Collection[str]) -> str:
    """A real category can be called "other" too, and would pass for the pooled one."""
    return unused(f"({label})", taken) if label in taken else label
