"""Moodle's log report, for one course or for the whole site."""

from pathlib import Path

import polars as pl

from forewarn.errors import InputError
from forewarn.lms.dates import ROW
from forewarn.lms.log import LOG_SCHEMA, Log, days_in, disguise
from forewarn.lms.streamed import scan_text
from forewarn.settings.data import Data
from forewarn.tables.table import Table, name_rows, quote

HEADERS = {
    "time": "Time",
    "name": "User full name",
    "affected": "Affected user",
    "context": "Event context",
    "component": "Component",
    "event": "Event name",
    "description": "Description",
    "origin": "Origin",
    "address": "IP address",
}
NEEDED = ["time", "name", "component", "description"]

# Descriptions are in English whatever the language of the rest.
ACTOR = r"^The user with (?:the )?id '?(\d+)'? "
REVIEWER = r"reviewed by the user with id '(\d+)'"
LOGGED_IN_AS = r"\S \S.* (?:as|als|como|en tant que) \S+ \S"
"""The name shown when staff act in a student's account: theirs, then the student's."""
STAFF_ONLY = "|".join(
    [
        r"(?:created|updated|deleted) (?:the '\w+' activity|section number|the course with)",
        r"viewed the (?:grading (?:table|form)|(?:live )?log report|grader report)",
        r"has graded the submission|downloaded all the submissions|created a backup",
        r"using the enrolment method 'manual'|created the group with",
    ]
)
KINDS = {
    "system": "course",
    "file submissions": "assignment",
    "online text submissions": "assignment",
    "submission comments": "assignment",
    "overview report": "grades",
    "user report": "grades",
}


def read_moodle_log(table: Table) -> Log | None:
    """The log, or None if `table` is not one."""
    if (headers := _headers(table)) is None:
        return None
    cells = pl.from_pandas(table.cells[list(headers.values())].astype("str"))
    return _log(table.file, cells.with_columns(pl.Series(ROW, table.cells.index)).lazy(), headers)


def stream_moodle_log(path: Path, file: str, data: Data) -> Log | None:
    """The same in a fraction of the memory, for a log as Moodle writes it. Otherwise None."""
    with path.open("rb") as opened:
        opening = opened.readline(1_000)
    named = [cell for cell in opening.split(b",") if cell.strip()]
    if not opening.endswith(b"\n") or b"\0" in opening or len(named) < len(NEEDED):
        return None
    try:
        cells = scan_text(path, []).with_columns(_tidied(pl.exclude(ROW)))
        cells = cells.remove(pl.all_horizontal(pl.exclude(ROW).is_null()))
        headers = _headers(Table(file, cells.drop(ROW).head(1_000).collect().to_pandas(), data))
        if headers is None:
            return None
        # Exports that were joined into one file each bring their header.
        repeated = pl.col(headers["description"]) == headers["description"].strip()
        return _log(file, cells.remove(repeated), headers)
    except pl.exceptions.PolarsError:  # such as another encoding, which read_table finds
        return None


def _tidied(cells: pl.Expr) -> pl.Expr:
    """As `read_table` leaves them, so that a long export overlaps a short one."""
    visible = cells.str.replace_all(r"[\u200b\u200e\u200f\ufeff]", "").str.normalize("NFC")
    return visible.str.replace_all(r"\s+", " ").str.strip_chars().replace("", None)


def _log(file: str, cells: pl.LazyFrame, headers: dict[str, str]) -> Log:
    fields = {
        field: pl.col(headers[field]) if field in headers else pl.lit(None, pl.String)
        for field in ("course", *HEADERS)
    }
    name, description = fields["name"], fields["description"].fill_null("")
    by_person = ~fields["origin"].fill_null("").str.to_lowercase().is_in(["cli", "restore"])
    account = pl.coalesce(description.str.extract(REVIEWER), description.str.extract(ACTOR))
    borrowed = name.str.contains(LOGGED_IN_AS).fill_null(False)
    rows = cells.select(
        ROW,
        time=fields["time"],
        account=pl.when(by_person & ~borrowed & (account != "0")).then(account),
        name=pl.when(by_person & (name != "-")).then(name),
        course=pl.when(fields["course"] != "-").then(fields["course"]),
        kind=fields["component"].fill_null("other").str.to_lowercase().replace(KINDS),
        resource=fields["context"],
        # Descriptions are most of a log's bytes, and need only be told apart.
        what=description.hash(),
        staff=description.str.contains(STAFF_ONLY) | borrowed,
        affected=fields["affected"],
    )
    log = rows.cast(LOG_SCHEMA).collect(engine="streaming")
    place = f"{file}, column '{headers['time']}'"
    if len(untimed := log.filter(pl.col("time").is_null())[ROW]):
        raise InputError(f"{place} is blank in {name_rows(untimed)}. Export the log again.")
    mentioned = frozenset(log["affected"].drop_nulls().unique())
    log = log.select(*LOG_SCHEMA).with_columns(resource=disguise(log["resource"]))
    return Log(place, log, days_in(log), moodle_ids=True, mentioned=mentioned)


def _headers(table: Table) -> dict[str, str] | None:
    """Each field's header: by name in English, and by position in any other language."""
    named = {
        field: header
        for field, english in (HEADERS | {"course": "Course"}).items()
        if (header := table.find(english))
    }
    missing = [HEADERS[field] for field in NEEDED if field not in named]
    if not missing:
        return named
    headers = list(table.cells)
    if len(headers) - len(HEADERS) in (0, 1):
        placed = dict(zip(["course", *HEADERS][-len(headers) :], headers, strict=True))
        if table.cells[placed["description"]].astype("str").str.contains("with id '").any():
            return placed
    if len(named) >= 4:
        raise InputError(
            f"{table.file} looks like a Moodle log, but lacks {quote(missing)}. Download the log "
            "again, with all its columns."
        )
    return None
