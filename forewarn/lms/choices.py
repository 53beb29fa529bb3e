"""What the user told `forewarn init --lms`, and the settings that follow from it directly."""

import re
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import Any, Literal

from ruamel.yaml import YAML, YAMLError

from forewarn.errors import InputError, did_you_mean
from forewarn.lms.dates import lacks_year, needs_order, possible_orders, read_date
from forewarn.settings.lms import DateOrder, Period, System


@dataclass(frozen=True)
class LmsChoices:
    system: System
    day: int
    target: str | None = None
    at_risk: list[str] = field(default_factory=list)
    cuts: str | None = None
    pass_mark: float | None = None
    start: list[str] = field(default_factory=list)
    """Each is DATE, TERM=DATE or TERM/COURSE=DATE, as is each `end`."""
    end: list[str] = field(default_factory=list)
    year: int | None = None
    date_order: DateOrder | None = None
    known: list[str] = field(default_factory=list)
    """Each is ITEM, which is known by `day`, or ITEM=DAY."""
    out_of: list[str] = field(default_factory=list)
    ignore: list[str] = field(default_factory=list)
    blank_outcome: Literal["at_risk", "drop"] | None = None
    open_terms: list[str] = field(default_factory=list)
    exclude: list[str] = field(default_factory=list)
    protected: list[str] = field(default_factory=list)
    mapping: Path | None = None
    encoding: str | None = None
    decimal: Literal[".", ","] | None = None
    missing: list[str] = field(default_factory=list)
    today: date | None = None
    """Terms that have not ended by this date are open."""


def numbers_by_item(typed: list[str], flag: str, default: int | None = None) -> dict[str, Any]:
    numbers: dict[str, Any] = {}
    for text in typed:
        if given := re.fullmatch(r"(.+?) *= *(\d+(?:\.\d+)?)", text):
            numbers[given[1]] = float(given[2]) if "." in given[2] else int(given[2])
        elif default is None:
            raise InputError(f"{flag} '{text}' is not understood. Write it like 'Quiz 1=20'.")
        else:
            numbers[text] = default
    return numbers


def read_mapping(path: Path | None) -> Any:
    """The file's mapping, alone or as it stands in params.yaml."""
    if path is None:
        raise InputError("--lms mapped needs --mapping FILE, which names each table's columns.")
    try:
        mapping = YAML(typ="safe", pure=True).load(path)
    except OSError, YAMLError:
        raise InputError(f"--mapping: {path} does not exist, or is not YAML.") from None
    for key in ("lms", "mapping"):
        mapping = mapping.get(key, mapping) if isinstance(mapping, dict) else mapping
    return mapping


def periods(terms: list[str], choices: LmsChoices) -> tuple[dict[str, Period], list[str]]:
    """The dates given for `terms`, and the questions still open. One term may be nameless."""
    starts = _by_term(choices.start, "--start", terms)
    ends = _by_term(choices.end, "--end", terms)
    questions = []
    if missing := [term for term in terms if not any(_term(name) == term for name in starts)]:
        flags = " ".join(f"--start '{term}=YYYY-MM-DD'" for term in missing if term)
        plain = "--start YYYY-MM-DD " if "" in missing else ""
        questions.append(
            f"{(plain + flags).strip()}: the first day of teaching, from which days are counted. "
            "Its year also settles dates in the log that have none."
        )
    if choices.year is None and any(map(lacks_year, starts.values())):
        return {}, [*questions, "--year YYYY: the year of --start, which was given without one."]
    found = {}
    for name in dict.fromkeys([*starts, *ends]):
        if (text := starts.get(name, starts.get(_term(name)))) is None:
            continue
        start = _date(f"{text} {choices.year}" if lacks_year(text) else text, "--start", choices)
        if choices.year not in (None, start.year) and len(terms) == 1:
            raise InputError(f"--year {choices.year} differs from the year of --start {text}.")
        last = ends.get(name, ends.get(_term(name)))
        end = _date(last, "--end", choices, start) if last else None
        if end and end <= start:
            raise InputError(f"--end {last} must come after --start {text}.")
        found[name] = Period(start=start, end=end)
    return found, questions


def _term(name: str) -> str:
    return name.partition("/")[0]


def _by_term(typed: list[str], flag: str, terms: list[str]) -> dict[str, str]:
    dates = {}
    for text in typed:
        name, _, day = (part.strip() for part in text.rpartition("="))
        if not name and "" not in terms:
            if len(terms) > 1:
                raise InputError(
                    f"There are several terms, so name one in each {flag}, like "
                    f"{flag} '{terms[0]}={day}'."
                )
            name = terms[0]
        if _term(name) not in terms:
            raise InputError(
                f"{flag}: the exports have no term '{name}'."
                + (did_you_mean(name, terms) or " Each term is a folder, or a mapped value.")
            )
        dates[name] = day
    return dates


def _date(text: str, flag: str, choices: LmsChoices, start: date | None = None) -> date:
    order = choices.date_order or min(possible_orders([text]))
    found = read_date(text, order, start)
    if found is None or (needs_order([text]) and not choices.date_order):
        raise InputError(f"{flag} {text} is not a clear date. Write it like 2025-09-15.")
    return found
