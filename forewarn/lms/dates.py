"""Dates as exports write them. An order or a year that is not written down is never guessed."""

import re
from collections.abc import Collection, Iterable
from contextlib import suppress
from datetime import date, timedelta

import polars as pl

from forewarn.errors import InputError
from forewarn.settings.lms import DateOrder
from forewarn.tables.sensitive import words_of

ROW = "@row"
ORDER_FLAG = "--date-order day-first or month-first; lms.date_order in params.yaml"
LEAD = timedelta(days=60)
"""A date without a year falls in the twelve months that begin this long before the start."""

# English, Spanish, Portuguese, French, German and Dutch.
MONTHS = [
    re.compile(stems)
    for stems in (
        *("jan|ene", "fe[bv]", "m(?:ar(?!tes|di)|rz|rt|aart)", "a[pbv]r", "ma[yi]|mei", "jun|juin"),
        *("jul|juil", "aug|ago|aou", "se[pt]", "o[cku]t", "nov", "de[cz]|dic"),
    )
]
CLOCK = r"(?i)(?:T|, *| +)(\d{1,2})[:h时時](\d\d)(?::\d\d(?:[.,]\d+)?)? ?([ap])?.*$"
DOTTED_CLOCK = r"^(\d+[./-]\d+[./-]\d+\D+\d{1,2})\.(\d\d)(?:\.\d\d)?"
"""Some languages write 14.05, which only a whole date before it tells from a day and month."""
EXCEL_DAY = r"[3-6]\d{4}(?:[.,]\d+)?"
EXCEL_EPOCH = date(1899, 12, 30)


def day_text(column: str) -> pl.Expr:
    """A time without its clock, so that a long log has few different values to read."""
    text = _time(column)
    digits = text.str.extract(r"^(\d{9,10})(?:\d{3})?(?:\.\d+)?$").cast(pl.Int64)
    unix = pl.from_epoch(digits).dt.date().cast(pl.String)
    return pl.coalesce(unix, text.str.replace(CLOCK, ""))


def minute(column: str) -> pl.Expr:
    """The minute of the day, on a 24-hour clock."""
    hour, minutes, half = (_time(column).str.extract(CLOCK, group) for group in (1, 2, 3))
    afternoon = (half.str.to_lowercase() == "p").cast(pl.Int32)
    hours = pl.coalesce(hour.cast(pl.Int32) % 12 + 12 * afternoon, hour.cast(pl.Int32))
    return hours * 60 + minutes.cast(pl.Int32)


def _time(column: str) -> pl.Expr:
    return pl.col(column).str.strip_chars().str.replace(DOTTED_CLOCK, "${1}:${2}")


def first_rows(rows: pl.LazyFrame, text: pl.Expr) -> dict[str, int]:
    """Each different text, with the first row that holds it, in the order of the rows."""
    found = rows.group_by(text.alias("text")).agg(pl.col(ROW).min()).drop_nulls().sort(ROW)
    return dict(found.collect(engine="streaming").iter_rows())


def possible_orders(texts: Iterable[str]) -> set[DateOrder]:
    """The orders that the dates allow: both, unless a number is too large for a month."""
    orders: set[DateOrder] = {"day-first", "month-first"}
    for first, second in filter(None, map(_day_and_month, texts)):
        if first > 12 >= second:
            orders.discard("month-first")
        if second > 12 >= first:
            orders.discard("day-first")
    return orders


def needs_order(texts: Iterable[str]) -> bool:
    texts = list(texts)
    differ = any(first != second for first, second in filter(None, map(_day_and_month, texts)))
    return differ and len(possible_orders(texts)) == 2


def lacks_year(text: str) -> bool:
    parts = len(re.findall(r"\d+", text)) + bool(_named_month(text))
    return parts == 2 and not re.fullmatch(EXCEL_DAY, text)


def read_dates(
    texts: dict[str, int], place: str, order: DateOrder | None, start: date | None
) -> dict[str, date]:
    """The date that each text stands for. `texts` gives a row to name for each."""
    orders = possible_orders(texts)
    if not orders:
        raise InputError(
            f"{place} has some dates day first and others month first. Export it again, and do "
            "not save it from a spreadsheet."
        )
    if order and order not in orders:
        raise InputError(
            f"{place} has {orders.pop()} dates, but the setting says {order} ({ORDER_FLAG}). "
            "Correct the setting, or export the file in the same language as the others."
        )
    if not order and needs_order(texts):
        raise InputError(
            f"{place}: its dates could be day first or month first. Say which ({ORDER_FLAG})."
        )
    dates = {}
    for text, row in texts.items():
        if start is None and lacks_year(text):
            raise InputError(f"{place}, row {row}: the date has no year. Export it with years.")
        if (found := read_date(text, order or min(orders), start)) is None:
            raise InputError(
                f"{place}, row {row}: this is not a date that can be read. Write dates like "
                "2025-09-30 14:05, 30/09/25 or 30 September 2025."
            )
        dates[text] = found
    if _half_converted(texts):
        raise InputError(
            f"{place} mixes two forms of date, as when a spreadsheet has converted only those up "
            "to the 12th of each month and swapped their day and month. Export it again without "
            "a spreadsheet, or write all its dates one way."
        )
    return dates


def read_date(text: str, order: DateOrder, start: date | None) -> date | None:
    if re.fullmatch(EXCEL_DAY, text):
        return EXCEL_EPOCH + timedelta(days=int(text[:5]))
    if compact := re.fullmatch(r"((?:19|20)\d\d)(\d\d)(\d\d)", text):
        text = "-".join(compact.groups())
    numbers, month = re.findall(r"\d+", text), _named_month(text)
    if len(numbers) + bool(month) not in (2, 3):
        return None
    year = None
    if not lacks_year(text):
        year_first = len(numbers[0]) == 4
        year = int(numbers.pop(0 if year_first else -1))
        order = "month-first" if year_first else order
    if month:
        day = int(numbers[0])
    else:
        day, month = map(int, numbers if order == "day-first" else reversed(numbers))
    with suppress(ValueError, OverflowError):
        if year is not None:
            return date(year + 2000 * (year < 100), month, day)
        if start:
            opens = start - LEAD
            return date(opens.year + ((month, day) < (opens.month, opens.day)), month, day)
    return None


def _half_converted(texts: Collection[str]) -> bool:
    """Whether what could be read either way is stored as a date, and all the rest is still text."""
    stored = [int(text[8:]) for text in texts if re.fullmatch(r"\d{4}-\d\d-\d\d", text)]
    written = [max(numbers) for numbers in map(_day_and_month, texts) if numbers]
    return bool(stored and written) and max(stored) <= 12 < min(written)


def _named_month(text: str) -> int | None:
    # The last such word, since a weekday before it may begin like a month.
    for word in reversed(words_of(text).split()):
        for number, stems in enumerate(MONTHS, 1):
            if stems.match(word):
                return number
    return None


def _day_and_month(text: str) -> tuple[int, int] | None:
    """The two numbers, where either might be the day."""
    numbers = re.findall(r"\d+", text)
    if len(numbers) in (2, 3) and len(numbers[0]) <= 2 and not _named_month(text):
        return int(numbers[0]), int(numbers[1])
    return None
