"""How headers and categories are compared, whatever their case and spacing."""

import unicodedata


def tidy(text: str) -> str:
    """`text` with accents composed, no outer spaces and single inner ones."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def fold(text: str) -> str:
    """The form under which two spellings of one header or category are equal."""
    return tidy(text).casefold()
