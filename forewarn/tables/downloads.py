"""Signs of a failed download, which a file of any size shows at its two ends."""

import re
from pathlib import Path

from forewarn.errors import InputError
from forewarn.tables.delimited import cut_short, find_separator, row_widths

SAMPLE_BYTES = 100_000
WEB_PAGE = r"(?i)\ufeff?\s*(?:<\?xml.*?>\s*)?<(?:!doctype html|!--|html|head|body|br|div)\b"
WEB_ENDING = r"(?i)(?:</(?:html|body)>|\n\s*(?:<.*)?(?:<br ?/?>|</div>))\s*$"
"""A teacher's comment in the last cell may end in a tag too, but does not begin its line."""


def refuse_cut(path: Path) -> None:
    """Refuse a last line that has no line end, and fewer cells than any of the first lines."""
    opening, ending = ends_of(path)
    if not (last := ending.rpartition("\n")[2]):
        return
    separator = find_separator(opening)
    least = min(filter(None, row_widths(opening.rpartition("\n")[0], separator)), default=0)
    # A cell may hold line breaks, so the last row may begin some lines earlier.
    lines = ending.split("\n")
    while last.count('"') % 2 and len(lines) > 1:
        last = "\n".join([lines.pop(-2), last])
    if last.count('"') % 2 or sum(row_widths(last, separator)[-1:]) < least:
        raise cut_short(path.name, "its last row")


def refuse_web_page(path: Path, file: str) -> None:
    """A script that downloads exports saves whatever the platform answers, under any name."""
    opening, ending = ends_of(path)
    if re.match(WEB_PAGE, opening):
        raise InputError(
            f"{file} is a web page, such as a login or error page, and not an export. See that "
            "the download's login still works, and export it again as CSV."
        )
    if re.search(WEB_ENDING, ending[-2_000:]):
        raise InputError(
            f"{file} ends in part of a web page, as when the platform fails during an export. "
            "Export it again, perhaps for fewer days."
        )


def ends_of(path: Path) -> tuple[str, str]:
    with path.open("rb") as file:
        opening = file.read(SAMPLE_BYTES)
        file.seek(max(path.stat().st_size - SAMPLE_BYTES, 0))
        return opening.decode(errors="replace"), file.read().decode(errors="replace")
