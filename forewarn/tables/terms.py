"""The order of terms: by a setting, by number or by date, and never guessed from words."""

import re
from contextlib import suppress
from datetime import datetime
from typing import Any

from forewarn.errors import InputError
from forewarn.tables.cells import category_key
from forewarn.tables.table import quote

YEAR_FIRST = re.compile(r"(?:19|20)\d\d(?:[-/. _:T\N{EN DASH}]+\d+)*")
DATE_FORMATS = [
    *(f"%d %m {year}" for year in ("%Y", "%y")),
    *(f"%m %d {year}" for year in ("%Y", "%y")),
    *(
        f"{day}{month} {year}"
        for day in ("", "%d ")
        for month in ("%b", "%B")
        for year in ("%Y", "%y")
    ),
    *("%b %d %Y", "%B %d %Y", "%Y %b", "%Y %B", "%m %Y"),
]


def order_terms(terms: list[str], order: list[str]) -> list[str] | None:
    """`terms` from earliest to latest, or None where their order cannot be told."""
    if order:
        places = {category_key(term): place for place, term in enumerate(order)}
        if unlisted := [term for term in terms if category_key(term) not in places]:
            raise InputError(
                f"The order of terms lacks {quote(unlisted)}. List every closed term, earliest "
                "first (--term-order; terms.order in params.yaml)."
            )
        return sorted(terms, key=lambda term: places[category_key(term)])
    if len(terms) < 2:
        return terms
    # 01/02/2024 is read both ways, and the order stands only if both agree.
    orders = {
        tuple(term for _, term in sorted(zip(times, terms, strict=True)))
        for times in _readings(terms)
        if len(set(times)) == len(terms)
    }
    return list(orders.pop()) if len(orders) == 1 else None


def _readings(terms: list[str]) -> list[list[Any]]:
    if all(YEAR_FIRST.fullmatch(term) for term in terms):
        return [[tuple(map(int, re.findall(r"\d+", term))) for term in terms]]
    readings: list[list[Any]] = []
    spaced = [" ".join(re.split(r"[-/., ]+", term)) for term in terms]
    for form in DATE_FORMATS:
        with suppress(ValueError):
            readings.append([datetime.strptime(term, form) for term in spaced])
    if not readings and all(re.fullmatch(r"-?\d+(\.\d+)?", term) for term in terms):
        readings.append([float(term) for term in terms])
    return readings
