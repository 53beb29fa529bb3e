"""Moodle's log report, for one course or for the whole site."""

import polars as pl

from forewarn.errors import InputError
from forewarn.lms.dates import ROW
from forewarn.lms.log import LOG_SCHEMA, Log, disguise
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
    headers = _headers(table)
    if headers is None:
        return None
    place = f"{table.file}, column '{headers['time']}'"
    if len(untimed := table.cells.index[table.cells[headers["time"]].isna()]):
        raise InputError(f"{place} is blank in {name_rows(untimed)}. Export the log again.")
    rows = pl.DataFrame(
        {field: pl.from_pandas(table.cells[name].astype("str")) for field, name in headers.items()}
    )
    absent = [
        field for field in ("course", "affected", "context", "origin") if field not in headers
    ]
    rows = rows.with_columns(**dict.fromkeys(absent, pl.lit(None, pl.String)))
    description = pl.col("description").fill_null("")
    by_person = ~pl.col("origin").fill_null("").str.to_lowercase().is_in(["cli", "restore"])
    account = pl.coalesce(description.str.extract(REVIEWER), description.str.extract(ACTOR))
    borrowed = pl.col("name").str.contains(LOGGED_IN_AS).fill_null(False)
    rows = rows.with_columns(
        pl.Series(ROW, table.cells.index.to_numpy()),
        account=pl.when(by_person & ~borrowed & (account != "0")).then(account),
        name=pl.when(by_person & (pl.col("name") != "-")).then("name"),
        course=pl.when(pl.col("course") != "-").then("course"),
        kind=pl.col("component").fill_null("other").str.to_lowercase().replace(KINDS),
        resource=disguise(rows["context"]),
        what=description,
        staff=description.str.contains(STAFF_ONLY) | borrowed,
    )
    mentioned = frozenset(rows["affected"].drop_nulls().unique())
    rows = rows.select(*LOG_SCHEMA).cast(LOG_SCHEMA)
    return Log(place, rows, moodle_ids=True, mentioned=mentioned)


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
