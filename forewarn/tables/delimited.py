"""Text files: CSV, TSV and their relatives."""

import csv
import io
import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import pandas as pd
from charset_normalizer import from_bytes

from forewarn.errors import InputError
from forewarn.tables.limits import refuse_large

SEPARATORS = "\t;|,"
"""A tie goes to the earlier one, since commas also occur in numbers and names."""

# The other code pages cannot be told from cp1252 by a few accents, so they need the setting.
ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]

ACCOUNTING_ZERO = "-   "
"""Excel's accounting formats show zero so, and put one space after every other number."""


@dataclass(frozen=True)
class Delimited:
    grid: pd.DataFrame
    """Every line's cells as text, indexed by row number."""
    separator: str
    text: str

    def ends_early(self, table: pd.DataFrame) -> bool:
        """Whether the text stops inside the last row of the `table` found in it.

        Some programs leave out a row's last blanks, so the row must be shorter than all others.
        """
        last = self.grid.index[-1]
        if self.text.endswith("\n") or table.index[-1] != last:
            return False
        if pd.notna(table.iloc[-1, -1]):
            return self.text[-1].isalpha() and _ends_in_mid_word(table.iloc[:, -1])
        widths = pd.Series(row_widths(self.text, self.separator, last)).rename(lambda n: n + 1)
        others = widths.reindex(table.index[:-1])
        return bool(widths.get(last, table.shape[1]) < min([table.shape[1], *others]))


def _ends_in_mid_word(column: pd.Series) -> bool:
    """Whether the last cell is a 'Pas' under many a 'Pass'. A number cut short looks whole.

    It must be the only lone value, which 'Ann' among names is not. The grade 'A' beside 'AB', and
    'Pass' beside 'Passed', are whole.
    """
    last, counts = column.iloc[-1], column.value_counts()
    if len(last) < 2 or counts.index[counts == 1].tolist() != [last]:
        return False
    rests = [value[len(last) :] for value in counts.index[counts >= 3] if value.startswith(last)]
    return any(rest[0].isalpha() and rest != "ed" for rest in rests)


def read_delimited(path: Path, encoding: str | None) -> Delimited:
    text = _decode(path, encoding).lstrip("\ufeff").replace("\r\r\n", "\n")
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    opening = text[:1_000_000]
    declared = re.match(r'"?sep=(.)"?[,;\t]*\n', opening, re.IGNORECASE)
    separator = declared[1] if declared else find_separator(opening)
    width = max(row_widths(opening, separator), default=1)
    refuse_large(path.name, text.count("\n"), width)
    try:
        grid = pd.read_csv(
            io.BytesIO(text.encode()),
            sep=separator,
            names=range(width),
            dtype="str",
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
        )
    except pd.errors.ParserError as error:
        if line := re.search(r"fields in line (\d+)", str(error)):
            raise too_many_cells(path.name, f"row {line[1]}") from None
        start = re.search(r"starting at row (\d+)", str(error))
        place = f", row {int(start[1]) + 1}" if start else ""
        raise InputError(
            f"{path.name}{place}: a quotation mark is never closed. Close it or remove it; "
            "if that is the last row, the file was cut off, so export it again."
        ) from None
    grid.index += 1
    if ACCOUNTING_ZERO in text:
        grid = grid.apply(_with_accounting_zeros)
    return Delimited(grid.iloc[1:] if declared else grid, separator, text)


def _with_accounting_zeros(column: pd.Series) -> pd.Series:
    """Any other dash is a blank, as is one among words or among cells padded to one width."""
    zeros = column == ACCOUNTING_ZERO
    numbers = column[~zeros & column.str.contains(r"^[\d., ]+$")]
    among_words = numbers.empty and column[~zeros].iloc[1:].str.contains(r"[A-Za-z]").any()
    is_accounting = numbers.str.contains(r"\d $").all() and not among_words
    return column.mask(zeros, "0") if is_accounting else column


def find_separator(opening: str) -> str:
    return max(SEPARATORS, key=lambda separator: _fit(opening, separator))


def cut_short(file: str, row: str) -> InputError:
    return InputError(
        f"{file} stops in the middle of {row}, as an interrupted export does. Export it again. "
        "If the file is whole, end its last line with a line break."
    )


def too_many_cells(file: str, rows: str) -> InputError:
    return InputError(
        f"{file} has more cells than headers in {rows}. Put quotation marks around any cell "
        "that holds the separator, or give the extra column a header."
    )


def decoded(raw: bytes, encoding: str | None = None) -> str | None:
    """None if it is not text. Valid UTF-8 is UTF-8, whatever a guess or the setting says: that
    covers all of a study's files, of which only some pass through a spreadsheet."""
    with suppress(UnicodeError):
        if b"\0" not in raw:
            return raw.decode()
    with suppress(LookupError, UnicodeError):
        text = raw.decode(encoding) if encoding else from_bytes(raw, cp_isolation=ENCODINGS).best()
        if text is not None and "\0" not in str(text):
            return str(text)
    return None


def _decode(path: Path, encoding: str | None) -> str:
    if (text := decoded(path.read_bytes(), encoding)) is None:
        raise InputError(
            f"{path.name} cannot be read as {encoding or 'UTF-8, UTF-16 or Windows-1252'} text. "
            "Save it as 'CSV UTF-8', or name its encoding, such as cp1250 or big5 (--encoding; "
            "data.encoding in params.yaml)."
        )
    return text


def row_widths(text: str, separator: str, most: int = 200) -> list[int]:
    """How many cells each of the first rows has."""
    # The csv module refuses very long cells, which a wrong separator or a stray quote can make.
    lines = (line[:100_000] for line in io.StringIO(text))
    widths = []
    with suppress(csv.Error):
        for row in islice(csv.reader(lines, delimiter=separator, skipinitialspace=True), most):
            widths.append(len(row))
    return widths


def _fit(opening: str, separator: str) -> int:
    """How many of the first rows the separator splits, plus how many it splits alike."""
    split = Counter(width for width in row_widths(opening, separator) if width > 1)
    return split.total() + max(split.values(), default=0)
